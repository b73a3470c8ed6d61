package search

import (
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

// The search may need a fault for each saga that an outage holds up, and one of each kind for a partition that cuts both ways.
func TestTheSearchFindsWhatOneScriptedFaultFinds(t *testing.T) {
	const faultsPerModel = 60
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.Any(seed)
		g.AddTimeLimits()
		sagas := 1 + int(seed%4)/3
		design := g.Design(2)
		if *only == "framework" || seed%3 == 1 {
			design = g.Framework()
		}
		keys := [...]string{"", "start = [{ count = 2 }]\n"}[sagas-1] + design
		sc, text := g.Scenario(t, keys)
		sc.Explore = &scenarios.Explore{Faults: sagas}
		searched := check(t, sc, Options{MaxStates: 3 * *quickStates, Workers: 1})
		if !searched.Search.Complete {
			return false
		}
		for range faultsPerModel {
			fault := g.OneFault()
			scripted, _ := g.Scenario(t, keys+fault)
			r, err := sim.Run(scripted, sim.Options{})
			if err != nil {
				t.Fatalf("%v\n%s%s", err, text, fault)
			}
			for _, f := range r.Findings {
				if !f.Harmless && !slices.ContainsFunc(searched.Findings, func(o *trace.Finding) bool { return o.Kind == f.Kind && !o.Harmless }) {
					t.Fatalf("%s comes of %sbut the search has only %v\n%s", f.Key, fault, fewest(searched), text)
				}
			}
		}
		return true
	})
}
