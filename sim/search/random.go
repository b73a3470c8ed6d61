package search

import (
	"cmp"
	"context"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// fewSagas is the most sagas in a run for which remembering transactions pays.
const fewSagas = 8

// sample plays random runs. Run i depends on nothing but the scenario and i, so shards together find what one search finds.
func (s *survey) sample(ctx context.Context) error {
	shards, shard := max(1, s.options.Shards), max(1, s.options.Shard)
	s.Random, s.Sharded = true, shards > 1
	limits, err := sim.TimeLimits(s.plan)
	if err != nil {
		return err
	}
	terms := fault.Terms{Allowed: s.plan.Allows, Limits: limits, Longest: s.plan.Design.MaxDelay}
	workers := make([]*sim.Explorer, s.options.Workers)
	remembers := s.plan.Sagas <= fewSagas && s.plan.Vary(s.plan.Scenario) != nil
	for i := 0; remembers && i < len(workers); i++ {
		w, err := sim.NewExplorer(s.plan, s.reductions.Abstraction)
		if err != nil {
			return err
		}
		workers[i] = w
		defer w.Close()
		defer func() { s.commit(w.Committed()) }()
	}
	total := (s.plan.Scenario.Explore.Runs - shard + shards) / shards
	batch := max(s.options.Workers, batchSize/s.plan.Sagas/4)
	for s.Runs < total && s.goesOn(ctx, Progress{OfRuns: total}) {
		samples := make([]sampled, min(batch, total-s.Runs))
		spread(s.options.Workers, len(samples), func(worker, i int) {
			samples[i] = s.playRun(shard-1+(s.Runs+i)*shards, terms, workers[worker])
		})
		for i := range samples {
			if err := s.take(&samples[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// playRun plays the i-th run, on a worker if there is one. A run that its own faults have swamped is dealt again, with shorter ones and then none.
func (s *survey) playRun(i int, terms fault.Terms, w *sim.Explorer) (r sampled) {
	none := terms
	none.Allowed = func(scenarios.FaultKind) bool { return false }
	short := terms
	short.Longest = min(terms.Longest, scenarios.Second)
	for _, terms := range []fault.Terms{terms, short, none} {
		r = sampled{scenario: s.deal(i, terms)}
		if w != nil {
			r.quick(w, s)
		} else {
			r.full(s)
		}
		if r.incomplete == "" || s.interrupt() != nil {
			break
		}
	}
	return r
}

// sampled is what came of one random run.
type sampled struct {
	scenario   *scenarios.Scenario
	keys       []trace.Key
	outcomes   outcomeSet
	committed  []*plan.Work
	incomplete string
	err        error
}

func (r *sampled) quick(w *sim.Explorer, s *survey) {
	w.Sample(s.plan.Vary(r.scenario), s.interrupt)
	r.outcomes.addAll(w)
	r.keys, r.incomplete = w.TakeFindings()
	r.err = w.Err()
}

func (r *sampled) full(s *survey) {
	result, err := playVariant(s.plan, r.scenario, sim.Options{Interrupt: s.interrupt})
	if err != nil {
		r.err = err
		return
	}
	for _, f := range result.Findings {
		r.keys = append(r.keys, f.Key)
	}
	for i := range result.Plan.Sagas {
		r.outcomes.add(result.Plan.Group(int32(i)).Definition, result.Outcome(i))
	}
	r.incomplete, r.committed = result.Incomplete, result.Committed
}

func (s *survey) take(r *sampled) error {
	s.Runs++
	s.incomplete = cmp.Or(s.incomplete, r.incomplete)
	for _, key := range r.keys {
		if sc := r.scenario; !s.knows(key) {
			s.add(lead{key, len(sc.Faults) - len(s.plan.Scenario.Faults), 0, func() (sim.Counterexample, error) { return s.shrink(sc, key) }})
		}
	}
	for _, o := range r.outcomes {
		s.reach(o.definition, o.outcome)
	}
	s.commit(r.committed)
	return r.err
}

// deal makes the i-th run.
func (s *survey) deal(i int, terms fault.Terms) *scenarios.Scenario {
	sc := *s.plan.Scenario
	sc.Seed += int64(i)
	sc.Explore, sc.Moves, sc.Expect.SQL, sc.Expect.Outcomes = nil, nil, nil, nil
	sc.Faults = slices.Concat(sc.Faults, fault.Deal(s.plan, i, terms))
	return &sc
}
