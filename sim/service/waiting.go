package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Waiter is a request that a service has put aside, neither marked nor acknowledged. Without Blockers, it waits for its `wait`.
type Waiter struct {
	kernel.Entry
	txn.Conflict
	// Work is what it waits to do, and Args are those of that work's `wait`. They follow from its message and the data.
	Work *plan.Work `hash:"-"`
	Args store.Args `hash:"-"`
	// opens is when time will release it, or Forever. It follows from the data too.
	opens scenarios.Duration `hash:"-"`
	// Since is for the stories.
	Since trace.Moment `hash:"-"`
	// question and touched only spare tries that would be in vain. touched says that its own saga has committed here since the last.
	question store.Hash `hash:"-"`
	touched  bool       `hash:"-"`
}

type waitQueue struct {
	waiters []Waiter
	// resuming says that one of them has been put back on the agenda, where it is hashed.
	resuming bool `hash:"-"`
	// alarm is when time will release one of them, or zero. Its timer is hashed on the agenda.
	alarm scenarios.Duration `hash:"-"`
}

func (q *waitQueue) CopyFrom(from *waitQueue) {
	q.waiters, q.resuming, q.alarm = state.Copy(q.waiters, from.waiters), from.resuming, from.alarm
}

// waitCount is how many of a saga's requests wait, and since when some have.
type waitCount struct {
	requests int32
	since    scenarios.Duration
}

// Waiters gives the requests that wait at a node, to read.
func (s *Services) Waiters(id plan.NodeID) []Waiter { return s.queues.Get(int32(id)).waiters }

// AllWaiters yields the requests that wait anywhere, to read.
func (s *Services) AllWaiters(yield func(*Waiter) bool) {
	for _, q := range s.queues.All() {
		for i := range q.waiters {
			if !yield(&q.waiters[i]) {
				return
			}
		}
	}
}

// Waiting counts a saga's requests that wait.
func (s *Services) Waiting(saga int32) int { return int(s.sagas.Get(saga).waits.requests) }

func (r *request) wait(conflict txn.Conflict) {
	if r.Crash != nil {
		r.s.nodes.Die(&r.Turn)
		return
	}
	r.s.putAside(r.Entry, r.work, r.vars, conflict)
}

func (s *Services) putAside(e *kernel.Entry, work *plan.Work, vars *plan.Vars, conflict txn.Conflict) {
	s.network.Dequeue(e)
	event := e.Event(trace.Waiting, work.Action.Node.ID)
	event.Work, event.Others = work, conflict.Blockers
	if conflict.Wanted != "" {
		event.Kind, event.Note = trace.Locked, conflict.Wanted
	}
	w := Waiter{Entry: *e, Work: work, Conflict: conflict, Since: s.kernel.Emit(event)}
	// How it came makes no difference from here on.
	w.Resumed, w.Local, w.Timed, w.Exempt = false, false, false, false
	if wait := work.Action.Wait; wait != nil {
		w.Args = s.databases.Bind(s.registry.Get(e.Saga), work, wait, vars)
	}
	w.question = s.questionOf(&w, vars)

	waits := &s.sagas.Edit(e.Saga).waits
	if waits.requests == 0 {
		waits.since = s.kernel.Now()
	}
	waits.requests++

	q := s.queues.Edit(int32(e.Message.To))
	place := len(q.waiters)
	// One that was woken in vain keeps its place at the front.
	if e.Resumed {
		place = 0
	}
	q.waiters = slices.Insert(q.waiters, place, w)
	s.Observer.Waits(&q.waiters[place])
	if s.plan.Clock {
		s.timeWait(e.Message.To, &q.waiters[place])
	}
}

// takeWaiter takes a request out of a queue.
func (s *Services) takeWaiter(q *waitQueue, i int) kernel.Entry {
	e := q.waiters[i].Entry
	q.waiters = state.Remove(q.waiters, i)
	if len(q.waiters) == 0 {
		q.alarm = 0
	}
	if waits := &s.sagas.Edit(e.Saga).waits; waits.requests > 1 {
		waits.requests--
	} else {
		s.endWait(e.Saga)
	}
	return e
}

// endWait notes that none of a saga's requests waits any longer.
func (s *Services) endWait(saga int32) {
	if s.Waiting(saga) > 0 {
		waits := &s.sagas.Edit(saga).waits
		s.registry.History(saga).Waited += s.kernel.Now() - waits.since
		*waits = waitCount{}
	}
}

// dropWaiters empties a node's queue.
func (s *Services) dropWaiters(id plan.NodeID) (dropped []kernel.Entry) {
	q := s.queues.Edit(int32(id))
	for len(q.waiters) > 0 {
		dropped = append(dropped, s.takeWaiter(q, 0))
	}
	q.resuming = false
	return dropped
}
