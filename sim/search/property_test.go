package search

import (
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
)

var models = flag.Uint64("models", 36, "how many models each property test generates")

var quickStates = flag.Int("states", 6000, "about how many states a model may take before a property test passes it over")

// forModels runs a property on each seed, which says whether its model was small enough to check. Most must be.
func forModels(t *testing.T, property func(t *testing.T, seed uint64) (checked bool)) {
	var skipped atomic.Uint64
	t.Cleanup(func() {
		if n := skipped.Load(); n > *models/2 {
			t.Errorf("%d of %d models were too large to check", n, *models)
		}
	})
	for seed := range *models {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if checked := property(t, seed); !checked {
				skipped.Add(1)
				t.Skip("too large")
			}
		})
	}
}

func TestTheSearchFindsWhatRandomRunsFind(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.Any(seed ^ seed>>1)
		start := [...]string{"", "start = [{ count = 2 }]\n"}[seed%2]
		keys := g.Design(2)
		switch {
		case *only == "framework" || seed%3 == 1:
			keys = g.Framework()
		case seed%3 == 2:
			keys = g.Design(2, g.Isolation()) + g.AddOutside()
		}
		sc, text := g.Scenario(t, start+keys+`explore = { runs = 60, kinds = ["drop", "delay", "duplicate", "error", "reject", "crash"] }`)
		random, err := Check(t.Context(), sc, sim.Options{}, Options{Workers: 1})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		budget := 2 - int(seed%2)
		sc.Explore = &scenarios.Explore{Faults: budget}
		exhaustive := check(t, sc, Options{MaxStates: 3 * *quickStates, Workers: 1})
		if !exhaustive.Search.Complete {
			return false
		}
		for _, c := range random.Search.Counterexamples {
			// A fault that still has a chance may have struck any number of times.
			counted := !slices.ContainsFunc(c.Scenario.Faults, func(f scenarios.Fault) bool { return f.Chance < 1 })
			if found, ok := fewest(exhaustive)[c.Finding.String()]; counted && c.Faults <= budget && (!ok || found > c.Faults) {
				t.Errorf("%s takes only %v, but the search has %v\n%s", c.Finding.Key, c.Scenario.Faults, fewest(exhaustive), text)
			}
		}
		return true
	})
}

func TestRandomFaultsNeverBreakASoundDesign(t *testing.T) {
	for _, protocol := range []string{"orchestration", "choreography", "routing-slip", "2pc"} {
		for _, size := range []string{"start = [{ count = 2 }]\nexplore = { runs = 1500 }", "start = [{ count = 9, every = \"200ms\" }]\nexplore = { runs = 100 }"} {
			r := check(t, parse(t, fmt.Sprintf("design = { protocol = %q }\n%s", protocol, size)), Options{})
			if !r.Passed() || len(r.Search.Reached["checkout"]) < 3 {
				t.Errorf("%s: %s %v, reached %v", protocol, r.Incomplete, r.Failures(), r.Search.Reached)
			}
		}
	}
}
