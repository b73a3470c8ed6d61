package service

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/txn"
)

// Rouse puts the i-th of a node's waiting requests at the head of the agenda, whether or not it can go on.
func (s *Services) Rouse(id plan.NodeID, i int) { s.resume(s.queues.Edit(int32(id)), i) }

// FirstWaiters lists the places of those that wait at a node, but for any that asks just what an earlier one does, or waits for its own saga.
func (s *Services) FirstWaiters(id plan.NodeID) (places []int) {
	waiters := s.Waiters(id)
	for i, w := range waiters {
		if !w.onOwnSaga() && !slices.ContainsFunc(waiters[:i], func(o Waiter) bool {
			return o.Work == w.Work && o.Message.Vars == w.Message.Vars && o.Session == w.Session
		}) {
			places = append(places, i)
		}
	}
	return places
}

// onOwnSaga says that a request waits to begin, until a transaction of its own saga has ended.
func (w *Waiter) onOwnSaga() bool {
	return w.Session == 0 && w.Wanted != "" && slices.Equal(w.Blockers, []int32{w.Saga})
}

// WaitsForOpen says that a transaction waits for a lock whose holder cannot be prepared. Some statement is then about to run.
func (s *Services) WaitsForOpen() bool {
	for w := range s.AllWaiters {
		if w.Session != 0 && !w.Work.Action.Node.Prepares {
			return true
		}
	}
	return false
}

// AnyReady says that some waiting request would now get an answer.
func (s *Services) AnyReady() bool {
	for id := range s.queues.All() {
		waiters := s.queues.Edit(id).waiters
		for i := range waiters {
			w := &waiters[i]
			// Whom it waited for may be known from other data.
			w.Conflict = txn.Conflict{}
			ready, conflict := s.retryWaiter(w)
			if ready || w.Session != 0 && s.databases.Deadlocked(s.keyOf(&w.Entry)) {
				return true
			}
			w.Conflict = conflict
		}
	}
	return false
}

// asking tells of a question to a database, if anybody listens.
func (s *Services) asking(q txn.Question) {
	if s.OnQuestion != nil {
		s.OnQuestion(q)
	}
}
