package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
)

func check(t *testing.T, sc *scenarios.Scenario, options Options) *sim.Result {
	t.Helper()
	r, err := Check(t.Context(), sc, sim.Options{}, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parse(t testing.TB, keys string) *scenarios.Scenario {
	t.Helper()
	return simtest.Parse(t, "[[scenario]]\nname = \"test\"\n"+keys)
}

// fewest maps each finding of a search to its fewest faults.
func fewest(r *sim.Result) map[string]int {
	found := map[string]int{}
	for _, c := range r.Search.Counterexamples {
		found[c.Finding.String()] = c.Faults
	}
	return found
}

// saved writes a counterexample to a file, and loads it again.
func saved(t *testing.T, sc *scenarios.Scenario) *scenarios.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "found.toml")
	text, err := scenarios.Encode(filepath.Dir(path), sc)
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	file, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios[0]
}

func TestCases(t *testing.T) {
	for _, path := range simtest.Cases(t, "../testdata") {
		all := simtest.Load(t, path)
		for _, sc := range all {
			if sc.Explore == nil {
				continue
			}
			t.Run(filepath.Base(path)+"/"+sc.Name, func(t *testing.T) {
				t.Parallel()
				// Most cases are so small that they would never meet the product.
				r := check(t, sc, Options{alwaysComposes: true})
				if !r.Passed() {
					t.Fatalf("%s %+v", r.Incomplete, r.Failures())
				}
				if whole := check(t, sc, Options{}); shown(whole) != shown(r) {
					t.Errorf("the product shows %s, and whole worlds %s", shown(r), shown(whole))
				}
				for _, c := range r.Search.Counterexamples {
					again := saved(t, c.Scenario)
					if replay := check(t, again, Options{}); find(replay, c.Finding.Key) == nil || replay.Passed() != c.Finding.Harmless {
						t.Errorf("%s: %v does not give its finding again", c.Finding.Key, again.Moves)
					}
					if fixed := fix(again, all); fixed != nil && !check(t, fixed, Options{}).Passed() {
						t.Errorf("%s: %v still fails once fixed", c.Finding.Key, again.Moves)
					}
				}
			})
		}
	}
}

// fix gives a counterexample the model and design of its file's `fixed` scenario, or else the default safeguards if some are off.
func fix(sc *scenarios.Scenario, all []*scenarios.Scenario) *scenarios.Scenario {
	if i := slices.IndexFunc(all, func(o *scenarios.Scenario) bool { return o.Name == "fixed" }); i >= 0 {
		fixed := *sc
		fixed.Model, fixed.Design, fixed.Setup = all[i].Model, all[i].Design, all[i].Setup
		// A fix may be another saga of the same model.
		fixed.Starts = slices.Clone(sc.Starts)
		for j := range fixed.Starts {
			if other := all[i].Starts[0]; !slices.ContainsFunc(all[i].Starts, func(s scenarios.Start) bool { return s.Saga == fixed.Starts[j].Saga }) {
				fixed.Starts[j].Saga, fixed.Starts[j].Input = other.Saga, other.Input
			}
		}
		return &fixed
	}
	if sc.Design.Barrier && sc.Design.UndoUnknown {
		return nil
	}
	fixed, _ := sc.With(putBack(sc)...)
	return fixed
}

func TestAnyNumberOfCoresGivesTheSameSearch(t *testing.T) {
	sc := parse(t, "design = { barrier = false }\nstart = [{ count = 2 }]\nexplore = { faults = 1 }")
	describe := func(r *sim.Result) string {
		text := fmt.Sprint(r.Search.States, r.Search.Runs)
		for _, c := range r.Search.Counterexamples {
			text += fmt.Sprint(c.Finding.Key, c.Replay.Digest)
		}
		return text
	}
	one, five := check(t, sc, Options{Workers: 1}), check(t, sc, Options{Workers: 5})
	if len(one.Findings) == 0 || describe(one) != describe(five) {
		t.Errorf("one worker: %s\nfive: %s", describe(one), describe(five))
	}
}

func TestASearchThatStopsDoesNotPass(t *testing.T) {
	sc := parse(t, "start = [{ count = 2 }]\nexplore = { faults = 1 }")
	if r := check(t, sc, Options{}); !r.Passed() || !r.Search.Complete {
		t.Fatalf("with no limit: %s %v", r.Incomplete, r.Failures())
	}
	if r := check(t, sc, Options{MaxStates: 100}); r.Passed() || r.Search.Complete || !strings.Contains(r.Incomplete, "100 states") {
		t.Errorf("at the limit: %q", r.Incomplete)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("interrupted"))
	if r, err := Check(ctx, sc, sim.Options{}, Options{}); err != nil || r.Passed() || !strings.Contains(r.Incomplete, "interrupted") {
		t.Errorf("cancelled: %v %+v", err, r)
	}
}

