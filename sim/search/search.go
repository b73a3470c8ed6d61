// Package search finds the failures that nobody scripted: by trying every run or random ones, and then the design that cures them.
package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/script"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
)

const (
	// DefaultMaxStates stops a search at the same point on every machine.
	DefaultMaxStates = 20_000_000
	// MaxSagas is the most sagas in an exhaustive search. Its states grow exponentially with them, so far fewer are practical.
	MaxSagas = sim.MaxExploredSagas
	// MaxSampledSagas is the most sagas in each run of a random search.
	MaxSampledSagas = 200_000
)

// Options bounds a search. What to search is in the scenario's Explore; limits on time and memory come through the context.
type Options struct {
	// MaxStates is DefaultMaxStates if it is zero, and Workers the number of cores.
	MaxStates, Workers int
	// Shard, from 1, is which of Shards shares of the random runs to take. Zero Shards takes them all.
	Shard, Shards int
	// Progress is called now and then, from the goroutine that called the search.
	Progress func(Progress)

	// reductions is all of them if it is nil.
	reductions *reduce.Set
	// alwaysComposes has even a small search use the product, for the tests of that.
	alwaysComposes bool
	// triedSets takes the place of the constant, for the tests of that.
	triedSets int
	// enough stops the search at a finding.
	enough func(trace.Key) bool
}

// Progress is how far a search has got.
type Progress struct {
	// Faults is how many an exhaustive search is placing now, and OfRuns how many runs a random one will make.
	Faults, OfRuns         int
	States, Runs, Findings int
}

// Check plays a scenario's timed run and then, if it has Explore, searches. The error is scenarios.Mistakes, unless the machine fails.
// A search that the context stops gives what it has found, with the context's cause as the reason why it is incomplete.
func Check(ctx context.Context, sc *scenarios.Scenario, run sim.Options, options Options) (*sim.Result, error) {
	if cause := tooLarge(sc); cause != "" {
		return nil, scenarios.Mistakes{{Pos: sc.Pos, Cause: cause}}
	}
	p, err := sim.Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	run.Interrupt, run.Advise = interrupt(ctx), true
	r, err := sim.Play(p, run)
	if err != nil {
		return nil, err
	}
	if outdated(r) {
		searched := *sc
		searched.Explore = &scenarios.Explore{Faults: min(script.Faults(sc.Moves...), scenarios.MaxSearchFaults)}
		r.Plan = p.WithStarts(&searched)
	}
	return r, explore(ctx, r, options)
}

// outdated says that a scenario is a saved counterexample which the model no longer lets happen. That proves nothing, so a search must judge.
func outdated(r *sim.Result) bool {
	sc := r.Plan.Scenario
	expects := len(sc.Expect.Findings)+len(sc.Expect.Outcomes)+len(sc.Expect.SQL) > 0
	return len(r.PassedOver) > 0 && sc.Explore == nil && !expects && sc.Sagas() <= MaxSagas && len(r.Unexpected()) == 0
}

// tooLarge says why a scenario has too many sagas for its search, if it has.
func tooLarge(sc *scenarios.Scenario) string {
	switch sagas := sc.Sagas(); {
	case sc.Explore == nil:
	case sc.Explore.Runs == 0 && sagas > MaxSagas:
		return fmt.Sprintf("%d sagas are past the limit of %d for a search of every run; sample runs with --runs instead", sagas, MaxSagas)
	case sagas > MaxSampledSagas:
		return fmt.Sprintf("%d sagas are past the limit of %d for a search of random runs", sagas, MaxSampledSagas)
	}
	return ""
}

func interrupt(ctx context.Context) func() error { return func() error { return context.Cause(ctx) } }

// explore adds a search to the result of a timed run whose plan is still open, if its scenario asks for one.
func explore(ctx context.Context, r *sim.Result, options Options) error {
	p := r.Plan
	if p.Scenario.Explore == nil || r.Stopped {
		return nil
	}
	s, err := cover(ctx, p, options)
	if err != nil {
		return err
	}
	for i := range p.Sagas {
		s.reach(p.Group(int32(i)).Definition, r.Outcome(i))
	}
	s.commit(r.Committed)
	s.addTimed(r)
	r.Search, r.Incomplete = s.summary(), cmp.Or(r.Incomplete, s.incomplete)
	defer r.DropHarmlessTwins()
	for _, lead := range s.leads {
		if lead.key.Harmless && s.knows(lead.key.Harmful()) {
			continue
		}
		example, err := lead.prove()
		if err != nil {
			return err
		}
		r.Search.Counterexamples = append(r.Search.Counterexamples, example)
		if !slices.ContainsFunc(r.Findings, func(f *trace.Finding) bool { return f.Key == lead.key }) {
			// Its events are those of the counterexample, not of the timed run.
			found := *example.Finding
			found.Events = nil
			r.Findings = append(r.Findings, &found)
		}
	}
	return nil
}
