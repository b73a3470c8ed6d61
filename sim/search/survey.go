package search

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
)

// survey is what a search of either kind collects.
type survey struct {
	plan       *plan.Plan
	options    Options
	reductions reduce.Set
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
	// faults is how many the search gave that run, and intricacy how much they take to explain.
	faults, intricacy int
	prove             func() (sim.Counterexample, error)
}

func cover(ctx context.Context, p *plan.Plan, options Options) (*survey, error) {
	options.MaxStates, options.Workers = cmp.Or(options.MaxStates, DefaultMaxStates), cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	wanted := *cmp.Or(options.reductions, &reduce.All)
	if p.Scenario.Explore.Runs > 0 {
		// Random runs keep no states, so there is nothing to reduce.
		s := newSurvey(ctx, p, options, reduce.Set{Abstraction: sim.Abstraction{Remember: wanted.Remember}})
		return s, s.sample(ctx)
	}
	// Some reductions can turn out not to hold only as the search goes. It then begins again with less of them.
	var found []sim.Obstacle
	for {
		s := newSurvey(ctx, p, options, wanted)
		s.Obstacles = append(s.Obstacles, found...)
		err := s.exhaust(ctx)
		if fewer, obstacle := wanted.Retract(err); obstacle != nil {
			wanted, found = fewer, append(found, *obstacle)
			continue
		}
		if err != nil {
			return nil, err
		}
		return s, s.exhaustDraws(ctx)
	}
}

func newSurvey(ctx context.Context, p *plan.Plan, options Options, wanted reduce.Set) *survey {
	s := &survey{plan: p, options: options, ran: map[*plan.SQL]bool{}, interrupt: interrupt(ctx)}
	s.reductions, s.Obstacles = wanted.SoundFor(p)
	s.Reached, s.Covered = map[string][]scenarios.Outcome{}, -1
	return s
}

func (s *survey) leadOf(key trace.Key) *lead {
	if i := slices.IndexFunc(s.leads, func(l lead) bool { return l.key == key }); i >= 0 {
		return &s.leads[i]
	}
	return nil
}

func (s *survey) knows(key trace.Key) bool { return s.leadOf(key) != nil }

// add takes a lead, in place of any other to its finding.
func (s *survey) add(l lead) {
	if known := s.leadOf(l.key); known != nil {
		*known = l
	} else {
		s.leads = append(s.leads, l)
	}
	s.stopped = s.stopped || s.options.enough != nil && s.options.enough(l.key)
}

// prefer adds a lead, unless its finding has one with no more faults.
func (s *survey) prefer(l lead) {
	if known := s.leadOf(l.key); known == nil || l.faults < known.faults {
		s.add(l)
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

// addAll adds those of a run that is over.
func (s *outcomeSet) addAll(x *sim.Explorer) {
	for saga := range int32(x.Plan().Sagas) {
		s.add(x.Plan().Group(saga).Definition, x.Outcome(saga))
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
		s.ran[s.plan.AllDefinitions()[work.Action.Definition.Index].Works[work.Index].SQL] = true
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
	for _, work := range s.plan.Works() {
		// The first row of a `for_each` stands for all.
		runs := work.SQL != nil && work.Action.Row == 0 && (s.plan.Compensates || work.Phase != scenarios.Undo)
		if runs && !yield(work.SQL) {
			return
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
