package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// value is a variable as one action's do defines it. It is used if some SQL may take it before another value replaces it.
type value struct {
	from *Action
	name string
}

// usedColumns lists, for each statement of an action's do, the columns of its result that the saga goes on to use.
func (p *Plan) usedColumns(a *Action) [][]int {
	statements := a.Do.SQL.Tx.Statements
	used := make([][]int, len(statements))
	for i, st := range statements {
		for column, name := range st.Columns {
			if !st.Guard && (a.Definition.Reader && a.Step() || p.uses(value{a, name}, st.Columns[column+1:], statements[i+1:])) {
				used[i] = append(used[i], column)
			}
		}
	}
	return used
}

// ActsOnCatch says that some SQL of the saga takes the variable that tells of a step's refusal.
func (a *Action) ActsOnCatch() bool {
	caught := value{a, a.Catch}
	return a.Catch != "" && slices.ContainsFunc(a.Definition.Actions, func(o *Action) bool { return caught.takenBy(o.AllSQL()...) })
}

func (p *Plan) passedOutputs(a *Action) (outputs []int) {
	for i, name := range a.Do.SQL.Tx.Outputs {
		if p.uses(value{a, name}, nil, nil) {
			outputs = append(outputs, i)
		}
	}
	return outputs
}

// uses follows a value past the columns and statements after it, and then out of its transaction.
func (p *Plan) uses(v value, columns []string, statements []*store.Statement) bool {
	if !v.definedBy(v.from) || v.among(columns) {
		return false
	}
	for _, st := range statements {
		if v.among(st.Params) || v.among(st.Columns) {
			return v.among(st.Params)
		}
	}
	if v.from.Job != nil {
		return len(v.from.Job.Emit) > 0
	}
	if !v.from.Step() {
		return v.heard()
	}
	// A prepared confirm gets the variables of its own do.
	stale := !p.Prepares && slices.ContainsFunc(v.from.Definition.Steps, v.replacedBy)
	return slices.ContainsFunc(v.from.Definition.Actions, func(o *Action) bool { return v.reaches(o) || !stale && v.takenBy(o.Confirm.SQL) })
}

// reaches says that a step's value may be taken by the do or the undo of an action.
func (v value) reaches(o *Action) bool {
	earlier := o == v.from || o.Step() && v.from.Follows&o.Bit() != 0
	replaced := slices.ContainsFunc(o.Definition.Steps, func(r *Action) bool { return o.Follows&r.Bit() != 0 && v.replacedBy(r) })
	// Only behind a barrier does an undo always know what its do knew.
	restored := o != v.from && o.Node.Barrier && (replaced || v.definedBy(o))
	return !earlier && !replaced && v.takenBy(o.eachQuery(), o.When, o.Wait, o.Do.SQL) || !restored && v.takenBy(o.Undo.SQL)
}

// heard says that a handler's value may be taken by a handler that events carry it to, or by one that undoes a carrier.
func (v value) heard() bool {
	var got []*Action
	tell := func(listeners []Listener) {
		for _, l := range listeners {
			if !slices.Contains(got, l.Handler) {
				got = append(got, l.Handler)
			}
		}
	}
	passOn := func(h *Action) {
		tell(h.Do.Done)
		if h.Handler.End != "" {
			tell(slices.Concat(h.Definition.Completed, h.Definition.Aborted))
		}
		for _, o := range h.Definition.Actions {
			if o.Undoes == h {
				tell([]Listener{{Handler: o}})
			}
		}
	}
	passOn(v.from)
	for i := 0; i < len(got); i++ {
		tell(got[i].Do.Refused)
		if !v.definedBy(got[i]) || got[i].maySkip() {
			passOn(got[i])
		}
	}
	return slices.ContainsFunc(got, func(h *Action) bool { return v.takenBy(h.AllSQL()...) })
}

// replacedBy says that a later step cannot succeed without defining the variable anew.
func (v value) replacedBy(step *Action) bool {
	return step.Follows&v.from.Bit() != 0 && v.definedBy(step) && !step.maySkip()
}

// maySkip says that the action can count as done though its SQL has not run.
func (a *Action) maySkip() bool {
	return a.Conditional() || a.Catch != "" || a.Node.Dedup == scenarios.MarkFirst || a.Undoes != nil
}

func (v value) among(names []string) bool { return store.IndexOfName(names, v.name) >= 0 }

func (v value) definedBy(a *Action) bool { return a.Do.SQL != nil && v.among(a.Do.SQL.Tx.Outputs) }

func (v value) takenBy(sqls ...*SQL) bool {
	return slices.ContainsFunc(sqls, func(q *SQL) bool { return q != nil && v.among(q.Tx.Params) })
}

func (s *Definition) findLastHandlers() {
	for _, a := range s.Actions {
		if !a.Do.Silent() || a.UndoneBy != nil {
			continue
		}
		a.Do.last = true
		for _, q := range a.AllSQL() {
			a.Do.takes = append(a.Do.takes, q.slots...)
		}
	}
}
