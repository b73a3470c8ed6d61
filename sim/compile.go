package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Compile makes a scenario's plan, under its protocol. The error is scenarios.Mistakes. Close the plan when done.
func Compile(sc *scenarios.Scenario) (*plan.Plan, error) {
	return plan.Compile(sc, protocol.TraitsOf(sc.Design.Protocol))
}

// CheckDraft finds the mistakes in a draft's SQL that do not follow from what is missing in it.
func CheckDraft(d scenarios.Draft) error {
	return plan.CheckDraft(d, protocol.TraitsOf(d.Design.Protocol))
}
