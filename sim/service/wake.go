package service

import (
	"sagasim/scenarios"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// wake tries the requests that a saga's commit in a service may have released: those that wait there, and whole sagas.
func (s *Services) wake(id plan.NodeID, committer int32) {
	s.resumeFirst(id, committer)
	if s.plan.OneTransaction() && id != s.plan.Coordinator {
		s.resumeFirst(s.plan.Coordinator, trace.NoSaga)
	}
}

// Wake tries the requests that a commit of no saga may have released.
func (s *Services) Wake(id plan.NodeID) { s.wakePool(s.databases.PoolOf(id)) }

// wakeNext follows the turn of a request that was resumed.
func (s *Services) wakeNext(id plan.NodeID) {
	s.queues.Edit(int32(id)).resuming = false
	s.wake(id, trace.NoSaga)
}

// resumeFirst puts the first of a node's waiting requests that can go on at the head of the agenda. Without a committer it tries all.
func (s *Services) resumeFirst(id plan.NodeID, committer int32) {
	if len(s.Waiters(id)) == 0 || s.kernel.Down(id) {
		return
	}
	q := s.queues.Edit(int32(id))
	own := committer != trace.NoSaga && s.Waiting(committer) > 0
	for i := 0; own && i < len(q.waiters); i++ {
		q.waiters[i].touched = q.waiters[i].touched || q.waiters[i].Saga == committer
	}
	// A commit that changes no data and no lock can answer only the requests of its own saga.
	all := committer == trace.NoSaga || s.databases.Changed() || s.plan.Clock
	if q.resuming || !all && !own {
		return
	}
	var tried triedInVain
	for i := range q.waiters {
		w := &q.waiters[i]
		if !w.touched && (!all || w.opens > s.kernel.Now() && w.byTimeAlone() && !s.plan.CarriesDeadline) {
			continue
		}
		if same := tried.find(w); same != nil && !w.touched {
			w.Conflict = same.Conflict
			continue
		}
		ready, conflict := s.retryWaiter(w)
		if ready {
			s.resume(q, i)
			return
		}
		w.Conflict, w.touched = conflict, false
		tried.add(w)
	}
	if tried.last != nil {
		s.Observer.StillWaiting(id)
	}
	if s.plan.Clock {
		s.retimeWaits(id, q.waiters)
	}
}

func (s *Services) resume(q *waitQueue, i int) {
	e := s.takeWaiter(q, i)
	e.At, e.Timed, e.Local, e.Resumed, e.Exempt = s.kernel.Now(), false, true, true, true
	q.resuming = true
	s.kernel.Schedule(e)
}

// retryWaiter says whether a waiting request would now get an answer, and else whose locks it waits for.
func (s *Services) retryWaiter(w *Waiter) (ready bool, conflict txn.Conflict) {
	switch {
	case w.Session != 0:
		return s.retrySession(w)
	case w.Message.Work == nil:
		conflict = s.connectionFor(&w.Entry)
		return len(conflict.Blockers) == 0 && !s.wholeWaits(s.registry.Get(w.Saga)), conflict
	}
	r := s.requestOf(w)
	if conflict = r.contested(); len(conflict.Blockers) > 0 {
		return false, conflict
	}
	switch {
	case !w.Message.Asks() || w.onOwnSaga():
		return true, conflict
	case r.mark() != nil || r.barred() || r.overdue() || r.tooLate():
		return true, conflict
	case s.OnQuestion != nil:
		return false, w.Conflict
	case !r.Node.Prepares || r.Node.Interleaves() && r.work.Phase == scenarios.Do:
		return !s.databases.Waits(r.Saga, r.work, r.vars), conflict
	case w.Rows && w.Wanted == "" && len(w.Blockers) == 1 && s.databases.Locks(r.Node.ID).Of(w.Blockers[0]) != nil:
		return false, w.Conflict
	case r.work.Phase != scenarios.Do:
		conflict = r.decisionConflict()
		return len(conflict.Blockers) == 0, conflict
	}
	t := s.databases.Try(r.Saga, r.work, r.vars)
	return !t.Pending(), t.Conflict
}

// retrySession is retryWaiter for a transaction that is open.
func (s *Services) retrySession(w *Waiter) (ready bool, conflict txn.Conflict) {
	key := s.keyOf(&w.Entry)
	if s.OnQuestion != nil && s.databases.IsOpen(key) {
		return false, w.Conflict
	}
	conflict = s.databases.Blocked(key)
	return len(conflict.Blockers) == 0, conflict
}

func (s *Services) requestOf(w *Waiter) (r request) {
	r.load(s, node.Turn{Entry: &w.Entry, Saga: s.registry.Get(w.Saga), Node: s.plan.Nodes[w.Message.To]})
	if each := r.work.Action.Each; each != nil {
		r.vars = s.databases.Spread(r.Saga, each, r.vars)
	}
	return r
}

// Wanted gives the branch whose locks a waiting request needs. It may be nil.
func (s *Services) Wanted(w *Waiter) *txn.Branch {
	r := s.requestOf(w)
	return s.databases.Locks(r.Node.ID).Wanted(r.Saga, r.work, r.vars)
}

// questionOf is the same for two waiting requests that must get the same answer, as in a queue on one lock. It is zero in case of doubt.
func (s *Services) questionOf(w *Waiter, vars *plan.Vars) store.Hash {
	a := w.Work.Action
	question := store.HashOf(w.Args.Values).Mix(w.Work.ID())
	switch {
	case s.plan.Clock || a.Node.Interleaves() || w.Message.Work == nil || a.Wait != nil && a.Wait.Tx.Random():
		return store.Hash{}
	case !a.Node.Prepares:
		return question
	case w.Work.SQL == nil || w.Work.SQL.Tx.Random() || a.Confirm.SQL != nil || s.databases.Locks(a.Node.ID).Of(w.Saga) != nil:
		return store.Hash{}
	}
	return question.Then(store.HashOf(s.databases.Bind(s.registry.Get(w.Saga), w.Work, w.Work.SQL, vars).Values))
}

// triedInVain has the requests that one wake has tried, so that no question is asked twice. The map is made only for a second question.
type triedInVain struct {
	last    *Waiter
	earlier map[store.Hash]*Waiter
}

func (t *triedInVain) add(w *Waiter) {
	if t.last != nil && t.last.question != (store.Hash{}) {
		if t.earlier == nil {
			t.earlier = map[store.Hash]*Waiter{}
		}
		t.earlier[t.last.question] = t.last
	}
	t.last = w
}

// find gives a request that asked the same, or nil.
func (t *triedInVain) find(w *Waiter) *Waiter {
	switch {
	case t.last == nil || w.question == (store.Hash{}):
		return nil
	case t.last.question == w.question:
		return t.last
	}
	return t.earlier[w.question]
}
