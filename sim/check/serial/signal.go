package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// awaited is the signal that a commit waits for only if its `when` holds, or nil.
func (c *Commit) awaited() *plan.Signal {
	if step := c.Work.Action; c.Work == step.Do && step.WhenFirst {
		return step.Await
	}
	return nil
}

// await has a step that the run has passed over wait for its signal. One that the scenario sends at all may come in time.
func (r *replay) await(c *Commit) verdict {
	signal := c.awaited()
	if signal == nil || !c.Skipped {
		return succeeded
	}
	sent := r.plan.FirstSent(c.Saga, signal)
	switch {
	case sent == nil && c.Work.Action.AwaitFor == scenarios.Forever:
		return unasked
	case sent == nil:
		return refused
	}
	for _, variable := range signal.Variables() {
		r.define(c, &answer{variable: variable, value: sent.Value(variable)})
	}
	return succeeded
}

// withholdSignal has the variables that a signal brought in the run stay as they were.
func (r *replay) withholdSignal(c *Commit) {
	if signal := c.awaited(); signal != nil && !c.standsIn {
		for _, variable := range signal.Variables() {
			r.withhold(c, variable, c.Vars.Value(variable))
		}
	}
}

// signalled adds the variables of the signals that a handler is on, if only replays have it.
func (r *replay) signalled(c *Commit, vars *plan.Vars) *plan.Vars {
	a := c.Work.Action
	if !c.standsIn || a.Handler == nil {
		return vars
	}
	for _, signal := range a.Definition.Signals {
		if !slices.Contains(a.Handler.On, signal.Name) {
			continue
		}
		if sent := r.plan.FirstSent(c.Saga, signal); sent != nil {
			vars = vars.Signalled(signal, sent)
		}
	}
	return vars
}
