package check

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/store"
)

// rules is what a model's SQL says about where a dirty read can arise, so that the check looks nowhere else.
type rules struct {
	plan *plan.Plan
	// concurrent says that there is more than one saga.
	concurrent bool
	// long says that the run is too long to judge each read as it happens.
	long bool
	// works is indexed by kind of saga, and then by work.
	works     [][]workRules
	ownership *serial.Ownership
	// bearings has what affecting has found, since the rows of a `for_each` share their SQL.
	bearings map[[2]*store.Tx]bearing
	// aftermath says what a refusal can leave behind.
	aftermath *aftermath
}

type bearing struct {
	params  []int
	affects bool
}

type workRules struct {
	// undos are those that could change this work's answer, and params has for each the arguments by which it could.
	undos  []*plan.Work
	params [][]int
	// releasable says that some undo could change its `wait`.
	releasable bool
	// tentative says that its commit matters to others for as long as it may be undone.
	tentative bool
	// late says that its undo takes a variable which another step returns, and so is not known until it is tried.
	late bool
	// ordered says that it may matter whether its undo runs before or after another saga's.
	ordered bool
	// heeded says that its saga goes on from its refusal, and may then act otherwise.
	heeded bool
}

// longRun is the number of sagas past which reads are judged in arrears.
const longRun = 1000

// newRules analyses a plan, for a search or for one run.
func newRules(p *plan.Plan, search bool) *rules {
	r := &rules{plan: p, concurrent: p.Sagas > 1, long: !search && p.Sagas > longRun, bearings: map[[2]*store.Tx]bearing{}}
	r.ownership = serial.NewOwnership(p, func(*store.Table) bool { return false })
	r.aftermath = newAftermath(p, r.ownership)
	byService := make([][]*plan.Work, p.Services)
	for _, s := range p.Definitions {
		r.works = append(r.works, make([]workRules, len(s.Works)))
		for i := range len(s.Works) {
			if w := s.Works[i]; w.SQL != nil && s.InPlay && r.concurrent {
				byService[w.Action.Node.ID] = append(byService[w.Action.Node.ID], w)
			}
		}
	}
	for _, s := range p.Definitions {
		for _, a := range s.Actions {
			r.of(a.Do).heeded = heeded(a)
			r.of(a.Do).releasable = a.Wait != nil && slices.ContainsFunc(byService[a.Node.ID], func(w *plan.Work) bool {
				if w.Compensates() == nil {
					return false
				}
				_, affects := r.affecting(w.SQL.Tx, a.Wait.Tx, a.Node.Schema)
				return affects
			})
		}
	}
	for service, works := range byService {
		waits := p.Waits(p.Nodes[service])
		for _, w := range works {
			r.findUndos(w, works, waits)
			if undone := w.Compensates(); undone != nil {
				r.of(undone.Do).ordered, r.of(undone.Do).late = !r.commutes(w, works), takesLate(w)
			}
		}
	}
	return r
}

func (r *rules) of(w *plan.Work) *workRules { return &r.works[w.Action.Definition.Index][w.Index] }

// findUndos takes the works of a service, and whether any of them has a `wait`.
func (r *rules) findUndos(w *plan.Work, works []*plan.Work, waits bool) {
	undoing := r.plan.Compensates
	for _, other := range works {
		a := other.Action
		if other.Phase != scenarios.Do || a.Step() && (!undoing || other.Recovery) && !a.UndoneByHandler() {
			continue
		}
		undo := a.UndoneBy
		var affects bool
		if undo != nil && undo.Writes() {
			var params []int
			params, affects = r.affecting(undo.SQL.Tx, w.SQL.Tx, a.Node.Schema)
			if affects {
				r.of(w).undos, r.of(w).params = append(r.of(w).undos, undo), append(r.of(w).params, params)
			}
		}
		// A confirm can excuse a dirty read, and any undo may end a wait.
		r.of(other).tentative = r.of(other).tentative || affects || a.Confirm.Writes() || waits && undo != nil && undo.Writes()
	}
}

// commutes says that an undo leaves the same whether it runs before or after another saga's, of those among its service's works.
func (r *rules) commutes(undo *plan.Work, works []*plan.Work) bool {
	undos := slices.DeleteFunc(slices.Clone(works), func(w *plan.Work) bool { return w.Compensates() == nil })
	own := func(st *store.Statement) bool { return r.ownership.Keeps(st, undos) }
	return undo.SQL.Tx.Commutes(undo.Action.Node.Schema, own)
}

// heeded says that other SQL of a saga can tell that a step's refusal was caught: by the variable, or by what the step has not written.
func heeded(step *plan.Action) bool {
	if step.Catch == "" || step.Do.SQL == nil {
		return false
	}
	shows := func(st *store.Statement) bool {
		return slices.ContainsFunc(step.Do.SQL.Tx.Statements, func(own *store.Statement) bool { return canAffect(own, st, step.Node.Schema) })
	}
	return step.ActsOnCatch() || slices.ContainsFunc(step.Definition.Actions, func(o *plan.Action) bool {
		return o.Name != step.Name && o.Node == step.Node && o.Do.SQL != nil && slices.ContainsFunc(o.Do.SQL.Tx.Statements, shows)
	})
}

// takesLate says whether an undo takes a variable that may be returned after the do which it compensates.
func takesLate(undo *plan.Work) bool {
	undone := undo.Compensates()
	return slices.ContainsFunc(undone.Definition.Actions, func(a *plan.Action) bool {
		// Each row of a `for_each` keeps what it returns.
		earlier := a == undone || a.Each != nil && a.Each == undone.Each || a.Step() && undone.Follows&a.Bit() != 0
		return !earlier && a.Do != undo && a.Do.SQL != nil && a.Do.SQL.Informs(undo.SQL)
	})
}

// affecting gives the arguments of undo that bear on what tx answers after it, and says whether the undo can change that at all.
func (r *rules) affecting(undo, tx *store.Tx, schema *store.Schema) (params []int, affects bool) {
	pair := [2]*store.Tx{undo, tx}
	if known, ok := r.bearings[pair]; ok {
		return known.params, known.affects
	}
	defer func() { r.bearings[pair] = bearing{params, affects} }()
	affected := slices.Clone(tx.Statements)
	for _, u := range slices.Backward(undo.Statements) {
		feeds := affects && len(u.Columns) > 0
		reaches := func(st *store.Statement) bool {
			// The undo's own statements are of its own saga.
			apart := !slices.Contains(undo.Statements, st) && r.ownership.Apart(u, st)
			return !apart && canAffect(u, st, schema)
		}
		if !feeds && !slices.ContainsFunc(affected, reaches) {
			continue
		}
		affected, affects = append(affected, u), true
		for _, name := range u.Params {
			if i := store.IndexOfName(undo.Params, name); i >= 0 {
				params = append(params, i)
			}
		}
	}
	return params, affects
}

// canAffect says whether running u first could change what st does.
func canAffect(u, st *store.Statement, schema *store.Schema) bool {
	for i, t := range schema.Tables {
		w, r := &u.Access[i], &st.Access[i]
		switch {
		case !w.Writes():
		case schema.Linked, r.Set.Any(), r.Deletes:
			return true
		case (w.Inserts || w.Deletes) && (r.Reads || r.Inserts && (t.Entangled.Any() || st.NamesRowid())):
			return true
		case w.Set.And(r.Read.Or(r.Returned)).Any(), r.Inserts && w.Set.And(t.Entangled).Any():
			return true
		case r.Reads && t.Entangled == store.AllColumns:
			return true
		}
	}
	return false
}
