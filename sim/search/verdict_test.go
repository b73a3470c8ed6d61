package search

import (
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

// A harmless finding satisfies expect.findings too, so the cases alone would not notice a wrong model being let off.
func TestEachWrongModelFailsWithoutItsExpectations(t *testing.T) {
	for _, path := range simtest.Files(t, "../testdata/models/wrong") {
		sc := simtest.Load(t, path)[0]
		sc.Expect = scenarios.Expect{}
		if r := check(t, sc, Options{}); len(r.Unexpected()) == 0 {
			t.Errorf("%s passes, with %v", sc.Name, r.Findings)
		}
	}
}

func TestAFindingGivesTheValueThatShouldHaveBeenThere(t *testing.T) {
	for name, want := range map[string]string{
		"wallet-read-then-set":  "one after the other, they leave 80; this leaves 90",
		"budget-overspent":      "they leave no such row; this leaves (who = 'cy', amount = 60)",
		"email-in-two-services": "they leave 'work@example.com'; this leaves 'home@example.com'",
	} {
		r := check(t, simtest.Load(t, "../testdata/models/wrong/"+name+".toml")[0], Options{})
		if !strings.Contains(r.Findings[0].Detail, want) {
			t.Errorf("%s: %s", name, r.Findings[0].Detail)
		}
	}
}

func TestAHarmlessFindingFailsOnlyWhereItIsForbidden(t *testing.T) {
	sc := simtest.Load(t, "../testdata/models/right/seat-held-by-unique-key.toml")[0]
	for forbid, passes := range map[string]bool{"lost-update": true, "dirty-read@pay": true, "dirty-read": false, "dirty-read@hold": false} {
		sc.Expect.Forbid = []string{forbid}
		if r := check(t, sc, Options{}); r.Passed() != passes || !r.Findings[0].Harmless {
			t.Errorf("%s: passed is %v, with %v", forbid, r.Passed(), r.Findings)
		}
	}
}

func TestAnOutdatedCounterexampleIsJudgedByASearch(t *testing.T) {
	for _, sc := range simtest.Load(t, "../testdata/saved/found.toml") {
		if r := check(t, sc, Options{}); r.Passed() || len(r.PassedOver) == 0 {
			t.Errorf("%s passes, though its bug is still there", sc.Name)
		}
		fixed, _ := sc.With(putBack(sc)...)
		if r := check(t, fixed, Options{}); !r.Passed() || r.Search == nil {
			t.Errorf("%s: %v once it is fixed", sc.Name, r.Failures())
		}
	}
}

func TestBothEndsOfARangeAreTried(t *testing.T) {
	for keys, want := range map[string]string{
		"start = { input = { qty = { min = 1, max = 11 } } }":                       "aborted",
		"start = { input = { qty = { min = 1, max = 10 } } }":                       "completed",
		"start = { count = 2, input = { customer = { pick = [\"c1\", \"c2\"] } } }": "aborted",
	} {
		r := check(t, parse(t, keys+"\nexplore = { faults = 0 }"), Options{})
		if reached := r.Search.Reached["checkout"]; string(reached[0]) != want || !slices.Contains(reached, scenarios.Completed) {
			t.Errorf("%s: reached %v", keys, reached)
		}
	}
	r := check(t, parse(t, "start = { count = 3, input = { qty = { pick = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] } } }\nexplore = { faults = 0 }"), Options{})
	if !strings.Contains(r.Incomplete, "1000 ways") {
		t.Errorf("got %q", r.Incomplete)
	}
}

func TestAdviceIsWhatCuresThatRun(t *testing.T) {
	for _, tc := range []struct{ keys, finding, want string }{
		{`design = { dedup = "none", barrier = false, publish = "send-after" }` + "\nfaults = [{ kind = \"delay\", at = \"charge\", times = \"always\", by = \"1m\" }]",
			"orphan", `Try barrier = true.`},
		{`design = { dedup = "none", dedup_ttl = "100ms" }` + "\nfaults = [{ kind = \"duplicate\", at = \"charge\", by = \"1m\" }]",
			"duplicate-effect", `Try dedup = "inbox" and dedup_ttl = "forever" together.`},
	} {
		r, err := sim.Run(parse(t, tc.keys), sim.Options{Advise: true})
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Kind == tc.finding })
		if i < 0 || r.Findings[i].Advice != tc.want {
			t.Errorf("%s: got %+v", tc.keys, r.Findings[max(i, 0)])
		}
	}
}
