package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// txn is a local transaction that has been tried, and may now be committed.
type txn struct {
	check.Txn
	saga *saga
	// branch is what it would leave prepared, under 2pc.
	branch *branch
}

func (t *txn) preparing() bool { return t.branch != nil }

// next is the state that it leaves.
func (t *txn) next() *store.State {
	if t.Result == nil {
		return t.Before
	}
	return t.Result.Next
}

func (t *txn) refused() bool { return t.Result != nil && t.Result.Refused() }

func (w *World) bind(s *saga, work *plan.Work, q *plan.SQL, vars *plan.Vars) store.Args {
	return q.Bind(vars, s.ID, w.now, func() uint64 {
		return w.plan.Roll(s.key(), work.Key, uint64(s.works[work.Index].lastID))
	})
}

// execute runs SQL in a state. A failure that is no refusal is a mistake in the model, and stops the run.
func (w *World) execute(db *store.DB, state *store.State, q *plan.SQL, args store.Args) *store.Result {
	res, err := db.Run(state, q.Tx, args)
	if err != nil {
		w.fail(scenarios.Mistakes{q.Blame(err)})
		return &store.Result{Next: state, Refusal: err.Error()}
	}
	return res
}

// newTxn tries a work in a state of its service.
func (w *World) newTxn(s *saga, work *plan.Work, state *store.State, vars *plan.Vars) txn {
	t := txn{saga: s, Txn: check.Txn{Saga: &s.Saga, Work: work, DB: w.dbs[work.Action.Node.ID], Before: state, Vars: vars}}
	if work.SQL != nil {
		t.Args = w.bind(s, work, work.SQL, vars)
		t.Result = w.execute(t.DB, state, work.SQL, t.Args)
		t.Vars = vars.With(work.SQL, t.Result)
	}
	return t
}

// waits says whether a work's `wait` is not yet true.
func (w *World) waits(s *saga, work *plan.Work, state *store.State, vars *plan.Vars) bool {
	a := work.Action
	return a.Wait != nil && work.Phase == scenarios.Do && w.execute(w.dbs[a.Node.ID], state, a.Wait, w.bind(s, work, a.Wait, vars)).Refused()
}

// holds works out a step's `when`.
func (w *World) holds(s *saga, a *plan.Action, vars *plan.Vars) bool {
	if w.pure == nil {
		var err error
		if w.pure, err = w.plan.Pure().Open(); err != nil {
			w.fail(err)
			return false
		}
		w.pure.Charge(&w.budget)
		w.pure.Remember()
	}
	return !w.execute(w.pure, w.pure.Root(), a.When, w.bind(s, a.Do, a.When, vars)).Refused()
}

// try runs a request without committing. If it is not ready it must wait: for its `wait`, or for the blockers' locks.
func (w *World) try(r *request) (t txn, c conflict, ready bool) {
	if w.plan.Prepares {
		return w.tryLocked(r)
	}
	state := w.states[r.node.ID]
	if w.waits(r.saga, r.work, state, r.vars) {
		return t, c, false
	}
	t = w.newTxn(r.saga, r.work, state, r.vars)
	t.Again = again(r.it)
	return t, c, true
}

// again says why a request has come, if it may have come before.
func again(it *item) string {
	switch {
	case it.is(copied):
		return ": the network delivered its request twice"
	case it.is(redelivered):
		return ": a delivery was not acknowledged, so it came again"
	case it.is(resent):
		return ": its request was sent again"
	case it.msg.Attempt > 1:
		return ": its first reply did not come in time, so the coordinator asked again"
	case it.msg.ID > 1:
		return ": what leads to it ran twice"
	}
	return ""
}

// commit makes a transaction's changes the service's data. Fresh says that the checks have not yet heard its answer.
func (w *World) commit(t *txn, fresh bool) {
	s, work := t.saga, t.Work
	node := work.Action.Node
	e := trace.Event{Kind: trace.Committed, Saga: s.Run, Node: node.ID, Work: work}
	if t.Result != nil {
		e.Changes = t.Result.Changes
	}
	if t.Moment = w.emit(e); fresh {
		w.checker.Answered(&t.Txn)
	}
	w.checker.Committed(&t.Txn)
	if work.Phase == scenarios.Do && work.Action.UndoneBy != nil && node.Barrier {
		s.works[work.Index].kept = t.Vars
	}
	if work.SQL == nil {
		return
	}
	w.record(t)
	if t.next().Hash == w.states[node.ID].Hash {
		return
	}
	if err := t.DB.Keep(t.next()); err != nil {
		w.fail(err)
	}
	w.states[node.ID], w.changed = t.next(), true
	if w.rows.sums != nil {
		w.hashRows(t.Result.Changes)
	}
	if w.sourced(node.ID) {
		n := w.node(node.ID)
		n.log = append(n.log, logged{work.SQL.Tx, t.Args})
	}
}

// Holds works out a step's `when` for a coordinator.
func (w *World) Holds(s *plan.Saga, a *plan.Action, vars *plan.Vars) bool {
	return w.holds(w.runs[s.Index].live, a, vars)
}
