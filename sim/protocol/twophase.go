package protocol

import "sagasim/scenarios"

// twoPhase prepares the steps one by one, and then sends one decision to all that it asked.
func (c *Coordinator) twoPhase() {
	if c.Stage == Forward {
		for i, step := range c.Saga.Steps {
			if c.Calls[i].Result == unasked {
				c.begin(step)
			}
			if c.Calls[i].Result == pending {
				return
			}
		}
		c.Stage = Confirming
		c.dropDeadline()
	}
	decision := scenarios.Confirm
	if c.Stage == Aborting {
		decision = scenarios.Undo
	}
	for i, step := range c.Saga.Steps {
		if call := c.Calls[i]; call.Phase == scenarios.Do && call.Attempt > 0 {
			c.ask(step, decision)
		}
	}
	if !c.busy() {
		c.end()
	}
}
