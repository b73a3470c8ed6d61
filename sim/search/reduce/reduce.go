// Package reduce spares a search work: it says which reductions hold for a plan, and which moves must be tried from a state.
// No reduction changes what a search finds, or with how few faults.
package reduce

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// Set says which reductions are on.
type Set struct {
	// With DeadMessages, the search also delivers at once, and without faults, a dead message on which a fault could do nothing.
	sim.Abstraction
	// PartialOrder tries moves that commute in one order only.
	PartialOrder bool
	// Outages leaves out the outages that do no more than another fault, or than another outage.
	Outages bool
	// Composition searches each saga alone, and interleaves only what the sagas can see of each other.
	Composition bool
}

// All is what a search uses unless a test says otherwise.
var All = Set{
	Abstraction: sim.Abstraction{
		Remember: true, DeadMessages: true, RowOrder: true, Symmetry: true, FrozenClock: true, FarTimers: true, DeadTimers: true,
		WholeTransactions: true, ForgottenRows: plan.AllWorks, Unrefused: plan.AllWorks,
	},
	PartialOrder: true, Outages: true, Composition: true,
}

// The names of the reductions, as docs/search.md has them.
const (
	composition       = "composition"
	partialOrder      = "partial order"
	symmetry          = "symmetry"
	rowOrder          = "row order"
	frozenClock       = "frozen clock"
	forgottenRows     = "forgotten rows"
	noRefusals        = "no refusals"
	farTimers         = "far timers"
	deadTimers        = "dead timers"
	deadMessages      = "dead messages"
	wholeTransactions = "whole transactions"
	outages           = "fewer outages"
)

// SoundFor switches off each reduction that could change what the search of a plan finds.
// It also says what stands in the way of those that would have helped.
func (s Set) SoundFor(p *plan.Plan) (Set, []sim.Obstacle) {
	var obstacles []sim.Obstacle
	weigh := func(name string, on *bool, helps bool, against *plan.Source) {
		if *on && helps && against != nil {
			obstacles = append(obstacles, sim.Obstacle{Reduction: name, Source: *against})
		}
		*on = *on && helps && against == nil
	}
	several, timeShows := p.Sagas > 1, cmp.Or(p.TimeReader, clearedTime(p))
	weigh(frozenClock, &s.FrozenClock, p.Clock, cmp.Or(timeShows, timedJob(p)))
	weigh(farTimers, &s.FarTimers, !p.Clock || s.FrozenClock, cmp.Or(p.FirstJob(), rivalTimer(p)))
	weigh(composition, &s.Composition, several && !p.OneTransaction(), cmp.Or(timeShows, againstComposition(p)))
	s.Composition = s.Composition && (!p.Clock || s.FrozenClock)
	weigh(partialOrder, &s.PartialOrder, !p.OneTransaction(), againstPartialOrder(p))
	// Row order stays on for the other tables.
	if _, ordered := p.OrderedTables(); s.RowOrder && ordered != nil {
		obstacles = append(obstacles, sim.Obstacle{Reduction: rowOrder, Source: *ordered})
	}
	// So do whole transactions, for the other services.
	if s.WholeTransactions = s.WholeTransactions && p.Interleaves(); s.WholeTransactions {
		if against := againstWholeTransactions(p, s.Composition); against != nil {
			obstacles = append(obstacles, sim.Obstacle{Reduction: wholeTransactions, Source: *against})
		}
	}
	weigh(symmetry, &s.Symmetry, several, againstSymmetry(p))
	weigh(deadMessages, &s.DeadMessages, true, againstDeadMessages(p))
	weigh(deadTimers, &s.DeadTimers, p.AnyTimer(isFar) && (!p.Clock || s.FrozenClock && !p.Staggered()), againstDeadTimers(p))
	weigh(outages, &s.Outages, PlacesOutages(p), cmp.Or(setting(p, scenarios.MaxDelayKey, p.Design.MaxDelay != scenarios.Forever), plainCall(p)))
	return s, obstacles
}

// setting points at a design key if it is in the way, and else gives nil.
func setting(p *plan.Plan, key string, inTheWay bool) *plan.Source {
	if !inTheWay {
		return nil
	}
	return p.Setting(key)
}

