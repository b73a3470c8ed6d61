package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

// sized is a scenario of docs/bench with another number of sagas, which expects nothing.
func sized(t testing.TB, file, name string, sagas int) *scenarios.Scenario {
	sc := *simtest.Named(t, "../docs/bench/"+file, name)
	sc.Starts, sc.Expect = slices.Clone(sc.Starts), scenarios.Expect{}
	sc.Starts[0].Count = sagas
	return &sc
}

// A run that keeps its trace packs no queue.
func TestPackedQueuesChangeNothing(t *testing.T) {
	for _, design := range [][]scenarios.Setting{
		nil, {{Key: "jitter", Value: "30ms"}, {Key: "dedup", Value: "message-id"}}, {{Key: "recovery_retries", Value: "4"}}, {{Key: "protocol", Value: "choreography"}},
	} {
		sc, err := sized(t, "loads.toml", "10000-in-a-storm", 600).With(append(design, scenarios.Setting{Key: "horizon", Value: "1m"})...)
		if err != nil {
			t.Fatal(err)
		}
		var told [2]string
		for i, kept := range []bool{false, true} {
			r, err := sim.Run(sc, sim.Options{Trace: kept})
			if err != nil {
				t.Fatal(err)
			}
			told[i] = r.Digest
			for _, f := range r.Findings {
				told[i] += fmt.Sprint(*f)
			}
			if kept && !slices.ContainsFunc(r.Events, func(e trace.Event) bool { return e.Kind == trace.Blocked && e.At-e.Until > 3*scenarios.Second }) {
				t.Errorf("under %v no queue is long", design)
			}
		}
		if told[0] != told[1] {
			t.Errorf("under %v, packed:\n%.300s\nplain:\n%.300s", design, told[0], told[1])
		}
	}
}
