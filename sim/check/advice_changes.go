package check

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
)

// Framework is the preset whose changes are all that advice may offer. It is nil without a preset, and for one that lists none.
func Framework(sc *scenarios.Scenario) *scenarios.Preset {
	if sc.Preset == nil || len(sc.Preset.Changes) == 0 {
		return nil
	}
	return sc.Preset
}

// Changes lists what a team can do about its design: put back each key that it has set, or make a change that its preset allows.
// Only under a Framework do they have a How.
func Changes(sc *scenarios.Scenario) (changes []scenarios.Change) {
	for _, own := range sc.Changed() {
		name := scenarios.PlainKey(own.Key)
		back := scenarios.Setting{Key: own.Key, Value: sc.Preset.Usual(name)}
		if name == scenarios.PresetKey || name == scenarios.MaxDelayKey || back == own {
			continue
		}
		c := scenarios.Change{Settings: []scenarios.Setting{back}}
		if Framework(sc) != nil {
			c.How = fmt.Sprintf("Take back your own setting of %s.", own.Key)
		}
		changes = append(changes, c)
	}
	for _, c := range allowedBy(sc.Preset) {
		if c.Settings = withOverrides(sc, c.Settings); alters(sc, c.Settings) {
			changes = append(changes, c)
		}
	}
	return changes
}

// allowedBy gives a preset's changes. One that lists none lets each of its keys go back to the default.
func allowedBy(preset *scenarios.Preset) (changes []scenarios.Change) {
	if preset == nil {
		return nil
	}
	if len(preset.Changes) > 0 {
		return preset.Changes
	}
	var none *scenarios.Preset
	for _, s := range preset.Settings {
		if usual := none.Usual(s.Key); usual != s.Value && s.Key != scenarios.MaxDelayKey {
			changes = append(changes, scenarios.Change{Settings: []scenarios.Setting{{Key: s.Key, Value: usual}}})
		}
	}
	return changes
}

// withOverrides carries plain settings into the services and steps that have a value of their own, which would else win.
func withOverrides(sc *scenarios.Scenario, plain []scenarios.Setting) []scenarios.Setting {
	settings := slices.Clone(plain)
	for _, s := range plain {
		for _, own := range sc.Settings {
			if own.Key != s.Key && scenarios.PlainKey(own.Key) == s.Key && own.Value != s.Value {
				settings = append(settings, scenarios.Setting{Key: own.Key, Value: s.Value})
			}
		}
	}
	return settings
}

func alters(sc *scenarios.Scenario, settings []scenarios.Setting) bool {
	return slices.ContainsFunc(settings, func(s scenarios.Setting) bool { return sc.Design.Get(s.Key) != s.Value })
}

// Together gives the changes as they stand when all are made: where two set one key, the later wins.
func Together(changes []scenarios.Change) []scenarios.Change {
	made := slices.Clone(changes)
	for i := range made {
		later := SettingsOf(changes[i+1:])
		made[i].Settings = slices.DeleteFunc(slices.Clone(made[i].Settings), func(s scenarios.Setting) bool {
			return slices.ContainsFunc(later, func(o scenarios.Setting) bool { return o.Key == s.Key })
		})
	}
	return made
}

// SettingsOf lists the settings of some changes, in their order.
func SettingsOf(changes []scenarios.Change) (settings []scenarios.Setting) {
	for _, c := range changes {
		settings = append(settings, c.Settings...)
	}
	return settings
}

// Sets says that a change has one of these keys, for all or for one service or step.
func Sets(c scenarios.Change, keys ...string) bool {
	return slices.ContainsFunc(c.Settings, func(s scenarios.Setting) bool { return slices.Contains(keys, scenarios.PlainKey(s.Key)) })
}
