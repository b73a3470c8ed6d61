package sim_test

import (
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
)

// idleKeys are those that a preset states, though no run under it can tell them from their defaults.
var idleKeys = map[string]map[string]string{
	"axon": {"publish": "an event store sends as an outbox does, and its replay rebuilds the same tables"},
	"courier": {
		"timeout":      "nobody waits for a slip",
		"undo_unknown": "a slip goes back only along the steps that it has logged",
	},
}

func TestEachPresetKeyHasAScenario(t *testing.T) {
	cases := slices.Concat(simtest.Load(t, "testdata/cases/preset-facts.toml"), simtest.Load(t, "testdata/cases/preset-events.toml"))
	for _, name := range scenarios.BuiltInPresets {
		preset, err := scenarios.LoadPreset(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, usual := range defaultsLeft(t, preset) {
			t.Run(name+"/"+usual.Key, func(t *testing.T) {
				t.Parallel()
				i := slices.IndexFunc(cases, func(sc *scenarios.Scenario) bool { return sc.Design.Preset == name && failsWith(t, sc, usual) })
				switch reason, idle := idleKeys[name][usual.Key]; {
				case i < 0 && !idle:
					t.Errorf("no scenario fails with %s back at %s", usual.Key, usual.Value)
				case i >= 0 && idle:
					t.Errorf("%s fails with %s back at %s, so it is untrue that %s", cases[i].Name, usual.Key, usual.Value, reason)
				}
			})
		}
	}
}

// defaultsLeft gives the default of each key that the preset moves away from it.
func defaultsLeft(t *testing.T, preset *scenarios.Preset) (defaults []scenarios.Setting) {
	t.Helper()
	for _, key := range scenarios.Keys() {
		if slices.ContainsFunc(preset.Settings, func(s scenarios.Setting) bool { return s.Key == key.Name && s.Value != key.Default }) {
			defaults = append(defaults, scenarios.Setting{Key: key.Name, Value: key.Default})
		}
	}
	if len(defaults) == 0 {
		t.Fatalf("%s is the default design", preset.Ref)
	}
	return defaults
}

// failsWith says that the setting, in place of the preset's own, breaks what the scenario expects.
func failsWith(t *testing.T, sc *scenarios.Scenario, setting scenarios.Setting) bool {
	t.Helper()
	if slices.ContainsFunc(sc.Changed(), func(s scenarios.Setting) bool { return s.Key == setting.Key }) {
		return false
	}
	changed, err := sc.With(setting)
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(changed, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// A fault that no longer strikes says nothing about the framework.
	return len(r.Failures()) > len(r.Unstruck)
}