// againstWholeTransactions finds what keeps some service from them. To a saga that is searched alone, its exposure does not.
func againstWholeTransactions(p *plan.Plan, composes bool) *plan.Source {
	against := cmp.Or(serial.Divisible(p)...)
	for i := 0; !composes && against == nil && i < len(p.Nodes); i++ {
		against = p.Exposure(p.Nodes[i])
	}
	return against
}

// againstDeadMessages: a late message puts off the end of a run.
func againstDeadMessages(p *plan.Plan) *plan.Source {
	return p.FindInvariant(func(inv *plan.Invariant) bool { return inv.Query.Clock() })
}

// againstPartialOrder finds what lets any two moves tell which came first: a queue, or a look at outcomes or at SQLite's counters.
func againstPartialOrder(p *plan.Plan) *plan.Source {
	return cmp.Or(
		setting(p, "ordering", p.Design.Ordering != scenarios.Unordered), p.OutcomeWatcher(), emittingJob(p),
		p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return q.Tx.NamesCounters(q.Schema) }),
	)
}

// againstComposition finds a way for sagas to meet other than through their data, their outcomes, their queues, the clock and the nodes that go down.
func againstComposition(p *plan.Plan) *plan.Source {
	// It takes a node or a link down by the clock that all sagas share.
	scripted := ownFault(p, func(f scenarios.Fault) bool { return f.Window() || f.Kind == scenarios.Crash })
	return cmp.Or(
		p.FirstJob(), dice(p), scripted, thirdTimer(p),
		// When a saga starts then decides what comes first: its sweep, or its other timers.
		setting(p, "reconcile", protocol.Sweeps(p) && (p.LastingTimers() || len(p.Scenario.Faults) > 0)),
	)
}

// ownFault finds one of the scenario's faults, or gives nil.
func ownFault(p *plan.Plan, match func(scenarios.Fault) bool) *plan.Source {
	if i := slices.IndexFunc(p.Scenario.Faults, match); i >= 0 {
		f := &p.Scenario.Faults[i]
		return &plan.Source{Pos: f.Pos, What: "the scenario's own " + string(f.Kind)}
	}
	return nil
}

// plainCall finds a service whose outage is an error for its callers, and no delay.
func plainCall(p *plan.Plan) *plan.Source {
	for _, n := range p.Nodes {
		if n.Called {
			return p.Setting(scenarios.ServiceKey(n.Name, "transport"))
		}
	}
	return nil
}

// timedJob finds a job that stores the time. Whether it has changed anything decides when it next runs.
func timedJob(p *plan.Plan) *plan.Source {
	return findJob(p, func(job *plan.Action) bool { return job.Do.SQL.Clock() })
}

// clearedTime finds SQL that may take another saga's time out of a row. Whether that loses an update goes by whether the times differ.
func clearedTime(p *plan.Plan) *plan.Source {
	if !p.Clock {
		return nil
	}
	ownership, works := serial.NewOwnership(p, p.OrderedBySQL()), p.Works()
	return p.FindSQL(func(q *plan.SQL, n *plan.Node) bool {
		stamps := p.Stamps(n)
		return !q.Pure() && slices.ContainsFunc(q.Tx.Statements, func(st *store.Statement) bool {
			return slices.ContainsFunc(stamps, st.Clears) && (n.Interleaves() || p.Sagas > 1 && !ownership.Keeps(st, works))
		})
	})
}

// emittingJob finds a job that publishes events. How often it may do so again goes by what has made progress since it ran.
func emittingJob(p *plan.Plan) *plan.Source {
	return findJob(p, func(job *plan.Action) bool { return len(job.Job.Emit) > 0 })
}

func findJob(p *plan.Plan, match func(*plan.Action) bool) *plan.Source {
	if i := slices.IndexFunc(p.Jobs, match); i >= 0 {
		return p.Jobs[i].Do.SQL.Source()
	}
	return nil
}

func dice(p *plan.Plan) *plan.Source {
	return p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return q.Tx.Random() })
}
