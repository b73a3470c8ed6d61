package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// orchestrate makes the next calls of an orchestration, or of direct calls, which are the same less the undos.
func (c *Coordinator) orchestrate() {
	if c.Stage == Forward && c.forward() {
		c.Stage = Confirming
		c.dropDeadline()
	}
	if c.Stage == Forward || c.busy() {
		return
	}
	if c.Stage == Confirming {
		for i, step := range c.Saga.Steps {
			if call := c.Calls[i]; call.Phase == scenarios.Do && call.Result == done && step.Confirm.SQL != nil {
				c.ask(step, scenarios.Confirm)
				return
			}
		}
	} else if c.Plan.Design.Protocol != scenarios.Direct {
		for _, step := range slices.Backward(c.Saga.Steps) {
			if c.needsUndo(step) {
				c.ask(step, scenarios.Undo)
				return
			}
		}
	}
	c.end()
}

// forward begins each step whose turn has come, and says whether all have succeeded.
func (c *Coordinator) forward() bool {
	var succeeded uint64
	all := true
	for i, step := range c.Saga.Steps {
		if c.Calls[i].Result == unasked && step.Follows&^succeeded == 0 {
			if step == c.Saga.Pivot {
				c.dropDeadline()
			}
			c.begin(step)
		}
		if r := c.Calls[i].Result; r == done || r == passed {
			succeeded |= step.Bit()
		} else {
			all = false
		}
	}
	return all
}

func (c *Coordinator) needsUndo(step *plan.Action) bool {
	call := c.Calls[step.Index]
	// An undo with no SQL is still worth sending after a write that may be late, as it raises the barrier.
	worthIt := step.Undo.SQL != nil || len(step.Undo.Done) > 0 || call.Result == unanswered && step.Do.Writes()
	return call.Phase == scenarios.Do && worthIt && (call.Result == done || call.Result == unanswered && c.Plan.Design.UndoUnknown)
}
