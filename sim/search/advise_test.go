package search

import (
	"slices"
	"testing"

	"sagasim/scenarios"
	checks "sagasim/sim/check"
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
