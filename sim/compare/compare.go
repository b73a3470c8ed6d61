// Package compare plays one scenario under several designs, and measures what each costs.
package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
)

// Design is what one column lays over the scenario's own design. The empty one changes nothing.
type Design []scenarios.Setting

// Comparison is one scenario under several designs.
type Comparison struct {
	Scenario *scenarios.Scenario
	// Sagas is how many each run starts.
	Sagas int
	// Watched says that the invariants were timed under every design, which is given up where it is too slow.
	Watched bool
	// Keys are those that some design sets, and Columns the designs in the order given.
	Keys    []string
	Columns []*Column
}

// Run plays the scenario's timed run under each design, on every core. Its seed deals each the same inputs and faults.
// The error is the context's, or else that of the first design that has a mistake.
func Run(ctx context.Context, sc *scenarios.Scenario, designs ...Design) (*Comparison, error) {
	return RunKeeping(ctx, sc, nil, designs...)
}

// RunKeeping is Run with settings that stand beside each design, and so win over a preset in it.
func RunKeeping(ctx context.Context, sc *scenarios.Scenario, kept []scenarios.Setting, designs ...Design) (*Comparison, error) {
	c := &Comparison{Scenario: sc, Columns: make([]*Column, len(designs))}
	for _, start := range sc.Starts {
		c.Sagas += start.Count
	}
	if c.Sagas*len(designs) > scenarios.MaxSagas {
		cause := fmt.Sprintf("%d sagas under each of %d designs are past the limit of %d in one comparison", c.Sagas, len(designs), scenarios.MaxSagas)
		return nil, scenarios.Mistakes{{Pos: sc.Pos, Cause: cause}}
	}
	varied := make([]*scenarios.Scenario, len(designs))
	errs := make([]error, len(designs))
	for i, design := range designs {
		varied[i], errs[i] = sc.With(slices.Concat(kept, design)...)
		if errs[i] != nil {
			return nil, errs[i]
		}
		for _, s := range design {
			if !slices.Contains(c.Keys, s.Key) {
				c.Keys = append(c.Keys, s.Key)
			}
		}
	}
	iter.ForEachIdx(varied, func(i int, sc **scenarios.Scenario) { c.Columns[i], errs[i] = c.measure(ctx, *sc) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	c.Watched = !slices.ContainsFunc(c.Columns, func(column *Column) bool { return len(column.Result.Broken) < len(column.Invariants) })
	for _, column := range c.Columns {
		for i := 0; c.Watched && i < len(column.Invariants); i++ {
			column.Invariants[i].FalseFor = column.Result.Broken[i]
		}
	}
	return c, nil
}

// Incomplete says that some design's checks stopped short.
func (c *Comparison) Incomplete() bool {
	return slices.ContainsFunc(c.Columns, func(column *Column) bool { return column.Result.Incomplete != "" })
}

// ProtocolMoot says that the protocol is varied and cannot matter, as no saga in play has a step for it to drive.
func (c *Comparison) ProtocolMoot() bool {
	hasSteps := func(g plan.Group) bool { return len(g.Definition.Steps) > 0 }
	return slices.Contains(c.Keys, ProtocolKey) && !slices.ContainsFunc(c.Columns[0].Result.Plan.Groups, hasSteps)
}

// play is sim.Run for as long as the context lasts.
func play(ctx context.Context, sc *scenarios.Scenario, options sim.Options) (*sim.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p, err := sim.Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	w, err := sim.New(p, options)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	for w.Step() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return w.Run()
}
