package edit

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
	"sagasim/ui/report"
)

// listedOutcomes is the most sagas whose outcomes a saved scenario expects.
const listedOutcomes = 100

// Test is a scenario that expects what came of a run. With a search that was proved, it asks for that too.
func Test(r *sim.Result, name string, proved *scenarios.Explore) *scenarios.Scenario {
	sc := *r.Plan.Scenario
	sc.Name, sc.Base, sc.About, sc.Explore, sc.Expect = name, name, "", proved, scenarios.Expect{}
	if proved != nil {
		sc.Expect = r.Plan.Scenario.Expect.Standards()
	}
	for i := range min(r.Plan.Sagas, listedOutcomes) {
		sc.Expect.Outcomes = append(sc.Expect.Outcomes, scenarios.ExpectedOutcome{Saga: r.Plan.ID(int32(i)), Outcome: r.Outcome(i)})
	}
	sc.Expect.Findings = report.Kinds(r.Findings)
	// The dice of a fault go by its place in the list, so one that never struck must keep its place if such a fault follows.
	diced := false
	sc.Faults = slices.Clone(sc.Faults)
	for i, f := range slices.Backward(r.Plan.Scenario.Faults) {
		switch {
		case !slices.Contains(r.Unstruck, f):
			diced = diced || f.Random && f.Chance < 1
		case diced:
			sc.Faults[i].Random, sc.Faults[i].Chance = true, 1
		default:
			sc.Faults = slices.Delete(sc.Faults, i, i+1)
		}
	}
	return &sc
}

// RedTest is a scenario that has a run's findings and expects none, so that it fails until they are cured.
func RedTest(r *sim.Result, name string) *scenarios.Scenario {
	sc := Test(r, name, nil)
	sc.Expect = r.Plan.Scenario.Expect.Standards()
	for i := range sc.Faults {
		sc.Faults[i] = sc.Faults[i].Optional()
	}
	return sc
}

// Harmful lists the findings of a run that would fail a RedTest.
func Harmful(r *sim.Result) []*trace.Finding {
	bare, sc, p := *r, *r.Plan.Scenario, *r.Plan
	sc.Expect, p.Scenario, bare.Plan = sc.Expect.Standards(), &sc, &p
	return bare.Unexpected()
}
