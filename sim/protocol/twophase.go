package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

func init() {
	register(scenarios.TwoPhase, protocol{
		Traits: plan.Traits{
			Legend: "Two-phase commit: steps lock their rows until all say yes.",
			Driver: plan.ByCoordinator, Prepares: true,
		},
		advance: twoPhase,
	})
}

func twoPhase(c *Coordinator) {
	if c.Stage == Forward {
		if !collectVotes(c) {
			return
		}
		c.confirm()
	}
	sendDecision(c)
}

// collectVotes prepares the steps one by one, and says whether all have said yes.
func collectVotes(c *Coordinator) bool {
	for i, step := range c.steps() {
		if c.Steps[i].Result == unasked {
			c.begin(step)
		}
		if c.Steps[i].Result == pending {
			return false
		}
	}
	return true
}

// sendDecision tells the commit or the abort to every step that was asked, and ends the saga once all have acknowledged it.
func sendDecision(c *Coordinator) {
	decision := scenarios.Confirm
	if c.Stage == Aborting {
		decision = scenarios.Undo
	}
	for i, step := range c.steps() {
		call := c.Steps[i]
		// An external step has committed already, and has at most a confirm to run.
		hears := step.Node.Prepares || decision == scenarios.Confirm && call.Result == done && step.Confirm.SQL != nil
		if call.Phase.BeforeDecision() && call.Attempt > 0 && hears {
			c.ask(step.Work(decision))
		}
	}
	if !c.busy() {
		c.end()
	}
}
