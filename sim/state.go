package sim

import (
	"slices"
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
	// inputs is the hash of what the seed in hand has drawn for the sagas, which sim.sagas shows.
	inputs store.Hash
	// harmless marks the nodes whose prompt crash loses nothing but the message in hand.
	harmless []bool
	namer    *plan.Namer
	// classes has the hash of each saga's kind and input, and parts is room for the hash of each one's share of a world.
	classes, parts []store.Hash
	// pinned says that the sagas' inputs name each other.
	pinned bool
	// random says that some SQL throws dice, which go by how often its work has been asked for.
	random    bool
	lastOwner uint64
	// spareWorlds and spareSagas are memory to use again, since most clones lead nowhere new.
	spareWorlds []*World
	spareSagas  []*saga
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
	e.namer, e.parts = p.NewNamer(e.reductions.Symmetry), make([]store.Hash, p.Sagas)
	for run := range int32(p.Sagas) {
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
		w.rows.sums = make([]store.Hash, e.plan.Sagas+1)
	}
	return w
}

// Sample plays the timed run of a plan that differs from the engine's own in no more than its seed and faults.
func (e *Engine) Sample(p *plan.Plan, interrupt func() error) *World {
	e.plan, e.faultsOf, e.options.Interrupt = p, [strikePoints][]int{}, interrupt
	e.sortFaults()
	// A budget is for one run, or the verdict would depend on how the runs are shared out.
	e.budget, e.inputs = store.Budget{}, store.Hash{}
	namer := p.NewNamer(false)
	for run := range int32(p.Sagas) {
		e.inputs = e.inputs.Then(namer.Input(run))
	}
	w := e.newWorld(false)
	w.Finish()
	return w
}

// Discard takes back a clone that has not itself been cloned, so that the next one can reuse its memory.
func (e *Engine) Discard(w *World) {
	for _, r := range w.runs {
		if r.live != nil && r.live.owner == w.owner {
			e.spareSagas = append(e.spareSagas, r.live)
		}
	}
	e.Recycle(w)
}

// Recycle takes back a world whose clones live on, and may share its sagas.
func (e *Engine) Recycle(w *World) {
	const enough = 1 << 12
	if len(e.spareWorlds) < enough {
		e.spareWorlds = append(e.spareWorlds, w)
	}
}

func reuse[T any](spares *[]*T) *T {
	n := len(*spares)
	if n == 0 {
		return new(T)
	}
	spare := (*spares)[n-1]
	*spares = (*spares)[:n-1]
	return spare
}

func (w *World) copySaga(from *saga) *saga {
	s := reuse(&w.spareSagas)
	effects, calls, works, timers := s.Effects, s.log.Calls, s.works, s.timers
	*s = *from
	s.owner, s.line, s.draws = w.owner, slices.Clone(from.line), slices.Clone(from.draws)
	s.Effects, s.log.Calls = append(effects[:0], from.Effects...), append(calls[:0], from.log.Calls...)
	s.works, s.timers = append(works[:0], from.works...), append(timers[:0], from.timers...)
	return s
}

// Clone copies a world, which must not change afterwards, to run on this engine.
func (e *Engine) Clone(w *World) *World {
	into := reuse(&e.spareWorlds)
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
	if w.rows.sums != nil {
		into.rows.sums = append(old.rows.sums[:0], w.rows.sums...)
	}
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
func (w *World) Outcomes(each func(*plan.Definition, scenarios.Outcome)) {
	for run := range int32(len(w.runs)) {
		each(w.plan.Group(run).Definition, w.Outcome(run))
	}
}
