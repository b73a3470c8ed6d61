package service

import (
	"sagasim/scenarios"
	"sagasim/sim/clock"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// defineAlarm defines the timer at which a `wait` that reads the clock comes true, though nothing commits.
func (s *Services) defineAlarm() {
	s.alarmTimer = s.kernel.Define(kernel.TimerType{
		Fire: func(timer *kernel.Entry) {
			s.queues.Edit(int32(timer.Node)).alarm = 0
			s.resumeFirst(timer.Node, trace.NoSaga)
		},
		Cancelled: func(timer *kernel.Entry) bool {
			return s.queues.Get(int32(timer.Node)).alarm != timer.At
		},
	})
}

// setAlarm sets a node's alarm for the first of some waiting requests that time will release, unless it is set for sooner.
func (s *Services) setAlarm(id plan.NodeID, waiters []Waiter, set scenarios.Duration) {
	// The rest of a long queue is taken to wait for a moment that stays passed, which is one question for each.
	const closely = 2
	now, due, asked := s.kernel.Now(), set, 0
	for i := range waiters {
		w := &waiters[i]
		a := w.Work.Action
		if a.Wait == nil || !a.Wait.Clock() || len(w.Blockers) > 0 {
			continue
		}
		q := clock.Question{DB: s.databases.DB(a.Node.ID), Data: s.databases.Data(a.Node.ID), SQL: a.Wait, Args: w.Args}
		if asked++; asked <= closely {
			due = q.Opens(now, due)
		} else {
			due = q.OpensSooner(now, due)
		}
	}
	q := s.queues.Edit(int32(id))
	switch {
	case due == scenarios.Forever:
		q.alarm = 0
	case due != q.alarm:
		q.alarm = due
		timer := s.kernel.NewTimer(kernel.Timer{Kind: s.alarmTimer, Node: id}, trace.NoSaga, due)
		timer.Background, timer.Rounds = false, 0
		s.kernel.Schedule(timer)
	}
}
