package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sagasim/sim"
	"sagasim/sim/search/compose"
	"sagasim/sim/search/reduce"
)

const (
	// smallStates is how many whole worlds are tried before the product is. A search that needs no more has no use for it.
	// Timers that come loose make the product larger, and so more are tried where there are any.
	smallStates, smallStatesWithTimers = 300, 6000
	// coverageStates is the most that are spent to settle whether an outcome is reached or some SQL runs, on which no verdict rests.
	coverageStates = 50_000
)

// round is a search of all runs with up to budget faults. The rounds go from 0 faults up, so that a finding is first met with its fewest.
type round struct {
	*survey
	budget int
	// composes says that the sagas may be searched one by one, and product is nil until they are.
	composes bool
	product  *compose.Product
	// spent counts the states that visited does not have: those of the product, of its witnesses, and of a round that was given up for it.
	spent int
	// visited and expanders are those of the search of whole worlds.
	visited   *visited
	expanders []*expander
	// faulted has the states that a run's first faults have led to, by their intricacy. They wait until the runs without are done.
	faulted [][]state
	// inTurn says that the states in which sagas overlap wait too, in overlapping.
	inTurn      bool
	overlapping []state
}

// exhaust tries every run.
func (s *survey) exhaust(ctx context.Context) error {
	r := &round{survey: s, composes: s.reductions.Composition, visited: newVisited()}
	defer r.close()
	s.Faults = s.plan.Scenario.Explore.Faults
	for ; r.budget <= s.Faults && s.incomplete == "" && !s.stopped; r.budget++ {
		if err := r.run(ctx); err != nil {
			return err
		}
		if s.incomplete == "" && !s.stopped {
			s.Covered = r.budget
		}
	}
	r.count()
	return nil
}

func (r *round) close() {
	if r.product != nil {
		r.product.Close()
	}
	for _, w := range r.expanders {
		w.Close()
	}
}

// run searches whole worlds while they are few, and then only for what the product leaves in doubt.
func (r *round) run(ctx context.Context) error {
	if r.product == nil {
		large, small := false, smallStates
		if reduce.HasLooseTimers(r.plan) {
			small = smallStatesWithTimers
		}
		err := r.interleave(ctx, false, func() bool {
			large = r.composes && (r.options.alwaysComposes || r.visited.count > small)
			return large
		})
		if err != nil || !large {
			return err
		}
		r.spent, r.visited = r.spent+r.visited.count, newVisited()
		if r.product, err = compose.New(r.plan, r.reductions); err != nil {
			return err
		}
	}
	doubted, bounded, err := r.compose(ctx)
	switch {
	case err != nil || r.incomplete != "" || r.stopped:
		return err
	case !bounded:
		r.product.Close()
		r.product, r.composes = nil, false
		return r.run(ctx)
	}
	return r.settle(ctx, doubted)
}

// settle confirms the facts that are in doubt, or rules them out.
func (r *round) settle(ctx context.Context, doubted []compose.Fact) error {
	limit, cutShort := r.visited.count+coverageStates, false
	// A finding that one saga can have alone is then soon met, however many others there are.
	err := r.interleave(ctx, slices.ContainsFunc(doubted, isFinding), func() bool {
		doubted = slices.DeleteFunc(doubted, r.Knows)
		enough := len(doubted) == 0 || r.budget < r.Faults || r.visited.count > limit
		cutShort = enough && !slices.ContainsFunc(doubted, isFinding)
		return cutShort
	})
	// SQL that is still in doubt must not be said never to run.
	for _, fact := range doubted {
		if fact.SQL != nil && cutShort && r.budget == r.Faults {
			r.ran[fact.SQL] = true
		}
	}
	return err
}

func (r *round) count() { r.States = r.spent + r.visited.count }

// goesOn reports progress, and says whether the round may continue.
func (r *round) goesOn(ctx context.Context) bool {
	r.count()
	if r.States > r.options.MaxStates && r.incomplete == "" {
		r.incomplete = fmt.Sprintf("the search stopped at its limit of %d states", r.options.MaxStates)
	}
	return r.survey.goesOn(ctx, Progress{Faults: r.budget})
}

// learn takes what some real runs have shown. They were made under these reductions.
func (r *round) learn(h *harvest, reductions reduce.Set) {
	for _, seen := range h.findings {
		if budget := r.budget; r.improves(seen) {
			prove := func() (sim.Counterexample, error) { return r.prove(seen, budget, reductions) }
			r.add(lead{seen.key, seen.faults, seen.path.intricacy(), prove})
		}
	}
	for _, o := range h.outcomes {
		r.reach(o.definition, o.outcome)
	}
	r.incomplete = cmp.Or(r.incomplete, h.incomplete)
}

// improves says that a sighting is of a new finding, or has as few faults as its lead and ones that are easier to explain.
func (r *round) improves(seen sighting) bool {
	known := r.leadOf(seen.key)
	return known == nil || seen.faults == known.faults && known.intricacy > known.faults && seen.path.intricacy() < known.intricacy
}
