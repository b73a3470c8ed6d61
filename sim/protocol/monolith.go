package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// A monolith needs no rules, as no message passes between its steps.
func init() {
	register(scenarios.Monolith, protocol{
		Traits: plan.Traits{Legend: "One database, one transaction, no network: the baseline.", Driver: plan.ByDatabase},
	})
}
