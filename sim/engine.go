package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Engine is what runs worlds on one goroutine: the databases, the record of the run, and the workings of the move in hand.
// Nothing in it can change a world's future.
type Engine struct {
	plan    *plan.Plan
	design  *scenarios.Design
	rules   *check.Rules
	options Options
	horizon scenarios.Duration
	// quiet says that a search is at work, which wants no events and no sentences.
	quiet bool
	// faultsOf lists the scenario's faults by the moment at which they strike.
	faultsOf [strikePoints][]int

	dbs []*store.DB
	// snapshots has, for an event store, the database from which its log goes on.
	snapshots []*store.DB
	pure      *store.DB
	mirror    *store.Mirror
	budget    store.Budget
	*searchMemory

	findings *check.Findings
	// announced counts the findings that have had their event.
	announced int
	events    []trace.Event
	digest    store.Hash
	// emitted counts events, steps the moves that had any, and beat those of them at this instant.
	emitted, steps, beat int
	// stepBegan is how many events came before the move in hand, and beatAt when the last step was.
	stepBegan int
	beatAt    scenarios.Duration
	history   history
	watch     watch
	script    []scriptLine
	// passedOver are the lines of the script that were not possible.
	passedOver []scenarios.Move
	err        error

	move
	out         *protocol.Output
	coordinator protocol.Coordinator
}

// move is the workings of the move in hand.
type move struct {
	// routine and spins are handed down to the items that it makes.
	routine bool
	spins   uint8
	// choices are the faults that were chosen for it, until they strike. offer collects those that could have.
	choices Faults
	offer   Offer
	// idle lists the sagas that may have nothing left to happen.
	idle []int32
	// changed says that data or an outcome has changed.
	changed bool
}

func newEngine(p *plan.Plan, options Options, quiet bool) (*Engine, error) {
	e := &Engine{
		plan: p, design: p.Design, rules: check.NewRules(p, !quiet), options: options, quiet: quiet, out: protocol.NewOutput(p),
		horizon: p.Scenario.Horizon, findings: check.NewFindings(p, quiet), snapshots: make([]*store.DB, p.Services),
	}
	for _, period := range []scenarios.Duration{p.Design.Reconcile, p.Design.Poll} {
		if period != scenarios.Forever {
			e.horizon = max(e.horizon, 2*period)
		}
	}
	e.options.Audit = options.Audit || slices.ContainsFunc(p.Expected, func(q *store.Query) bool {
		return slices.Contains(q.Tables, p.Sim.Table("commits"))
	})
	e.watch = watch{since: make([]scenarios.Duration, len(p.Invariants)), broken: make([]bool, len(p.Invariants))}
	e.watch.total = slices.Clone(e.watch.since)
	e.sortFaults()
	for _, s := range p.Definitions {
		e.history.committed = append(e.history.committed, make([]*plan.Work, len(s.Works)))
	}
	for _, n := range p.Nodes[:p.Services] {
		db, err := n.Schema.Open()
		if err != nil {
			e.Close()
			return nil, err
		}
		db.Charge(&e.budget)
		e.dbs = append(e.dbs, db)
	}
	return e, nil
}

// Close frees the engine's databases.
func (e *Engine) Close() {
	for _, db := range slices.Concat(e.dbs, e.snapshots, []*store.DB{e.pure}) {
		if db != nil {
			db.Close()
		}
	}
	if e.mirror != nil {
		e.mirror.Close()
	}
}

// Err is the mistake that stopped the run, if one did: SQL that fails only when it is run.
func (e *Engine) Err() error { return e.err }

// Plan is the compiled scenario.
func (e *Engine) Plan() *plan.Plan { return e.plan }

// Trace is the events so far, if they are kept.
func (e *Engine) Trace() *trace.Trace { return &trace.Trace{Plan: e.plan, Events: e.events} }

// Committed lists the works whose SQL has committed in any world of this engine.
func (e *Engine) Committed() []*plan.Work {
	return slices.DeleteFunc(slices.Concat(e.history.committed...), func(w *plan.Work) bool { return w == nil })
}

func (e *Engine) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *Engine) output() *protocol.Output {
	e.out.Reset()
	return e.out
}
