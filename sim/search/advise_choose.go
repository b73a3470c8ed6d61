package search

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	checks "sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// changeSet has a bit for each change that is made.
type changeSet uint32

func (s changeSet) size() int { return bits.OnesCount32(uint32(s)) }

// setsOf yields each set of size changes out of n, which must be 1 or more.
func setsOf(size, n int) iter.Seq[changeSet] {
	return func(yield func(changeSet) bool) {
		// Gosper's hack gives the next number with as many bits.
		for s := changeSet(1)<<size - 1; s < 1<<n && yield(s); {
			carried := s + s&-s
			s = carried | (s^carried)>>(2+bits.TrailingZeros32(uint32(s)))
		}
	}
}

// harms are the findings that count against a design. A harmless one that is forbidden is the same as its harmful twin.
type harms []trace.Key

func (h harms) with(keys ...trace.Key) harms {
	for _, key := range keys {
		if key.Harmless = false; !slices.Contains(h, key) {
			h = append(h, key)
		}
	}
	return h
}

// chooser finds the sets of changes that leave the fewest findings, and of those the smallest. A change may bring findings
// as well as cure them, so that no set is judged by its subsets.
type chooser struct {
	*Advice
	scenario *scenarios.Scenario
	changes  []scenarios.Change
	options  Options
	// left is what the best sets so far leave, and size how many changes each has.
	left harms
	size int
	refuter
}

func newChooser(a *Advice, sc *scenarios.Scenario, changes []scenarios.Change, options Options) *chooser {
	c := &chooser{Advice: a, scenario: sc, changes: changes, options: options}
	c.left = c.harmsOf(a.Broken)
	c.remember(a.Broken)
	return c
}

func (c *chooser) everything() changeSet { return 1<<len(c.changes) - 1 }

func (c *chooser) choose(ctx context.Context) error {
	if len(c.changes) == 0 {
		return nil
	}
	// A cure is proved by its own search, however far the search of the broken design got.
	c.Incomplete = ""
	// All changes together mostly leave little, and so rule out most other sets early.
	if err := c.try(ctx, c.everything()); err != nil || c.Incomplete != "" {
		return err
	}
	for size := 1; size < len(c.changes) && (len(c.left) > 0 || size <= c.size); size++ {
		for set := range setsOf(size, len(c.changes)) {
			if ctx.Err() != nil {
				c.Incomplete = "the search stopped early: " + context.Cause(ctx).Error()
				return nil
			}
			if err := c.try(ctx, set); err != nil {
				return err
			}
		}
	}
	if len(c.Cures) == 0 {
		c.Incomplete = cmp.Or(c.Incomplete, c.Broken.Incomplete)
	}
	return nil
}

// beaten says that a set which has these findings, and maybe more, is not among the best. Cures must all leave the same.
func (c *chooser) beaten(set changeSet, found harms) bool {
	if len(found) != len(c.left) {
		return len(found) > len(c.left)
	}
	return set.size() > c.size || set.size() == c.size && slices.ContainsFunc(found, func(key trace.Key) bool { return !slices.Contains(c.left, key) })
}

// try searches a set, unless a known run rules it out.
func (c *chooser) try(ctx context.Context, set changeSet) error {
	found := c.presumed(set)
	if c.beaten(set, found) {
		return nil
	}
	cure, p, err := c.compile(set)
	if err != nil {
		return err
	}
	defer p.Close()
	if found = c.refute(ctx, set, p, found); c.beaten(set, found) {
		return nil
	}
	r, err := sim.Play(p, sim.Options{Interrupt: interrupt(ctx)})
	if err != nil {
		return err
	}
	if found = found.with(c.harmsOf(r)...); c.beaten(set, found) {
		return nil
	}
	options := c.options
	options.enough = func(key trace.Key) bool {
		if c.counts(key) {
			found = found.with(key)
		}
		return c.beaten(set, found)
	}
	if err := explore(ctx, r, options); err != nil {
		return err
	}
	c.remember(r)
	switch {
	case c.beaten(set, found):
	case r.Incomplete != "":
		c.Incomplete = r.Incomplete
	default:
		c.take(set, cure, r)
	}
	return nil
}

func (c *chooser) take(set changeSet, cure Cure, r *sim.Result) {
	if left := c.harmsOf(r); len(left) < len(c.left) || set.size() < c.size {
		c.left, c.size, c.Cures, c.Incurable = left, set.size(), nil, r.Unexpected()
	}
	cure.Proof = *r.Search
	c.Cures = append(c.Cures, cure)
}

// compile gives a set as a cure without its proof, and its plan.
func (c *chooser) compile(set changeSet) (cure Cure, p *plan.Plan, err error) {
	for i, change := range c.changes {
		if set&(1<<i) != 0 {
			cure.Changes = append(cure.Changes, change)
		}
	}
	cure.Changes = checks.Together(cure.Changes)
	settings := checks.SettingsOf(cure.Changes)
	kept := checks.Keeping(c.scenario, settings)
	cure.Settings, cure.Kept = slices.Concat(settings, kept), len(kept)
	if cure.Scenario, err = c.scenario.With(cure.Settings...); err == nil {
		p, err = sim.Compile(cure.Scenario)
	}
	return cure, p, err
}

func (c *chooser) counts(key trace.Key) bool {
	return !sim.Tolerates(c.scenario.Expect, cmp.Or(find(c.Broken, key), &trace.Finding{Key: key}))
}

func (c *chooser) harmsOf(r *sim.Result) (found harms) {
	for _, f := range r.Findings {
		if c.counts(f.Key) {
			found = found.with(f.Key)
		}
	}
	return found
}
