package search

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// fewSagas is the most sagas in a run for which remembering transactions pays.
const fewSagas = 8

// sample plays random runs. Run i depends on nothing but the scenario and i, so shards together find what one search finds.
func (s *survey) sample(ctx context.Context) error {
	shards, shard := max(1, s.options.Shards), max(1, s.options.Shard)
	s.Random, s.Sharded = true, shards > 1
	var engines []*sim.Engine
	if s.plan.Sagas <= fewSagas && s.plan.Vary(s.plan.Scenario) != nil {
		var done func()
		var err error
		if engines, done, err = s.engines(); err != nil {
			return err
		}
		defer done()
	}
	total := (s.plan.Scenario.Explore.Runs - shard + shards) / shards
	batch := max(s.options.Workers, batchSize/s.plan.Sagas/4)
	for s.Runs < total && s.goesOn(ctx, Progress{OfRuns: total}) {
		samples := make([]sampled, min(batch, total-s.Runs))
		spread(s.options.Workers, len(samples), func(worker, i int) {
			samples[i].scenario = s.deal(shard - 1 + (s.Runs+i)*shards)
			if engines != nil {
				samples[i].quick(engines[worker], s)
			} else {
				samples[i].full(s)
			}
		})
		for i := range samples {
			if err := s.take(&samples[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// sampled is what came of one random run.
type sampled struct {
	scenario   *scenarios.Scenario
	keys       []trace.Key
	outcomes   []reached
	committed  []*plan.Work
	incomplete string
	err        error
}

func (r *sampled) reach(kind *plan.Definition, outcome scenarios.Outcome) {
	if o := (reached{kind, outcome}); !slices.Contains(r.outcomes, o) {
		r.outcomes = append(r.outcomes, o)
	}
}

func (r *sampled) quick(e *sim.Engine, s *survey) {
	e.Sample(s.plan.Vary(r.scenario), s.interrupt).Outcomes(r.reach)
	r.keys, r.incomplete = e.TakeFindings()
	r.err = e.Err()
}

func (r *sampled) full(s *survey) {
	var result *sim.Result
	if result, r.err = s.play(r.scenario, sim.Options{Interrupt: s.interrupt}); r.err != nil {
		return
	}
	for _, f := range result.Findings {
		r.keys = append(r.keys, f.Key)
	}
	for i := range result.Plan.Sagas {
		r.reach(result.Plan.Group(int32(i)).Definition, result.Outcome(i))
	}
	r.incomplete, r.committed = result.Incomplete, result.Committed
}

func (s *survey) take(r *sampled) error {
	s.Runs++
	s.incomplete = cmp.Or(s.incomplete, r.incomplete)
	for _, key := range r.keys {
		if sc := r.scenario; !s.knows(key) {
			s.add(lead{key, len(sc.Faults) - len(s.plan.Scenario.Faults), func() (sim.Counterexample, error) { return s.shrink(sc, key) }})
		}
	}
	for _, o := range r.outcomes {
		s.reach(o.kind, o.outcome)
	}
	s.commit(r.committed)
	return r.err
}

// dealer draws one run's faults.
type dealer struct {
	*rand.Rand
	plan *plan.Plan
	// works are those that faults can be aimed at, and waits the durations that a late message might have to outlast.
	works []*plan.Work
	waits []scenarios.Duration
}

// deal makes the i-th run. Each leaves out about half of the kinds of fault, so that no kind always hides another.
func (s *survey) deal(i int) *scenarios.Scenario {
	sc := *s.plan.Scenario
	sc.Seed += int64(i)
	sc.Explore, sc.Moves, sc.Expect.SQL, sc.Expect.Outcomes, sc.Faults = nil, nil, nil, nil, slices.Clip(sc.Faults)
	d := newDealer(s.plan, rand.New(rand.NewPCG(uint64(s.plan.Scenario.Seed), uint64(i))))
	for _, kind := range scenarios.FaultKinds {
		if kind != scenarios.Timeout && s.allows(kind) && d.IntN(2) == 0 {
			for _, f := range d.faults(kind) {
				f.Kind, f.Pos = kind, sc.Pos
				sc.Faults = append(sc.Faults, f)
			}
		}
	}
	return &sc
}

func newDealer(p *plan.Plan, r *rand.Rand) *dealer {
	d := &dealer{Rand: r, plan: p}
	design := p.Design
	d.waits = []scenarios.Duration{design.Latency + design.Poll, design.Backoff, design.Redeliver, design.Deadline, design.Reconcile, d.lastStart()}
	for _, saga := range p.Definitions {
		for i := 0; saga.InPlay && i < len(saga.Works); i++ {
			work := saga.Works[i]
			if a := work.Action; a != saga.Finish && (work.Phase == scenarios.Do || work.SQL != nil) {
				d.works, d.waits = append(d.works, work), append(d.waits, a.Timeout, a.Node.DedupTTL)
			}
			if h := work.Action.Handler; h != nil {
				d.waits = append(d.waits, h.Delay)
			}
		}
	}
	slices.Sort(d.waits)
	d.waits = slices.DeleteFunc(slices.Compact(d.waits), func(w scenarios.Duration) bool { return w == 0 || w > scenarios.MaxDuration/4 })
	d.waits = append(d.waits, scenarios.Second)
	return d
}

func (d *dealer) lastStart() (last scenarios.Duration) {
	for _, g := range d.plan.Groups {
		last = max(last, d.plan.StartsAt(g.Base+int32(g.Count)-1))
	}
	return last
}

func pick[T any](d *dealer, from ...T) T { return from[d.IntN(len(from))] }

// span is up to three times one of the waits.
func (d *dealer) span() scenarios.Duration {
	return scenarios.Duration(1+d.Int64N(3*pick(d, d.waits...).Milliseconds()+1)) * scenarios.Millisecond
}

// downtime is a span for a fault that strikes many times. Days of retries, over and over, would cost much and show no more than one outage.
func (d *dealer) downtime() scenarios.Duration { return min(d.span(), scenarios.Minute) }

func (d *dealer) faults(kind scenarios.FaultKind) []scenarios.Fault {
	// Every fault ends, or it could keep even a sound design from ever finishing.
	times := 3 * (d.plan.Sagas + 1)
	anywhere := scenarios.Fault{At: scenarios.Role{Name: scenarios.AnyRole}, Times: times, Random: true, Chance: pick(d, 0.02, 0.05, 0.1, 0.2)}
	start := anywhere
	start.At.Name = scenarios.StartRole
	switch kind {
	case scenarios.Outage, scenarios.Partition:
		return d.window(kind)
	case scenarios.Reject:
		work := pick(d, d.works...)
		if h := work.Action.Handler; work.MustSucceed || h != nil && len(h.Refused) == 0 {
			return nil
		}
		anywhere.At.Name, anywhere.Chance = work.Action.Name, pick(d, 0.1, 0.5)
		return []scenarios.Fault{anywhere}
	case scenarios.Crash:
		anywhere.Point, anywhere.For = pick(d, scenarios.BeforeCommit, scenarios.AfterCommit, scenarios.AfterPublish), d.downtime()
		start.Point, start.For = anywhere.Point, anywhere.For
		return []scenarios.Fault{anywhere, start}
	case scenarios.Duplicate:
		anywhere.By, start.By = d.span(), d.span()
		return []scenarios.Fault{anywhere, start}
	case scenarios.Delay:
		anywhere.By, start.By = d.span(), d.span()
		return append(d.burst(kind), anywhere, start)
	}
	return append(d.burst(kind), anywhere)
}

// burst hits every attempt at one work of one saga, which chance alone would hardly ever do.
func (d *dealer) burst(kind scenarios.FaultKind) []scenarios.Fault {
	const most = 20
	work := pick(d, d.works...)
	if work.Retries >= most {
		return nil
	}
	f := scenarios.Fault{
		At:    scenarios.Role{Name: work.Action.Name, Phase: work.Phase, Reply: kind != scenarios.Error && d.IntN(2) == 0},
		Times: work.Retries + 1, Saga: d.plan.ID(d.Int32N(int32(d.plan.Sagas))), Random: true, Chance: 1,
	}
	if kind == scenarios.Delay {
		f.By = d.span()
	}
	return []scenarios.Fault{f}
}

func (d *dealer) window(kind scenarios.FaultKind) []scenarios.Fault {
	var nodes []string
	for _, n := range d.plan.Nodes[:d.plan.Services] {
		nodes = append(nodes, n.Name)
	}
	if d.plan.Coordinated() && d.plan.Design.Orchestrator == scenarios.Standalone {
		nodes = append(nodes, scenarios.OrchestratorNode)
	}
	from := d.plan.StartsAt(d.Int32N(int32(d.plan.Sagas))) + scenarios.Duration(d.IntN(500))*scenarios.Millisecond
	f := scenarios.Fault{From: from, For: d.span()}
	if kind == scenarios.Outage {
		f.Node = pick(d, append(nodes, scenarios.BrokerNode)...)
		return []scenarios.Fault{f}
	}
	if f.Between, f.Both = [2]string{pick(d, nodes...), pick(d, nodes...)}, d.IntN(2) == 0; f.Between[0] == f.Between[1] {
		return nil
	}
	return []scenarios.Fault{f}
}
