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

// branch is what one saga has prepared in one service. It keeps transactions and not rows, whose rowids could collide,
// and the commit runs them again. It never changes.
type branch struct {
	run int32
	// dos are in the order in which they were prepared. confirms follow them all.
	dos, confirms []part
	// results are those of the dos and then the confirms, when they were last prepared.
	results []*store.Result
}

type part struct {
	work *plan.Work
	args store.Args
	// vars is what it took.
	vars *plan.Vars
}

func (b *branch) parts() []part { return slices.Concat(b.dos, b.confirms) }

func (n *node) branch(run int32) *branch {
	if i := slices.IndexFunc(n.prepared, func(b *branch) bool { return b.run == run }); i >= 0 {
		return n.prepared[i]
	}
	return nil
}

// replay runs parts in turn, and gives the state that they leave. A part without SQL has no result.
func (w *World) replay(db *store.DB, state *store.State, parts []part) (*store.State, []*store.Result) {
	results := make([]*store.Result, len(parts))
	for i, p := range parts {
		if p.work.SQL != nil {
			results[i] = w.execute(db, state, p.work.SQL, p.args)
			state = results[i].Next
		}
	}
	return state, results
}

// tryLocked tries a request under 2pc. A step sees its own saga's prepared writes, and nobody sees another's.
func (w *World) tryLocked(r *request) (t txn, blockers []int32, ready bool) {
	id, s, a := r.node.ID, r.saga, r.work.Action
	db, b := w.dbs[id], &branch{run: s.Run}
	others := w.nodes[id].prepared
	if own := w.nodes[id].branch(s.Run); own != nil && a.Step() {
		b.dos, b.confirms = slices.Clip(own.dos), slices.Clip(own.confirms)
		others = slices.DeleteFunc(slices.Clone(others), func(o *branch) bool { return o == own })
	}
	state, earlier := w.replay(db, w.states[id], b.dos)
	if w.waits(s, r.work, state, r.vars) {
		return t, nil, false
	}
	t = w.newTxn(s, r.work, state, r.vars)
	t.Again = again(r.it)
	b.dos = append(b.dos, part{r.work, t.Args, r.vars})
	if confirm := a.Confirm; confirm.SQL != nil && !t.refused() {
		b.confirms = append(b.confirms, part{confirm, w.bind(s, confirm, confirm.SQL, t.Vars), t.Vars})
	}
	_, confirmed := w.replay(db, t.next(), b.confirms)
	b.results = slices.Concat(earlier, []*store.Result{t.Result}, confirmed)
	if blockers = w.blockers(db, w.states[id], b, others); len(blockers) > 0 {
		return t, blockers, false
	}
	if i := slices.IndexFunc(confirmed, (*store.Result).Refused); i >= 0 && !t.refused() {
		t.Result = &store.Result{Next: state, Refusal: "its confirm would fail: " + confirmed[i].Refusal}
		t.Work = a.Confirm
	}
	if a.Step() {
		t.branch = b
	}
	return t, nil, true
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
	if !w.pass(r, &txn{Txn: check.Txn{Vars: r.vars}}) {
		return
	}
	id, s := r.node.ID, r.saga
	b, commit := w.nodes[id].branch(s.Run), r.work.Phase == scenarios.Confirm
	var txns []txn
	if b != nil && commit {
		state := w.states[id]
		for _, p := range b.parts() {
			t := txn{saga: s}
			if p.work.Phase == scenarios.Confirm {
				t = w.newTxn(s, p.work, state, p.vars.Merge(r.vars))
			} else {
				_, results := w.replay(w.dbs[id], state, []part{p})
				t.Saga, t.Work, t.DB, t.Before, t.Args, t.Result, t.Vars = &s.Saga, p.work, w.dbs[id], state, p.args, results[0], p.vars
			}
			if t.refused() {
				w.failed(r, "", t.Result.Refusal)
				return
			}
			txns, state = append(txns, t), t.next()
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
