// Package search finds the failures that nobody scripted: by trying every run or random ones, and then the design that cures them.
package search

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/script"
	"sagasim/sim/trace"
)

const (
	// DefaultMaxStates stops a search at the same point on every machine.
	DefaultMaxStates = 20_000_000
	// MaxSagas is the most sagas in an exhaustive search. Its states grow exponentially with them, so far fewer are practical.
	MaxSagas = 32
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
	reductions *reductions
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
		if lead.key.Harmless && s.knows(trace.Key{Kind: lead.key.Kind, Step: lead.key.Step}) {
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

// survey is what a search of either kind collects.
type survey struct {
	plan       *plan.Plan
	options    Options
	reductions reductions
	sim.Search
	leads      []lead
	incomplete string
	// stopped says that it has found enough.
	stopped bool
	ran     map[*plan.SQL]bool
	// interrupt says why the search must stop, if it must.
	interrupt func() error
}

// lead is a finding, and the way to make a counterexample of the run that had it.
type lead struct {
	key trace.Key
	// faults is how many the search gave that run.
	faults int
	prove  func() (sim.Counterexample, error)
}

func cover(ctx context.Context, p *plan.Plan, options Options) (*survey, error) {
	options.MaxStates, options.Workers = cmp.Or(options.MaxStates, DefaultMaxStates), cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	s := &survey{plan: p, options: options, ran: map[*plan.SQL]bool{}, interrupt: interrupt(ctx)}
	s.reductions = cmp.Or(options.reductions, &allReductions).soundFor(p)
	s.Reached = map[string][]scenarios.Outcome{}
	if p.Scenario.Explore.Runs > 0 {
		return s, s.sample(ctx)
	}
	if err := s.exhaust(ctx); err != nil {
		return nil, err
	}
	return s, s.exhaustDraws(ctx)
}

func (s *survey) knows(key trace.Key) bool {
	return slices.ContainsFunc(s.leads, func(l lead) bool { return l.key == key })
}

func (s *survey) add(l lead) {
	s.leads = append(s.leads, l)
	s.stopped = s.stopped || s.options.enough != nil && s.options.enough(l.key)
}

// prefer adds a lead, unless its finding has one with no more faults.
func (s *survey) prefer(l lead) {
	if i := slices.IndexFunc(s.leads, func(o lead) bool { return o.key == l.key }); i < 0 {
		s.leads = append(s.leads, l)
	} else if l.faults < s.leads[i].faults {
		s.leads[i] = l
	}
}

// outcomeSet has the outcomes that some runs have given to sagas of each definition.
type outcomeSet []reached

type reached struct {
	definition *plan.Definition
	outcome    scenarios.Outcome
}

func (s *outcomeSet) add(def *plan.Definition, outcome scenarios.Outcome) {
	if r := (reached{def, outcome}); !slices.Contains(*s, r) {
		*s = append(*s, r)
	}
}

func (s *survey) reach(def *plan.Definition, outcome scenarios.Outcome) {
	if reached := s.Reached[def.Name]; !slices.Contains(reached, outcome) {
		s.Reached[def.Name] = append(reached, outcome)
		slices.Sort(s.Reached[def.Name])
	}
}

// commit notes works that have run, in this plan or in one compiled from the same model.
func (s *survey) commit(works []*plan.Work) {
	for _, work := range works {
		s.ran[s.plan.Definitions[work.Action.Definition.Index].Works[work.Index].SQL] = true
	}
}

// goesOn reports progress, and says whether the search may continue.
func (s *survey) goesOn(ctx context.Context, p Progress) bool {
	p.States, p.Runs, p.Findings = s.States, s.Runs, len(s.leads)
	if s.options.Progress != nil {
		s.options.Progress(p)
	}
	if ctx.Err() != nil {
		s.incomplete = "the search stopped early: " + context.Cause(ctx).Error()
	}
	return s.incomplete == "" && !s.stopped
}

// committable yields the SQL that the scenario's sagas could commit under its protocol.
func (s *survey) committable(yield func(*plan.SQL) bool) {
	for _, def := range s.plan.Definitions {
		for _, work := range def.Works {
			runs := def.InPlay && work.SQL != nil && (s.plan.Compensates || work.Phase != scenarios.Undo)
			if runs && !yield(work.SQL) {
				return
			}
		}
	}
}

func (s *survey) summary() *sim.Search {
	s.Complete = s.incomplete == ""
	for q := range s.committable {
		if !s.ran[q] {
			s.NeverRan = append(s.NeverRan, q)
		}
	}
	s.MaxDelay = s.plan.Design.MaxDelay
	return &s.Search
}

// workers makes them, and a function that closes them once it has noted what they ran.
func (s *survey) workers() ([]*worker, func(), error) {
	var workers []*worker
	done := func() {
		for _, w := range workers {
			s.commit(w.Committed())
			w.Close()
		}
	}
	for range s.options.Workers {
		w, err := newWorker(s.plan, s.reductions)
		if err != nil {
			done()
			return nil, nil, err
		}
		workers = append(workers, w)
	}
	return workers, done, nil
}

func (s *survey) allows(kind scenarios.FaultKind) bool { return allows(s.plan, kind) }

func allows(p *plan.Plan, kind scenarios.FaultKind) bool {
	explore := p.Scenario.Explore
	return explore == nil || len(explore.Kinds) == 0 || slices.Contains(explore.Kinds, kind)
}
