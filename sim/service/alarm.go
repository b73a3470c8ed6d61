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
		Cancelled: func(timer *kernel.Entry) bool { return s.queues.Get(int32(timer.Node)).alarm != timer.At },
	})
}

// byTimeAlone says that no commit of another saga can release a waiting request, as its `wait` reads the clock and no table.
func (w *Waiter) byTimeAlone() bool {
	wait := w.Work.Action.Wait
	return len(w.Blockers) == 0 && wait != nil && wait.Clock() && !wait.Tx.Statements[0].FromTable && !wait.Tx.Random()
}

// timeWait works out when time will release a request that has just been put aside, and sets the alarm if that is the soonest.
func (s *Services) timeWait(id plan.NodeID, w *Waiter) {
	w.opens = scenarios.Forever
	if q, timed := s.timeQuestion(w); timed {
		w.opens = q.Opens(s.kernel.Now())
	}
	if set := s.queues.Get(int32(id)).alarm; set == 0 || w.opens < set {
		s.setAlarm(id, w.opens)
	}
}

// retimeWaits does the same for all that wait at a node, once its data may have changed.
func (s *Services) retimeWaits(id plan.NodeID, waiters []Waiter) {
	// Of those that time alone would not release, only the first few are asked closely. The rest need one question each.
	closely := 2
	now, soonest, previous := s.kernel.Now(), scenarios.Forever, scenarios.Forever
	for i := range waiters {
		w := &waiters[i]
		switch q, timed := s.timeQuestion(w); {
		case !timed:
			w.opens = scenarios.Forever
		case w.opens > now && (w.byTimeAlone() || q.OpensAt(w.opens)):
		case previous > now && q.OpensAt(previous):
			w.opens = previous // A queue for one lease.
		case w.opens != scenarios.Forever || closely > 0 || q.HoldsInTheEnd():
			w.opens, closely = q.Opens(now), closely-1
		}
		soonest, previous = min(soonest, w.opens), w.opens
	}
	s.setAlarm(id, soonest)
}

func (s *Services) timeQuestion(w *Waiter) (q clock.Question, timed bool) {
	a := w.Work.Action
	if a.Wait == nil || !a.Wait.Clock() || len(w.Blockers) > 0 {
		return q, false
	}
	return clock.Question{DB: s.databases.DB(a.Node.ID), Data: s.databases.Data(a.Node.ID), SQL: a.Wait, Args: w.Args}, true
}

func (s *Services) setAlarm(id plan.NodeID, due scenarios.Duration) {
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
