package search

import (
	"context"
	"slices"

	"sagasim/sim/search/compose"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
)

// sightingsKept is how many sightings of one fact are tried for a witness.
const sightingsKept = 4

// composer is a round that searches the sagas' product, and has each new fact of that confirmed by a real run.
type composer struct {
	*round
	ctx     context.Context
	witness *reduce.Worker
	// facts are those that have been sighted, in order, and doubts what is left to try for each.
	facts  []compose.Fact
	doubts map[compose.Fact]*doubt
	// credit is how many states may yet go on witnesses that fail. It grows with the product, so that they cannot take most of the time.
	credit int
	err    error
}

type doubt struct {
	// tried counts the sightings that have had no witness.
	tried int
	// untried are those in which sagas share a fault, the likeliest first. They wait, as a plainer one may come.
	untried []*compose.Sighting
}

// compose gives the facts that the product shows and no witness has confirmed. Bounded says that no run shows any other new fact.
func (r *round) compose(ctx context.Context) (doubted []compose.Fact, bounded bool, err error) {
	w, err := reduce.NewWorker(r.plan, r.witnessing())
	if err != nil {
		return nil, false, err
	}
	defer w.Close()
	c := &composer{round: r, ctx: ctx, witness: w, doubts: map[compose.Fact]*doubt{}, credit: 2 * witnessStates}
	failure := r.product.Search(r.budget, c)
	// Even if no real run has it, the product is of more use with fewer reductions than not at all. It cannot do without the frozen clock.
	if fewer, obstacle := r.reductions.Retract(failure); obstacle != nil && fewer.FrozenClock == r.reductions.FrozenClock {
		return nil, false, failure
	}
	r.Runs = r.product.Runs
	for _, fact := range c.facts {
		for _, seen := range c.doubts[fact].untried {
			c.try(seen)
		}
	}
	return slices.DeleteFunc(c.facts, r.Knows), failure == nil, c.err
}

// witnessing is the reductions under which a run can follow a sighting, with its sagas and in its order.
func (r *round) witnessing() reduce.Set {
	set := r.reductions
	set.PartialOrder, set.Symmetry = false, false
	return set
}

// Knows says that a real run has shown a fact.
func (s *survey) Knows(fact compose.Fact) bool {
	switch {
	case fact.SQL != nil:
		return s.ran[fact.SQL]
	case fact.Definition != nil:
		return slices.Contains(s.Reached[fact.Definition.Name], fact.Outcome)
	}
	return s.knows(fact.Finding)
}

// Sighted implements compose.Watcher.
func (c *composer) Sighted(seen *compose.Sighting) {
	d := c.doubts[seen.Fact]
	if d == nil {
		d = new(doubt)
		c.facts, c.doubts[seen.Fact] = append(c.facts, seen.Fact), d
	}
	if seen.Faults <= c.budget && d.tried < sightingsKept {
		d.tried++
		c.try(seen)
		return
	}
	place := slices.IndexFunc(d.untried, func(o *compose.Sighting) bool { return o.Faults > seen.Faults })
	if place < 0 {
		place = len(d.untried)
	}
	d.untried = slices.Insert(d.untried, place, seen)
	d.untried = d.untried[:min(len(d.untried), sightingsKept)]
}

func (c *composer) try(seen *compose.Sighting) {
	if c.err != nil || c.stopped || c.Knows(seen.Fact) {
		return
	}
	before := c.spent
	c.err = c.confirm(c.witness, seen, min(witnessStates, max(c.credit, leastWitnessStates)))
	if !c.Knows(seen.Fact) {
		c.credit -= c.spent - before
	}
}

// GoesOn implements compose.Watcher.
func (c *composer) GoesOn(states int) bool {
	c.spent, c.credit = c.spent+states, c.credit+states
	return c.err == nil && c.goesOn(c.ctx)
}

func isFinding(fact compose.Fact) bool { return fact.Finding != trace.Key{} }
