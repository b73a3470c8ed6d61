package fault

import (
	"math/rand/v2"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// dealer draws one run's faults.
type dealer struct {
	*rand.Rand
	Terms
	plan *plan.Plan
	// works are those that faults can be aimed at, and waits the durations that a late message might have to outlast.
	works []*plan.Work
	waits []scenarios.Duration
}

// Terms are what a search tells the dealer of its random runs.
type Terms struct {
	Allowed func(scenarios.FaultKind) bool
	// Limits are the spans after which the model's SQL behaves otherwise.
	Limits []scenarios.Duration
	// Longest is the most that anything is late or down.
	Longest scenarios.Duration
}

// Deal gives the faults of a plan's i-th random run. Each run leaves out about half of the kinds, so that no kind always masks another.
func Deal(p *plan.Plan, i int, terms Terms) (faults []scenarios.Fault) {
	d := newDealer(p, rand.New(rand.NewPCG(uint64(p.Scenario.Seed), uint64(i))))
	d.Terms = terms
	for _, kind := range scenarios.FaultKinds {
		// A timeout is only a late reply.
		if kind == scenarios.Timeout || !terms.Allowed(kind) || d.IntN(2) != 0 {
			continue
		}
		for _, f := range d.faults(kind) {
			f.Kind, f.Pos = kind, p.Scenario.Pos
			faults = append(faults, f)
		}
	}
	return faults
}

func newDealer(p *plan.Plan, r *rand.Rand) *dealer {
	d := &dealer{Rand: r, plan: p}
	design := p.Design
	d.waits = []scenarios.Duration{design.Latency + design.Poll, design.Backoff, design.Redeliver, design.Deadline, design.Reconcile, d.lastStart()}
	if p.Precommits {
		d.waits = append(d.waits, design.Patience)
	}
	for _, saga := range p.Definitions {
		for i := 0; saga.InPlay && i < len(saga.Works); i++ {
			work := saga.Works[i]
			if a := work.Action; ReachesWork(scenarios.Error, work) && (work.Phase == scenarios.Do || work.SQL != nil) {
				d.works, d.waits = append(d.works, work), append(d.waits, a.Timeout, a.Node.DedupTTL)
			}
			d.waits = append(d.waits, work.Action.AwaitFor)
			if h := work.Action.Handler; h != nil {
				d.waits = append(d.waits, h.Delay)
			}
		}
	}
	for _, job := range p.Jobs {
		d.waits = append(d.waits, job.Job.Every)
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

// span is up to three times one of the waits, or else about one of the limits.
func (d *dealer) span() scenarios.Duration {
	upTo := func(most scenarios.Duration) scenarios.Duration {
		return scenarios.Duration(1+d.Int64N(most.Milliseconds()+1)) * scenarios.Millisecond
	}
	if len(d.Limits) == 0 || d.IntN(2) == 0 {
		return min(upTo(3*pick(d, d.waits...)), d.Longest)
	}
	limit := min(pick(d, d.Limits...), scenarios.MaxDuration/2)
	return min(max(0, limit-scenarios.Second)+upTo(pick(d, 2*scenarios.Second, limit/16, limit)), d.Longest)
}

// affordable is how long all sagas can go on retrying before a run is mostly that.
func (d *dealer) affordable() scenarios.Duration {
	const retries = 4000
	period := min(d.plan.Design.BackoffMax, scenarios.Hour)
	return max(scenarios.Minute, period*retries/scenarios.Duration(d.plan.Sagas)/scenarios.Second*scenarios.Second)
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
		if !ReachesWork(kind, work) {
			return nil
		}
		anywhere.At.Name, anywhere.Chance = work.Action.Name, pick(d, 0.1, 0.5)
		return []scenarios.Fault{anywhere}
	case scenarios.Crash:
		anywhere.Point, anywhere.For = pick(d, CrashPoints...), d.downtime()
		anywhere.Times = min(times, max(1, int(d.affordable()/anywhere.For)))
		start.Point, start.For, start.Times = anywhere.Point, anywhere.For, anywhere.Times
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
	for _, n := range d.plan.Nodes {
		if CanGoDown(d.plan, n.ID) && n.ID != d.plan.Broker {
			nodes = append(nodes, n.Name)
		}
	}
	from := d.plan.StartsAt(d.Int32N(int32(d.plan.Sagas))) + scenarios.Duration(d.IntN(500))*scenarios.Millisecond
	f := scenarios.Fault{From: from, For: d.span()}
	if kind == scenarios.Outage {
		f.Node = pick(d, append(nodes, scenarios.BrokerNode)...)
		// While the coordinator is down, as much time passes and nobody retries.
		if f.For > d.affordable() && d.plan.Coordinated() {
			f.Node = d.plan.Nodes[d.plan.Coordinator].Name
		}
		return []scenarios.Fault{f}
	}
	f.For = min(f.For, d.affordable())
	f.Between, f.Both = [2]string{pick(d, nodes...), pick(d, nodes...)}, d.IntN(2) == 0
	if f.Between[0] == f.Between[1] {
		return nil
	}
	return []scenarios.Fault{f}
}
