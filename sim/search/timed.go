package search

import (
	"cmp"
	"slices"

	"sagasim/sim"
	"sagasim/sim/script"
	"sagasim/sim/trace"
)

// addTimed makes the timed run the lead of each of its findings that the search has missed, or has needed more faults for.
// Its messages take time, so it can meet a timeout that the search of every run meets only with a fault.
func (s *survey) addTimed(r *sim.Result) {
	faults := script.Faults(s.plan.Scenario.Moves...)
	for _, f := range r.Findings {
		s.prefer(lead{f.Key, faults, 0, func() (sim.Counterexample, error) { return s.proveTimed(f.Key, faults) }})
	}
	if !s.Random {
		slices.SortStableFunc(s.leads, func(a, b lead) int { return cmp.Compare(a.faults, b.faults) })
	}
}

func (s *survey) proveTimed(key trace.Key, faults int) (sim.Counterexample, error) {
	own := s.plan.Scenario
	if s.Random && len(own.Moves) == 0 {
		example, err := s.shrink(own, key)
		example.Faults = 0 // What shrinking has pinned are hits of the scenario's own faults.
		return example, err
	}
	sc := s.blank(key)
	sc.Moves = own.Moves
	// The scenario's own moves need not all be possible.
	r, err := playVariant(s.plan, sc, s.traced(sc))
	if err != nil {
		return sim.Counterexample{}, err
	}
	return s.example(sc, r, key, faults)
}
