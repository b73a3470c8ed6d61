package sim_test

import (
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
)

func findingIn(t *testing.T, path, name, kind string) *trace.Finding {
	t.Helper()
	file, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	sc := file.Scenarios[slices.IndexFunc(file.Scenarios, func(sc *scenarios.Scenario) bool { return sc.Name == name })]
	r, err := sim.Run(sc, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Kind == kind })
	if i < 0 {
		t.Fatalf("%s has no %s", name, kind)
	}
	return r.Findings[i]
}

func TestAFindingSaysWhatShouldHaveHappened(t *testing.T) {
	const suite, levels = "../scenarios.toml", "testdata/cases/level-lost-update.toml"
	for _, c := range []struct{ path, name, kind, want string }{
		{suite, "lost-update", "lost-update", "should be (o1 first): balance in bank.accounts (id = 'a') | 90 | 80"},
		{suite, "undo-restores-a-stale-value", "lost-update", "should be (o1 first): balance in bank.accounts (id = 'a') | 100 | 105"},
		{suite, "dirty-read", "dirty-read", "without o1's debit: o2's current | sees current = 60 | sees current = 100"},
		{suite, "fuzzy-read", "fuzzy-read", "should be (o1 first): what o1's second read (second) | 105 | 100"},
		{suite, "read-skew", "read-skew", "should be (o1 first): what o2's saved read (saved) | 0 | 40"},
		{suite, "write-skew", "write-skew", "should be (o1 first): o2's write | goes through | does not"},
		{suite, "retry-charges-twice", "duplicate-effect", "had it run once: credit in payment.cards (customer = 'c1') | 940 | 970"},
		{suite, "paid-but-no-order", "orphan", "before it: available in stock.items (sku = 'book') | 9 | 10"},
		{levels, "read-committed", "lost-update", "one after the other: balance in till.cards (code = 'xmas') | 35 | 25"},
	} {
		f := findingIn(t, c.path, c.name, c.kind)
		if f.Contrast == nil {
			t.Fatalf("%s has no contrast", c.name)
		}
		d := f.Contrast.Differences[0]
		if got := f.Contrast.Expected + ": " + d.What + " | " + d.Actual + " | " + d.Expected; got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
		if !strings.HasSuffix(f.Detail, f.Contrast.Retold) {
			t.Errorf("%s: %q is not the end of %q", c.name, f.Contrast.Retold, f.Detail)
		}
	}
}

func TestAHarmlessFindingHasNoContrast(t *testing.T) {
	if f := findingIn(t, "../scenarios.toml", "last-book-refused-for-nothing", "dirty-read"); !f.Harmless || f.Contrast != nil {
		t.Errorf("got %+v", f)
	}
}
