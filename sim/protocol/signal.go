package protocol

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
)

// Heeds says that a signal can still change what the coordinator does.
func (l *Log) Heeds(def *plan.Definition, signal *plan.Signal) bool {
	switch {
	case l.signal(signal) != nil || l.Stage > Forward:
		return false
	case l.Stage == Unknown:
		return true
	}
	toCome := func(step *plan.Action) bool { return l.Steps[step.Index].Result == unasked || l.Awaiting(step) }
	if signal.Cancels {
		return def.Pivot == nil || toCome(def.Pivot)
	}
	return slices.ContainsFunc(def.Steps, func(step *plan.Action) bool { return step.Await == signal && toCome(step) })
}

// signal gives the variables of one that has come, or nil.
func (l *Log) signal(s *plan.Signal) *plan.Vars {
	return state.At(l.Signals, s.Index)
}

// Signal takes one that the coordinator heeds. One that comes before the start is kept.
func (c *Coordinator) Signal(signal *plan.Signal, vars *plan.Vars) {
	c.Signals = state.Filled(c.Signals, len(c.Saga.Definition.Signals))
	c.Signals[signal.Index] = vars
	switch {
	case c.Stage == Unknown:
	case signal.Cancels:
		c.Deadline()
	default:
		for _, step := range c.steps() {
			if step.Await == signal && c.Awaiting(step) {
				c.begin(step)
			}
		}
		c.advance()
	}
}

// awaits has a step wait for its signal, or gives it that signal's variables. It says whether the step waits.
func (c *Coordinator) awaits(step *plan.Action) bool {
	if step.Await == nil || step.WhenFirst && !c.Conditions.Holds(c.Saga, step, c.Vars) {
		return false
	}
	if sent := c.signal(step.Await); sent != nil {
		c.Vars = c.Vars.Signalled(step.Await, sent)
		return false
	}
	call := &c.Steps[step.Index]
	call.Status, call.Result = awaiting, pending
	c.note(step, Note{Kind: Awaiting})
	return true
}

// signalMissed takes the end of `await_for`, which counts as the step's refusal.
func (c *Coordinator) signalMissed(step *plan.Action) {
	c.close(step, Note{Kind: Unawaited})
	c.Vars = c.Vars.Missed(step)
	c.refused(step, step.Catch != "")
	c.advance()
}
