package search

import (
	"cmp"
	"context"
	"runtime"
	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"slices"
)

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
