package edit

import (
	"slices"
	"strings"

	"sagasim/scenarios"
)

// FaultsAdded counts the user's own faults in a scenario. A held message and a killed node are one each.
func FaultsAdded(sc *scenarios.Scenario) (n int) {
	for _, f := range sc.Faults {
		if mine(f.Pos) {
			n++
		}
	}
	for _, move := range sc.Moves {
		if mine(move.Pos) && (strings.HasSuffix(move.Line, holdVerb) || strings.HasSuffix(move.Line, ": kill")) {
			n++
		}
	}
	return n
}

// Rebase makes the same changes to a fresh scenario as turned old into edited, and counts those that no longer apply.
func Rebase(edited, old, fresh *scenarios.Scenario) (sc *scenarios.Scenario, dropped int) {
	switch old {
	case edited:
		return fresh, 0
	case fresh:
		return edited, 0
	}
	try := func(next *scenarios.Scenario, err error) bool {
		if err == nil {
			sc = next
		} else {
			dropped++
		}
		return err == nil
	}
	copied := *fresh
	sc = &copied
	for _, s := range Changes(old, edited) {
		try(sc.With(s))
	}
	if edited.Seed != old.Seed {
		sc.Seed = edited.Seed
	}
	for _, s := range edited.Starts {
		if mine(s.Pos) && !slices.ContainsFunc(fresh.Starts, func(o scenarios.Start) bool { return o.Pos == s.Pos }) && try(sc.WithStart(s.Saga, s.At, declared(sc.Model, s)...)) {
			sc.Starts[len(sc.Starts)-1].Pos = s.Pos
		}
	}
	sc, unsent := rebaseSignals(edited, sc)
	sc.Faults = carry(edited.Faults, old.Faults, fresh.Faults, func(f scenarios.Fault) bool { return mine(f.Pos) })
	sc.Moves = carry(edited.Moves, old.Moves, fresh.Moves, func(m scenarios.Move) bool { return mine(m.Pos) })
	return sc, dropped + unsent
}

// Changes lists the settings that, one after another, turn the design of old into that of edited. Another preset comes first.
func Changes(old, edited *scenarios.Scenario) (changes []scenarios.Setting) {
	if edited.Design.Preset != old.Design.Preset {
		changes = append(changes, scenarios.Setting{Key: scenarios.PresetKey, Value: edited.Design.Preset})
		// Whoever applies the changes learns that the preset can no longer be read.
		if under, err := old.With(changes...); err == nil {
			old = under
		}
	}
	for _, s := range slices.Concat(old.Changed(), edited.Changed()) {
		s.Value = edited.Design.Get(s.Key)
		if s.Value != old.Design.Get(s.Key) && !slices.Contains(changes, s) {
			changes = append(changes, s)
		}
	}
	return changes
}

// declared is those of a start's inputs that its saga still has.
func declared(model *scenarios.Model, s scenarios.Start) []scenarios.Input {
	i := slices.Index(model.SagaNames(), s.Saga)
	return slices.DeleteFunc(slices.Clone(s.Input), func(in scenarios.Input) bool {
		return i < 0 || !slices.ContainsFunc(model.Sagas[i].Input, func(own scenarios.Input) bool { return own.Name == in.Name })
	})
}

// carry puts the user's entries after the fresh ones. A list that is not the file's, such as a counterexample's, stays whole.
func carry[T comparable](edited, old, fresh []T, own func(T) bool) []T {
	if !slices.Equal(slices.DeleteFunc(slices.Clone(edited), own), old) {
		return edited
	}
	return slices.Concat(fresh, slices.DeleteFunc(slices.Clone(edited), func(entry T) bool { return !own(entry) }))
}
