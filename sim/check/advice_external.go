package check

import (
	"slices"
	"strings"

	"sagasim/scenarios"
)

func externalServices(sc *scenarios.Scenario) (names []string) {
	for _, s := range sc.Model.Services {
		if s.External {
			names = append(names, s.Name)
		}
	}
	return names
}

// Ours leaves out the overrides for external services, and the changes that do nothing without them.
func Ours(sc *scenarios.Scenario, changes []scenarios.Change) (ours []scenarios.Change) {
	for _, c := range changes {
		c.Settings = slices.DeleteFunc(slices.Clone(c.Settings), func(s scenarios.Setting) bool {
			return slices.ContainsFunc(externalServices(sc), func(service string) bool { return s.Key == scenarios.ServiceKey(service, scenarios.PlainKey(s.Key)) })
		})
		if alters(sc, c.Settings) {
			ours = append(ours, c)
		}
	}
	return ours
}

// Keeping lists the overrides that keep the external services as they are, when some settings are applied.
func Keeping(sc *scenarios.Scenario, settings []scenarios.Setting) (kept []scenarios.Setting) {
	for _, s := range settings {
		if !slices.ContainsFunc(scenarios.Keys(), func(k scenarios.Key) bool { return k.PerService && k.Name == s.Key }) {
			continue
		}
		for _, service := range externalServices(sc) {
			key := scenarios.ServiceKey(service, s.Key)
			// An override that is set already stays by itself.
			if from, _ := sc.Place(key); from.Key == s.Key && from.Value != s.Value {
				kept = append(kept, scenarios.Setting{Key: key, Value: from.Value})
			}
		}
	}
	return kept
}

// Lacking lists the external services that some settings would change.
func Lacking(sc *scenarios.Scenario, settings []scenarios.Setting) []string {
	changed, err := sc.With(settings...)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(externalServices(sc), func(name string) bool { return changed.Design.Service(name) == sc.Design.Service(name) })
}

// OnOurSide is the advice for a finding that only a change to these external services would prevent.
func OnOurSide(services ...string) string {
	subject := services[0] + " is external, so it stays as it is."
	if len(services) > 1 {
		subject = strings.Join(services, " and ") + " are external, so they stay as they are."
	}
	return subject + " On your own side, try a job that reconciles the two, or a handler that `undoes` what should not stand."
}
