package search

import (
	"cmp"
	"context"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
)

// triedSets is how many sets of changes are each tried, before what a run shows of one set is presumed of others.
const triedSets = 256

// refuter rules sets of changes out by the counterexamples of other sets, as a replay costs far less than a search.
type refuter struct {
	// runs has the one that was last of use first.
	runs  []*scenarios.Scenario
	tried int
	rules []rule
}

// rule presumes findings of every set that agrees with a tried one in the changes that matter.
type rule struct {
	set, matter changeSet
	found       harms
}

func (c *chooser) remember(r *sim.Result) {
	if r.Search == nil {
		return
	}
	for _, example := range r.Search.Counterexamples {
		run := example.Scenario
		same := func(o *scenarios.Scenario) bool { return len(run.Moves) > 0 && slices.Equal(o.Moves, run.Moves) }
		if c.counts(example.Finding.Key) && !slices.ContainsFunc(c.runs, same) {
			c.runs = slices.Insert(c.runs, 0, run)
		}
	}
}

// refute replays known runs under a set's plan until the set is beaten, and adds their findings to those found.
func (c *chooser) refute(ctx context.Context, set changeSet, p *plan.Plan, found harms) harms {
	c.tried++
	for i := 0; i < len(c.runs) && !c.beaten(set, found); i++ {
		run, known := c.runs[i], len(found)
		if found = found.with(c.replay(ctx, run, p)...); len(found) == known {
			continue
		}
		c.runs = slices.Insert(slices.Delete(c.runs, i, i+1), 0, run)
		if c.tried > cmp.Or(c.options.triedSets, triedSets) {
			c.generalise(ctx, run, set, harms{found[known]})
		}
	}
	return found
}

// replay plays a run under another design. Moves that this leaves impossible are passed over, so it has no more faults than before.
func (c *chooser) replay(ctx context.Context, run *scenarios.Scenario, p *plan.Plan) harms {
	sc := *run
	sc.Design = p.Scenario.Design
	r, err := playVariant(p, &sc, sim.Options{NoDigest: true, Interrupt: interrupt(ctx)})
	if err != nil || r.Incomplete != "" {
		return nil
	}
	return c.harmsOf(r)
}

// generalise makes a rule of a run's findings. A change does not matter if they stay when it is flipped: alone, and with all others that do not.
func (c *chooser) generalise(ctx context.Context, run *scenarios.Scenario, set changeSet, found harms) {
	stay := func(flipped changeSet) bool {
		_, p, err := c.compile(set ^ flipped)
		if err != nil {
			return false
		}
		defer p.Close()
		shown := c.replay(ctx, run, p)
		return len(shown) == len(shown.with(found...))
	}
	var free changeSet
	for i := range c.changes {
		if stay(1 << i) {
			free |= 1 << i
		}
	}
	// Some may cure it together.
	if alone := free; !stay(alone) {
		free = 0
		for i := range c.changes {
			if one := alone & (1 << i); one != 0 && stay(free|one) {
				free |= one
			}
		}
	}
	c.rules, c.Presumed = append(c.rules, rule{set, ^free, found}), true
}

// presumed gives the findings that the rules expect of a set.
func (c *chooser) presumed(set changeSet) (found harms) {
	for _, r := range c.rules {
		if (set^r.set)&r.matter == 0 {
			found = found.with(r.found...)
		}
	}
	return found
}
