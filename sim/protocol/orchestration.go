package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

func init() {
	register(scenarios.Orchestration, protocol{
		Traits: plan.Traits{
			Legend: "A coordinator calls each step, and undoes them if one fails.",
			Driver: plan.ByCoordinator, Compensates: true,
		},
		advance: orchestrate,
	})
}

// orchestrate runs the steps as their order allows, and then the confirms or the undos.
func orchestrate(c *Coordinator) {
	if c.Stage == Forward {
		if !beginReadySteps(c) {
			return
		}
		c.confirm()
	}
	if c.busy() {
		return
	}
	atOnce := c.Stage == Aborting && c.Out.plan.Design.UndoOrder == scenarios.Parallel
	for work := nextConclusion(c); work != nil; work = nextConclusion(c) {
		if c.ask(work); !atOnce {
			return
		}
	}
	if !c.busy() {
		c.end()
	}
}

// beginReadySteps begins each step whose turn has come, and says whether all have succeeded.
func beginReadySteps(c *Coordinator) bool {
	var succeeded uint64
	all := true
	for i, step := range c.steps() {
		if c.Steps[i].Result == unasked && step.Follows&^succeeded == 0 {
			c.begin(step)
		}
		if r := c.Steps[i].Result; r == done || r == skipped {
			succeeded |= step.Bit()
		} else {
			all = false
		}
	}
	return all
}

// nextConclusion is the next confirm or undo to ask for, or nil.
func nextConclusion(c *Coordinator) *plan.Work {
	if c.Stage == Confirming {
		for i, step := range c.steps() {
			if call := c.Steps[i]; call.Phase == scenarios.Do && call.Result == done && step.Confirm.SQL != nil {
				return step.Confirm
			}
		}
		return nil
	}
	for _, step := range slices.Backward(c.steps()) {
		if c.Steps[step.Index].needsUndo(step, c.Out.plan) {
			return step.Undo
		}
	}
	return nil
}

func (call StepLog) needsUndo(step *plan.Action, p *plan.Plan) bool {
	// An undo with no SQL is still worth sending after a write that may be late, as it raises the barrier.
	worthIt := step.HasUndo() || call.Result == unanswered && step.Do.Writes()
	saidNo := call.Result == declined && call.Attempt > 0
	undone := call.Result == done || call.Result == unanswered && p.Design.UndoUnknown || saidNo && p.Design.UndoRefused
	return p.Compensates && call.Phase == scenarios.Do && worthIt && undone
}
