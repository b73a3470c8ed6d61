package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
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

// One world times its invariants, and its twin is asked each of them in full after every move.
func TestInvariantsAreTimedAsIfAskedInFull(t *testing.T) {
	for _, design := range [][]scenarios.Setting{nil, {{Key: "protocol", Value: "choreography"}}, {{Key: "publish", Value: "event-store"}}} {
		for _, name := range []string{"30000-trips", "5000-deliveries", "20000-always"} {
			sc, err := sized(t, "loads.toml", name, 40).With(design...)
			if err != nil {
				t.Fatal(err)
			}
			sc.Faults = append(slices.Clone(sc.Faults), simtest.Named(t, "../docs/bench/bench.toml", "chaos").Faults[:4]...)
			crash := sc.Faults[0]
			crash.Kind, crash.Point, crash.For = scenarios.Crash, scenarios.AfterCommit, scenarios.Second
			sc.Faults = append(sc.Faults, crash)
			r, err := sim.Run(sc, sim.Options{TimeInvariants: true})
			if err != nil {
				t.Fatal(err)
			}
			if want := falseFor(t, sc); !slices.Equal(r.Broken, want) {
				t.Errorf("%s under %v: false for %v, want %v", name, design, r.Broken, want)
			}
		}
	}
}

// tracedWorld is a run that has not begun. It lasts as long as the test.
func tracedWorld(t *testing.T, sc *scenarios.Scenario) (*plan.Plan, *sim.World) {
	t.Helper()
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	w, err := sim.New(p, sim.Options{Trace: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return p, w
}

func falseFor(t *testing.T, sc *scenarios.Scenario) []scenarios.Duration {
	p, w := tracedWorld(t, sc)
	totals, broken := make([]scenarios.Duration, len(p.Invariants)), make([]bool, len(p.Invariants))
	var then scenarios.Duration
	for w.Step() {
		events := w.Trace().Events
		now := events[len(events)-1].At
		for i, inv := range p.Invariants {
			_, rows, err := w.Query(inv.Never.Text, 1)
			if err != nil {
				t.Fatal(err)
			}
			if broken[i] {
				totals[i] += now - then
			}
			broken[i] = len(rows) > 0
		}
		then = now
	}
	return totals
}
