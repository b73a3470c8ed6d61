package plan

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

func (c *compiler) steps(s *Definition, model *scenarios.Saga) {
	eaches := c.eaches(s, model)
	var pivot *Action
	for i := range model.Steps {
		step := &model.Steps[i]
		a := c.step(s, step, lastRows(s, step.After), pivot)
		c.stepSQL(a, step)
		c.await(a, step, eaches[i])
		if step.Pivot {
			pivot = a
			c.placePivot(a)
		}
		if each := eaches[i]; each != nil {
			c.unroll(a, each, func(before *Action) *Action { return c.step(s, step, []*Action{before}, pivot) })
		}
		for _, row := range s.Steps[a.Index:] {
			row.MayStay = step.Undo.Set && row.Undo.SQL == nil
			if row.Undo.SQL != nil {
				row.UndoneBy = row.Undo
			}
		}
		s.Reader = s.Reader && !a.Do.Writes() && !a.Confirm.Writes()
		undone := step.Undo.Set || slices.ContainsFunc(c.Scenario.Model.Handlers, func(h scenarios.Handler) bool { return h.Undoes == a.Name })
		if a.Do.Writes() && !undone && pivot == nil {
			c.warn(step.Pos, "step "+a.Name+` writes but has no undo; add one, make it the pivot, or say with undo = "" that its effect may stay`)
		}
	}
}

// lastRows finds the steps with some names. Of one with `for_each`, it takes the last row.
func lastRows(s *Definition, names []string) (steps []*Action) {
	for i, a := range s.Steps {
		last := i == len(s.Steps)-1 || s.Steps[i+1].Row == 0
		if last && slices.Contains(names, a.Name) {
			steps = append(steps, a)
		}
	}
	return steps
}

// step adds one without its SQL. The pivot is nil until the saga has passed it.
func (c *compiler) step(s *Definition, step *scenarios.Step, after []*Action, pivot *Action) *Action {
	a := c.action(s, step.Name, step.Service)
	s.Steps, a.After = append(s.Steps, a), after
	for _, before := range after {
		before.Next = append(before.Next, a)
		a.Follows |= before.Follows | before.Bit()
	}
	if len(after) > 1 && c.Joins {
		a.Joins = doneEvents(after)
	}
	if c.Precommits {
		a.Precommit, a.Status = a.newWork(scenarios.Precommit), a.newWork(scenarios.Status)
		a.Precommit.Recovery, a.Precommit.Retries = false, a.Retries
	}
	if a.Catch = step.Catch; a.Catch != "" {
		a.catch = c.variable(a.Catch)
	}
	a.PastPivot = pivot != nil && !c.Atomic()
	a.Do.Recovery, a.Do.MustSucceed = a.PastPivot, a.PastPivot && a.Catch == ""
	if !a.PastPivot {
		a.Do.Retries = a.Retries
	}
	return a
}

func (c *compiler) placePivot(a *Action) {
	if !c.Atomic() {
		a.Definition.Pivot = a
		a.Do.Recovery, a.Do.Retries = true, a.RecoveryRetries
	}
}

// Caught gives the variables once a step has had its answer. Among the rows of a `for_each`, one refusal is enough.
func (v *Vars) Caught(step *Action, refused bool) *Vars {
	if step.Catch == "" || step.Row > 0 && !refused {
		return v
	}
	next := v.clone()
	next.set(step.catch, store.Bool(refused))
	return next
}

// Missed gives the variables once a step's `await_for` has run out. It then has no rows.
func (v *Vars) Missed(step *Action) *Vars {
	if step.Each != nil {
		v = v.clone()
		v.set(step.Each.count, store.Int(0))
	}
	return v.Caught(step, true)
}

// LastToRefuse is the step that takes a cancel where no coordinator does: the last that can still stop the saga.
func (s *Definition) LastToRefuse() *Action {
	last := s.Steps[len(s.Steps)-1]
	return cmp.Or(s.Pivot, s.Steps[last.Index-last.Row])
}
