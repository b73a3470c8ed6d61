// Package sim is the world: a clock, a network, nodes and faults, the moves possible in it, and the timed run that picks the earliest.
package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// World is one run of a scenario. It is plain data but for its Engine, so that a search can clone and hash it.
type World struct {
	*Engine
	now scenarios.Duration
	// seq numbers items in the order in which they were made.
	seq    uint64
	agenda agenda
	// states names each service's data.
	states  []*store.State
	nodes   []*node
	runs    []run
	faults  []faultState
	checker check.Checker
	// degraded counts, for each kind of saga, the parked works that keep new ones out.
	degraded []int32
	// rows has, in a search, the hash of each saga's rows and then of all the others.
	rows rowHashes

	// ticks counts the moves of its timed run.
	ticks int
	// live counts the sagas that are under way, and unlaunched those still to come.
	live, unlaunched int
	// lastBusy is when something other than a retry last happened, and nextBusy when something next will, if that is known.
	lastBusy, nextBusy scenarios.Duration
	// free says that messages take no time and arrive in whatever order the moves say.
	free bool
	over bool
	// owner marks the sagas and nodes that no other world shares.
	owner uint64
}

// Options says what a run records besides its verdict.
type Options struct {
	// Trace keeps the events.
	Trace bool
	// Strikes keeps the hits of the faults that have a chance.
	Strikes bool
	// Audit keeps sim.commits, even if no expectation asks for it.
	Audit bool
	// TimeInvariants times how long each invariant is false, which costs a query after every commit.
	TimeInvariants bool
	// Until stops the run after that moment, unless it is zero.
	Until scenarios.Duration
	// Interrupt is asked now and then, unless it is nil. An error stops the run, which is then incomplete.
	Interrupt func() error
}

// New makes a world at the start of its scenario. Close it when done.
func New(p *plan.Plan, options Options) (*World, error) {
	script, err := parseScript(p.Scenario.Moves)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(p, options, false)
	if err != nil {
		return nil, err
	}
	if e.script = script; len(script) > 0 {
		spelt := p.Scenario.Speller()
		for i := range script {
			script[i].target = spelt(script[i].target)
		}
	}
	return e.newWorld(len(script) > 0 && !script[0].timed), nil
}

func (e *Engine) newWorld(free bool) *World {
	p := e.plan
	// The first timers must not inherit from the last move of an earlier world.
	e.move = move{}
	w := &World{
		Engine: e, free: free, unlaunched: p.Sagas, runs: make([]run, p.Sagas), faults: make([]faultState, len(p.Scenario.Faults)),
		degraded: make([]int32, len(p.Definitions)), checker: check.New(e.rules, e.findings),
	}
	for _, db := range e.dbs {
		w.states = append(w.states, db.Root())
	}
	for range p.Nodes {
		w.nodes = append(w.nodes, &node{})
	}
	w.scheduleFaults()
	w.scheduleStarts()
	w.endStep()
	return w
}

// Close frees the world's databases.
func (w *World) Close() {
	w.checker.Close()
	w.Engine.Close()
}

// Over says that the run has ended, and has been judged.
func (w *World) Over() bool { return w.over }

// emit records an event at this moment.
func (w *World) emit(e trace.Event) check.Moment {
	if w.quiet {
		return check.Moment{}
	}
	e.At, e.Move = w.now, w.steps
	w.digest = trace.Digest(w.digest, &e)
	if w.options.Trace {
		w.events = append(w.events, e)
	}
	w.emitted++
	return w.moment()
}

// moment is that of the last event.
func (w *World) moment() check.Moment { return check.Moment{At: w.now, Event: max(0, w.emitted-1)} }

// later is the moment d from now.
func (w *World) later(d scenarios.Duration) scenarios.Duration {
	if d >= scenarios.Forever-w.now {
		return scenarios.Forever
	}
	return w.now + d
}

// nextMultiple is the first multiple of d that is strictly later than now.
func (w *World) nextMultiple(d scenarios.Duration) scenarios.Duration {
	if d == scenarios.Forever {
		return d
	}
	return w.later(d - w.now%d)
}
