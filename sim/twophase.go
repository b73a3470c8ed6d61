package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// tryLocked tries a request under 2pc.
func (w *World) tryLocked(r *request) (t txn, c conflict, ready bool) {
	t, b := w.propose(r)
	if b == nil {
		return t, c, false
	}
	id, a := r.node.ID, r.work.Action
	others := w.nodes[id].prepared
	if a.Step() {
		t.branch, others = b, w.nodes[id].besides(b.run)
	}
	if c = w.conflictOf(id, b, others); len(c.blockers) > 0 {
		return t, c, false
	}
	confirmed := b.results[len(b.dos):]
	if i := slices.IndexFunc(confirmed, (*store.Result).Refused); i >= 0 && !t.refused() {
		t.Result = &store.Result{Next: t.Before, Refusal: "its confirm would fail: " + confirmed[i].Refusal}
		t.Work = b.confirms[i].work
	}
	return t, c, true
}

// propose gives the branch that a request would prepare, or nil while its `wait` is not true.
// A step sees its own saga's prepared writes, and nobody sees another's.
func (w *World) propose(r *request) (txn, *branch) {
	id, s, a := r.node.ID, r.saga, r.work.Action
	db, b := w.dbs[id], &branch{run: s.Run}
	if own := w.nodes[id].branch(s.Run); own != nil && a.Step() {
		b.dos, b.confirms = slices.Clip(own.dos), own.confirms
	}
	state, earlier := w.replay(db, w.states[id], b.dos)
	if w.waits(s, r.work, state, r.vars) {
		return txn{}, nil
	}
	t := w.newTxn(s, r.work, state, r.vars)
	t.Again = again(r.it)
	b.dos, b.confirms = append(b.dos, part{r.work, t.Args, r.vars}), w.rebind(s, b.confirms, t.Vars)
	if confirm := a.Confirm; confirm.SQL != nil && !t.refused() {
		b.confirms = append(b.confirms, part{confirm, w.bind(s, confirm, confirm.SQL, t.Vars), t.Vars})
	}
	_, confirmed := w.replay(db, t.next(), b.confirms)
	b.results = slices.Concat(earlier, []*store.Result{t.Result}, confirmed)
	return t, b
}

// rebind gives confirms the variables that have become known since they were prepared.
func (w *World) rebind(s *saga, confirms []part, vars *plan.Vars) []part {
	bound := make([]part, len(confirms))
	for i, p := range confirms {
		merged := p.vars.Merge(vars)
		bound[i] = part{p.work, w.bind(s, p.work, p.work.SQL, merged), merged}
	}
	return bound
}

// amended gives the branch that a decision would commit, or nil if that is the one prepared.
// A commit brings the variables of later steps and a later time, with which a confirm may need rows that it has not locked.
func (w *World) amended(r *request) *branch {
	id := r.node.ID
	own := w.nodes[id].branch(r.saga.Run)
	if own == nil || r.work.Phase != scenarios.Confirm {
		return nil
	}
	b := &branch{run: own.run, dos: own.dos, confirms: w.rebind(r.saga, own.confirms, r.vars)}
	if slices.EqualFunc(b.confirms, own.confirms, func(x, y part) bool { return x.args == y.args }) {
		return nil
	}
	_, b.results = w.replay(w.dbs[id], w.states[id], b.parts())
	return b
}

// commitConflict finds whom a decision must wait for.
func (w *World) commitConflict(r *request) conflict {
	others := w.nodes[r.node.ID].besides(r.saga.Run)
	if len(others) == 0 {
		return conflict{}
	}
	if b := w.amended(r); b != nil {
		return w.conflictOf(r.node.ID, b, others)
	}
	return conflict{}
}

func (w *World) prepare(r *request, t *txn) {
	n := w.node(r.node.ID)
	n.prepared = append(slices.DeleteFunc(n.prepared, func(b *branch) bool { return b.run == r.saga.Run }), t.branch)
	e := r.event(trace.Prepared)
	if t.Result != nil {
		e.Changes = t.Result.Changes
	}
	t.Moment = w.emit(e)
	r.saga.Prepare(r.work, t.Result, t.Moment)
	w.checker.Answered(&t.Txn)
}

// decide takes the coordinator's commit or abort. A saga's steps in one service are one transaction, so the first to hear it does for all.
func (w *World) decide(r *request) {
	if c := w.commitConflict(r); len(c.blockers) > 0 {
		w.wait(r, c)
		return
	}
	if !w.pass(r, &txn{Txn: check.Txn{Vars: r.vars}}) {
		return
	}
	id, s := r.node.ID, r.saga
	b, commit := w.nodes[id].branch(s.Run), r.work.Phase == scenarios.Confirm
	var txns []txn
	if b != nil && commit {
		txns = w.redo(r, b)
		w.checkPromise(b, txns)
		if last := &txns[len(txns)-1]; last.refused() {
			w.failed(r, "", last.Result.Refusal)
			return
		}
	}
	do := r.work.Action.Do
	ran := commit && !r.state().answered && (s.Prepared(do) || s.Committed(do))
	w.answer(r, protocol.Answer{Ran: ran, Vars: r.vars}, func() {
		w.raiseBarrier(r)
		for i := range txns {
			w.commit(&txns[i], false)
		}
		w.unlock(r, b)
	})
}

// redo runs a branch's parts for its commit, up to the first that is refused.
func (w *World) redo(r *request, b *branch) (txns []txn) {
	db, state := w.dbs[r.node.ID], w.states[r.node.ID]
	for _, p := range b.parts() {
		t := txn{saga: r.saga}
		if p.work.Phase == scenarios.Confirm {
			t = w.newTxn(r.saga, p.work, state, p.vars.Merge(r.vars))
		} else {
			_, results := w.replay(db, state, []part{p})
			t.Saga, t.Work, t.DB, t.Before, t.Args, t.Result, t.Vars = &r.saga.Saga, p.work, db, state, p.args, results[0], p.vars
		}
		if txns, state = append(txns, t), t.next(); t.refused() {
			break
		}
	}
	return txns
}

func (w *World) unlock(r *request, b *branch) {
	w.emit(r.event(trace.Released))
	if b == nil {
		return
	}
	n := w.node(r.node.ID)
	n.prepared = slices.DeleteFunc(n.prepared, func(o *branch) bool { return o == b })
	for _, p := range b.dos {
		r.saga.Unprepare(p.work)
	}
	w.changed = true
}

// halfCommitted says that a saga has committed somewhere, and still holds locks in one of the services that a query names.
func (w *World) halfCommitted(q *store.Query) bool {
	for id, n := range w.nodes[:w.plan.Services] {
		for _, b := range n.prepared {
			s := w.runs[b.run].live
			if s != nil && slices.ContainsFunc(s.Kind.Steps, func(a *plan.Action) bool { return s.Committed(a.Do) }) &&
				slices.ContainsFunc(q.Tables, func(t *store.Table) bool { return t.Schema == w.plan.Nodes[id].Schema }) {
				return true
			}
		}
	}
	return false
}
