package sim

import (
	"sync/atomic"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// searchMemory is what an engine keeps from one world of a search to the next.
type searchMemory struct {
	reductions Reductions
	// violated remembers the invariants' answers.
	violated map[store.Hash][][]store.Value
	// harmless marks the nodes whose prompt crash loses nothing but the message in hand.
	harmless []bool
	namer    *plan.Namer
	// classes has the hash of each saga's kind and input, and parts is room for the hash of each one's share of a world.
	classes, parts []store.Hash
	// pinned says that the sagas' inputs name each other.
	pinned    bool
	lastOwner uint64
}

// engines keeps the owner marks of different engines apart.
var engines atomic.Uint64

// NewSearchEngine makes an engine whose worlds can be cloned. It uses those of the reductions that are sound for the plan.
func NewSearchEngine(p *plan.Plan, wanted Reductions) (*Engine, error) {
	e, err := newEngine(p, Options{}, true)
	if err != nil {
		return nil, err
	}
	e.searchMemory = &searchMemory{violated: map[store.Hash][][]store.Value{}, lastOwner: engines.Add(1) << 40}
	for _, db := range e.dbs {
		if db.Branch(); wanted.Remember {
			db.Remember()
		}
	}
	e.reduce(wanted)
	e.namer, e.parts = p.NewNamer(e.reductions.Symmetry), make([]store.Hash, p.Runs)
	for run := range int32(p.Runs) {
		e.namer.Own = run
		e.classes = append(e.classes, e.namer.Input(run))
	}
	e.pinned = e.namer.Tangled
	return e, nil
}

// Root is the world from which a search begins.
func (e *Engine) Root() *World {
	w := e.newWorld(true)
	if e.reductions.RowOrder {
		w.rows.sums = make([]store.Hash, e.plan.Runs+1)
	}
	return w
}

// Sample plays the timed run of a plan that differs from the engine's own in no more than its seed and faults.
func (e *Engine) Sample(p *plan.Plan) *World {
	e.plan, e.faultsOf = p, [strikePoints][]int{}
	e.sortFaults()
	w := e.newWorld(false)
	w.Finish()
	return w
}

// Clone copies a world, which must not change afterwards, to run on this engine. It reuses the memory of into, unless that is nil.
func (e *Engine) Clone(w, into *World) *World {
	if into == nil {
		into = &World{agenda: make(agenda, 0, len(w.agenda)+2)}
	}
	old := *into
	e.lastOwner++
	*into = *w
	into.Engine, into.owner, into.checker = e, e.lastOwner, old.checker
	into.agenda = append(old.agenda[:0], w.agenda...)
	into.states = append(old.states[:0], w.states...)
	into.nodes = append(old.nodes[:0], w.nodes...)
	into.runs = append(old.runs[:0], w.runs...)
	into.faults = append(old.faults[:0], w.faults...)
	into.degraded = append(old.degraded[:0], w.degraded...)
	into.rows.sums = append(old.rows.sums[:0], w.rows.sums...)
	w.checker.CloneInto(&into.checker, e.findings)
	return into
}

// TakeFindings gives what has been found since it was last called, and why a check stopped short, if one did.
func (e *Engine) TakeFindings() (keys []trace.Key, incomplete string) {
	for _, f := range e.findings.List {
		keys = append(keys, f.Key)
	}
	e.findings.List = e.findings.List[:0]
	return keys, e.findings.Incomplete
}

// Outcomes calls back with each saga's kind and outcome.
func (w *World) Outcomes(each func(*plan.Saga, scenarios.Outcome)) {
	for run := range int32(len(w.runs)) {
		each(w.plan.Group(run).Kind, w.Outcome(run))
	}
}