func TestASearchSaysWhatItNeverReached(t *testing.T) {
	r := check(t, parse(t, "start = [{ input = { customer = \"c2\" } }]\nexplore = { faults = 0 }"), Options{})
	var never []string
	for _, q := range r.Search.NeverRan {
		never = append(never, q.What)
	}
	want := []string{"step charge", "step charge, undo", "step create", "step create, undo"}
	if !slices.Equal(never, want) || !slices.Equal(r.Search.Reached["checkout"], []scenarios.Outcome{scenarios.Aborted}) {
		t.Errorf("never ran %q, reached %v", never, r.Search.Reached)
	}
}

func TestShardsTogetherFindWhatOneSearchFinds(t *testing.T) {
	sc := parse(t, "design = { dedup = \"none\", barrier = false }\nstart = [{ count = 2 }]\nexplore = { runs = 40 }")
	whole, together, runs := check(t, sc, Options{}), map[string]int{}, 0
	for shard := 1; shard <= 3; shard++ {
		r := check(t, sc, Options{Shard: shard, Shards: 3})
		maps.Copy(together, fewest(r))
		runs += r.Search.Runs
	}
	if want := slices.Sorted(maps.Keys(fewest(whole))); len(want) == 0 || runs != 40 || !slices.Equal(slices.Sorted(maps.Keys(together)), want) {
		t.Errorf("%d runs found %v, and one search %v", runs, together, want)
	}
}

func TestARandomFailureShrinksToOneSagaAndOneFault(t *testing.T) {
	r := check(t, parse(t, `design = { dedup = "none" }
setup = { stock = "UPDATE items SET stocked = 1000, available = 1000" }
start = [{ count = 30, every = "100ms", input = { amount = 1 } }]
explore = { runs = 12, kinds = ["duplicate", "drop"] }`), Options{})
	i := slices.IndexFunc(r.Search.Counterexamples, func(c sim.Counterexample) bool { return c.Finding.String() == "duplicate-effect@charge" })
	if i < 0 {
		t.Fatalf("found only %v", fewest(r))
	}
	sc := saved(t, r.Search.Counterexamples[i].Scenario)
	if sc.Sagas() != 1 || len(sc.Faults) != 1 || check(t, sc, Options{}).Passed() {
		t.Errorf("%d sagas, faults %v", sc.Sagas(), sc.Faults)
	}
	if fixed, _ := sc.With(putBack(sc)...); !check(t, fixed, Options{}).Passed() {
		t.Error("it fails with the inbox too")
	}
}

func TestAdvice(t *testing.T) {
	const lastBook = "setup = { stock = \"UPDATE items SET stocked = 1, available = 1\" }\nstart = [{ count = 2 }]\n"
	const forbidden = lastBook + "expect.forbid = [\"dirty-read\"]\n"
	for _, tc := range []struct{ keys, cures, incurable string }{
		{`design = { dedup = "none", barrier = false, undo_unknown = false }`, "[[barrier=true dedup=inbox undo_unknown=true]]", "[]"},
		{`design = { service.payment.dedup = "none", latency = "20ms" }`, "[[service.payment.dedup=inbox]]", "[]"},
		{`design = { latency = "20ms" }`, "[]", "[]"},
		{lastBook + `design = { retries = 1 }`, "[]", "[]"},
		{forbidden + `design = { retries = 1 }`, "[]", "[dirty-read@reserve]"},
		{forbidden + `design = { undo_unknown = false }`, "[[undo_unknown=true]]", "[dirty-read@reserve]"},
	} {
		a, err := Advise(t.Context(), parse(t, tc.keys+"\nexplore = { faults = 1 }"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var cures [][]string
		for _, cure := range a.Cures {
			cures = append(cures, slices.Sorted(slices.Values(strings.Fields(strings.Trim(fmt.Sprint(cure.Settings), "[]")))))
		}
		var incurable []string
		for _, f := range a.Incurable {
			incurable = append(incurable, f.String())
		}
		if fmt.Sprint(cures) != tc.cures || fmt.Sprint(incurable) != tc.incurable || a.Incomplete != "" {
			t.Errorf("%s: cures %v, incurable %v, %s", tc.keys, cures, incurable, a.Incomplete)
		}
	}
}
