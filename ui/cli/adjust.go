package cli

import (
	"slices"

	"sagasim/scenarios"
)

// adjust applies --set, --fault and --seed. A flag that fits no scenario is a mistake of the whole command.
func (a *app) adjust(entries []entry) error {
	settings, err := a.layer()
	if err != nil {
		return err
	}
	for i := range entries {
		entries[i].err = a.apply(&entries[i], settings)
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.err == nil }) {
		return entries[0].err
	}
	return nil
}

// layer reads the --set flags, which are one layer of design.
func (a *app) layer() (settings []scenarios.Setting, err error) {
	for _, text := range a.sets {
		s, err := scenarios.ParseSetting(text)
		if err != nil {
			return nil, err
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func (a *app) apply(e *entry, settings []scenarios.Setting) error {
	sc, err := e.With(settings...)
	if err != nil {
		return err
	}
	if a.seed != nil {
		sc.Seed = *a.seed
	}
	for _, fault := range a.faults {
		if sc, err = sc.WithFault(fault); err != nil {
			return err
		}
	}
	e.Scenario = sc
	return nil
}
