package search

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	checks "sagasim/sim/check"
	"sagasim/sim/trace"
)

// byHand has a preset's keys without the preset, so that each of them may go back to its default.
func byHand(t testing.TB, name, keys string) *scenarios.Scenario {
	t.Helper()
	preset, err := scenarios.LoadPreset(name)
	if err != nil {
		t.Fatal(err)
	}
	sc, err := parse(t, keys).With(preset.Settings...)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func BenchmarkAdviceOnManyKeys(b *testing.B) {
	sc := byHand(b, "axon", "explore.faults = 2")
	for b.Loop() {
		if a, err := Advise(b.Context(), sc, Options{}); err != nil || len(a.Cures) == 0 {
			b.Fatal("no cure", err)
		}
	}
}

// putBack is the default of each key that the scenario has changed, but for the protocol.
func putBack(sc *scenarios.Scenario) []scenarios.Setting {
	return slices.DeleteFunc(checks.SettingsOf(checks.Changes(sc)), func(s scenarios.Setting) bool { return s.Key == "protocol" })
}

const (
	// carelessKeys never repeat a request, and never undo one that got no answer.
	carelessKeys = "title = 'Ours'\n" +
		"design = { transport = 'call', dedup = 'none', retries = 0, undo_unknown = false }\n"
	undoChange  = "[[change]]\nhow = 'Undo it.'\ndesign = { undo_unknown = true }\n"
	retryChange = "[[change]]\nhow = 'Retry.'\ndesign = { retries = 3 }\n"
	keyChange   = "[[change]]\nhow = 'Use a key.'\ndesign = { dedup = 'inbox' }\n"
)

func withPreset(t *testing.T, preset, design, keys string) *scenarios.Scenario {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ours.toml")
	if err := os.WriteFile(path, []byte(preset), 0o600); err != nil {
		t.Fatal(err)
	}
	return parse(t, fmt.Sprintf("design = { preset = '%s'%s }\n%s", path, design, keys))
}

func curesOf(a *Advice) string {
	var cures []string
	for _, cure := range a.Cures {
		cures = append(cures, fmt.Sprint(cure.Changes))
	}
	return strings.Join(cures, " or ")
}

func TestAdviceUnderAPreset(t *testing.T) {
	const noDedup = "design = { dedup = 'none' }\n"
	for _, tc := range []struct {
		name, preset, design, cures string
		clean                       bool
	}{
		{"a change that does harm is left out", carelessKeys + retryChange + undoChange, "", "[{Undo it. [undo_unknown=true]}]", true},
		{"a fixed key is not offered", noDedup + undoChange, "", "", false},
		{"the least that is left", "design = { dedup = 'none', saga_log = false }\n" + retryChange + keyChange, "", "[{Use a key. [dedup=inbox]}]", false},
		{"a key laid over it", "design = { retries = 0 }\n" + retryChange, ", dedup = 'none'",
			"[{Take back your own setting of dedup. [dedup=inbox]}]", true},
		{"back to the preset, not the default", "design = { publish = 'cdc' }\n" + retryChange, ", publish = 'send-first'",
			"[{Take back your own setting of publish. [publish=cdc]}]", true},
		{"an override gives way", noDedup + keyChange, ", service.stock.dedup = 'none'", "[{Use a key. [dedup=inbox service.stock.dedup=inbox]}]", true},
		{"no changes listed", noDedup, "", "[{ [dedup=inbox]}]", true},
	} {
		a, err := Advise(t.Context(), withPreset(t, tc.preset, tc.design, "explore.faults = 1"), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := curesOf(a); got != tc.cures || (len(a.Incurable) == 0) != tc.clean || a.Incomplete != "" {
			t.Errorf("%s: cures %s, and %v left %s", tc.name, got, a.Incurable, a.Incomplete)
		}
		for _, cure := range a.Cures {
			if left := check(t, cure.Scenario, Options{}).Unexpected(); len(left) != len(a.Incurable) {
				t.Errorf("%s: the cure leaves %v, not %v", tc.name, left, a.Incurable)
			}
		}
	}
}

func TestPresumingFindsTheSameCures(t *testing.T) {
	for _, name := range []string{"camel", "step-functions"} {
		sc := byHand(t, name, "explore.faults = 1")
		exact, err := Advise(t.Context(), sc, Options{triedSets: 1 << MaxAdviceChanges})
		if err != nil {
			t.Fatal(err)
		}
		quick, err := Advise(t.Context(), sc, Options{triedSets: 1})
		if err != nil {
			t.Fatal(err)
		}
		if exact.Presumed || !quick.Presumed || len(exact.Cures) == 0 || curesOf(exact) != curesOf(quick) {
			t.Errorf("%s: %s by trying each, and %s by presuming (%v)", name, curesOf(exact), curesOf(quick), quick.Presumed)
		}
	}
}

func TestFindingsOfTheFrameworksKeysAreToldAndAdvised(t *testing.T) {
	const (
		failing    = "\nfaults = [{ kind = 'error', at = 'charge', times = 'always' }]"
		declined   = "\nstart.input.customer = 'c2'"
		undoFails  = declined + "\nfaults = [{ kind = 'error', at = 'reserve.undo', times = 2 }]"
		parksFirst = "title = 'Ours'\ndesign = { exhausted = 'park' }\n[[change]]\nhow = 'Go on.'\ndesign = { retries = 'forever' }\n"
	)
	for _, tc := range []struct {
		sc                   *scenarios.Scenario
		kind, detail, advice string
	}{
		{parse(t, "design.exhausted = 'hang'"+failing), "stuck", "no ticket and no further attempt", `Try exhausted = "abort".`},
		{parse(t, "design = { exhausted = 'hang', protocol = 'choreography' }"+failing), "stuck", "nobody acts on that", `Try exhausted = "abort".`},
		{parse(t, "design = { exhausted = 'hang', reconcile = '1m' }"+failing), "stuck", "only the sweep", `Try exhausted = "abort".`},
		{parse(t, "design.exhausted = 'park'"+failing), "parked", "with a ticket", `Try exhausted = "abort".`},
		{parse(t, "design = { give_up = 'stop', recovery_retries = 0, reconcile = '1s' }"+undoFails), "parked", "with no ticket",
			`Try recovery_retries = "forever", or give_up = "ticket".`},
		{parse(t, "design = { undo_refused = true, barrier = false }"+declined), "empty-undo", "", "Try barrier = true, or undo_refused = false."},
		{withPreset(t, carelessKeys+retryChange+undoChange, "", "faults = [{ kind = 'timeout', at = 'charge' }]"), "orphan", "",
			"With Ours: Undo it (undo_unknown = true)."},
		// Endless retries would only turn it into `stuck`.
		{withPreset(t, parksFirst, "", failing), "parked", "", "Try mending what keeps failing."},
	} {
		r, err := sim.Run(tc.sc, sim.Options{Advise: true})
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Kind == tc.kind })
		if i < 0 {
			t.Errorf("%v: no %s in %v", tc.sc.Changed(), tc.kind, r.Findings)
		} else if f := r.Findings[i]; !strings.Contains(f.Detail, tc.detail) || f.Advice != tc.advice {
			t.Errorf("%v: %s %s", tc.sc.Changed(), f.Detail, f.Advice)
		}
	}
}
