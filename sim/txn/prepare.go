package txn

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

const confirmWouldFail = "its confirm would fail: "

// try runs a work where steps are prepared. A handler is not, but waits for locks all the same.
func (l Locks) try(s *plan.Saga, work *plan.Work, vars *plan.Vars) Txn {
	t, b := l.propose(s, work, vars)
	if b == nil {
		return t
	}
	others := l.Branches
	if work.Action.Step() {
		t.branch, others = b, l.besides(s.Index)
	}
	t.Conflict = l.Conflict(b, others)
	confirmed := b.results[len(b.dos):]
	if i := slices.IndexFunc(confirmed, (*store.Result).Refused); i >= 0 && t.Status() == Ready {
		t.Work = b.confirms[i].work
		t.Result = &store.Result{Next: t.Before, Refusal: confirmWouldFail + confirmed[i].Refusal}
	}
	return t
}

// Wanted gives the branch whose locks a request needs: the one that its do would prepare, or its commit amend. It may be nil.
func (l Locks) Wanted(s *plan.Saga, work *plan.Work, vars *plan.Vars) *Branch {
	switch {
	case work.Action.Node.Interleaves():
		// Its blockers are known by their rows.
	case work.Phase == scenarios.Do:
		_, b := l.propose(s, work, vars)
		return b
	case work.Phase == scenarios.Confirm:
		return l.amended(s, vars)
	}
	return nil
}

// propose gives the branch that a do would prepare, or nil while its `wait` is not true.
// A step sees its own saga's prepared writes, and nobody sees another's.
func (l Locks) propose(s *plan.Saga, work *plan.Work, vars *plan.Vars) (Txn, *Branch) {
	b := &Branch{Saga: s.Index}
	if own := l.Of(s.Index); own != nil && work.Action.Step() {
		b.dos, b.confirms = slices.Clip(own.dos), own.confirms
	}
	data, earlier := l.replay(l.db, l.base, b.dos)
	if l.waits(s, work, data, vars) {
		return Txn{waits: true}, nil
	}
	t := l.run(s, work, data, vars)
	b.dos = append(b.dos, part{work, t.Args, vars})
	b.confirms = l.rebind(s, b.confirms, t.Vars)
	if confirm := work.Action.Confirm; confirm.SQL != nil && t.Status() != Refused {
		b.confirms = append(b.confirms, part{confirm, l.Bind(s, confirm, confirm.SQL, t.Vars), t.Vars})
	}
	_, confirmed := l.replay(l.db, t.After(), b.confirms)
	b.results = slices.Concat(earlier, []*store.Result{t.Result}, confirmed)
	return t, b
}

// rebind gives confirms the variables that have become known since they were prepared.
func (l Locks) rebind(s *plan.Saga, confirms []part, vars *plan.Vars) []part {
	bound := make([]part, len(confirms))
	for i, p := range confirms {
		merged := p.vars.Merge(vars)
		bound[i] = part{p.work, l.Bind(s, p.work, p.work.SQL, merged), merged}
	}
	return bound
}

// amended gives the branch that a commit would run, or nil if that is the one prepared.
// A commit brings the variables of later steps and a later time, with which a confirm may need rows that it has not locked.
func (l Locks) amended(s *plan.Saga, vars *plan.Vars) *Branch {
	own := l.Of(s.Index)
	if own == nil {
		return nil
	}
	b := &Branch{Saga: own.Saga, dos: own.dos, confirms: l.rebind(s, own.confirms, vars)}
	if slices.EqualFunc(b.confirms, own.confirms, func(x, y part) bool { return x.args == y.args }) {
		return nil
	}
	_, b.results = l.replay(l.db, l.base, b.parts())
	return b
}

func (l Locks) commitConflict(s *plan.Saga, vars *plan.Vars) Conflict {
	others := l.besides(s.Index)
	if len(others) == 0 {
		return Conflict{}
	}
	if b := l.amended(s, vars); b != nil {
		return l.Conflict(b, others)
	}
	return Conflict{}
}

// Prepare makes a transaction that is Ready part of its saga's branch, which holds its locks until it is decided.
func (d *Databases) Prepare(t *Txn, e trace.Event) {
	held := d.prepared.Edit(int32(t.Work.Action.Node.ID))
	held.list = slices.DeleteFunc(held.list, func(b *Branch) bool { return b.Saga == t.Saga.Index })
	held.list = append(held.list, t.branch)
	e.Changes = t.Changes()
	t.Moment = d.kernel.Emit(e)
	d.Observer.Prepared(t)
	d.Observer.Answered(t)
}
