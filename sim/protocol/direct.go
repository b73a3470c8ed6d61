package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Direct calls are an orchestration less its undos.
func init() {
	register(scenarios.Direct, protocol{
		Traits:  plan.Traits{Legend: "Plain calls with no undo: the problem that the others solve.", Driver: plan.ByCoordinator},
		advance: orchestrate,
	})
}
