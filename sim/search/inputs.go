package search

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sagasim/scenarios"
)

// MaxDraws is the most combinations of drawn inputs that a search of every run tries.
const MaxDraws = 1000

// exhaustDraws searches again with each of the other values that the scenario's inputs can be drawn.
func (s *survey) exhaustDraws(ctx context.Context) error {
	all := Draws(s.plan.Scenario.Starts)
	if len(all) > MaxDraws && s.incomplete == "" {
		s.incomplete = fmt.Sprintf("its picks and ranges combine in more than the limit of %d ways; fix some inputs, or sample runs with --runs", MaxDraws)
	}
	for _, starts := range all {
		if s.incomplete != "" || s.stopped {
			s.Covered = -1
			break
		}
		sc := *s.plan.Scenario
		sc.Starts = starts
		options := s.options
		options.MaxStates = max(1, options.MaxStates-s.States)
		other, err := cover(ctx, s.plan.WithStarts(&sc), options)
		if err != nil {
			return err
		}
		s.absorb(other)
	}
	return nil
}

// absorb adds what the search of other inputs has found. Of two leads to one finding, it keeps that with fewer faults.
func (s *survey) absorb(o *survey) {
	s.States, s.Runs, s.incomplete, s.stopped = s.States+o.States, s.Runs+o.Runs, o.incomplete, o.stopped
	s.Covered = min(s.Covered, o.Covered)
	maps.Copy(s.ran, o.ran)
	for _, obstacle := range o.Obstacles {
		if !slices.Contains(s.Obstacles, obstacle) {
			s.Obstacles = append(s.Obstacles, obstacle)
		}
	}
	for _, def := range s.plan.Definitions {
		for _, outcome := range o.Reached[def.Name] {
			s.reach(def, outcome)
		}
	}
	for _, l := range o.leads {
		s.prefer(l)
	}
}

// Draws lists a scenario's starts with each combination of values for the inputs that are drawn: every value of a pick, and both ends
// of a range. It gives none if nothing is drawn, and stops a little past MaxDraws.
func Draws(starts []scenarios.Start) [][]scenarios.Start {
	if !slices.ContainsFunc(starts, func(s scenarios.Start) bool { return slices.ContainsFunc(s.Input, scenarios.Input.Drawn) }) {
		return nil
	}
	all := [][]scenarios.Start{nil}
	for _, start := range starts {
		inputs := inputsOf(start.Input)
		for i := range start.Count {
			one := stretch(start, i, i+1)
			all = product(all, inputs, func(input []scenarios.Input) scenarios.Start {
				one.Input = input
				return one
			})
		}
	}
	return all
}

// inputsOf lists the inputs that one saga can be given.
func inputsOf(declared []scenarios.Input) [][]scenarios.Input {
	all := [][]scenarios.Input{nil}
	for _, in := range declared {
		values := []scenarios.Value{in.Value}
		switch {
		case in.Ranged:
			values = slices.Compact([]scenarios.Value{{Int: in.Min}, {Int: in.Max}})
		case len(in.Pick) > 0:
			values = distinct(in.Pick)
		}
		all = product(all, values, func(v scenarios.Value) scenarios.Input {
			return scenarios.Input{Name: in.Name, Value: v, Nested: in.Nested}
		})
	}
	return all
}

func distinct(values []scenarios.Value) (each []scenarios.Value) {
	for _, v := range values {
		if !slices.Contains(each, v) && len(each) <= MaxDraws {
			each = append(each, v)
		}
	}
	return each
}

// product goes on with each list in each of several ways.
func product[Item, Way any](lists [][]Item, ways []Way, item func(Way) Item) (longer [][]Item) {
	for _, list := range lists {
		for _, way := range ways {
			if len(longer) <= MaxDraws {
				longer = append(longer, append(slices.Clip(list), item(way)))
			}
		}
	}
	return longer
}
