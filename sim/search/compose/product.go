// Package compose searches several sagas without interleaving all their moves.
//
// A saga's messages, timers and faults between two commits are its own affair. So each saga is an automaton of its own, and only
// what it does to the data and the checks is interleaved with the others. Every real run is among those of this product.
// Some of the product's are not real: in them a saga stalls for free while another's timers fire. So what the product does not show
// cannot happen, and what it shows is only a sighting, until a real run has confirmed it.
package compose

import (
	"cmp"
	"errors"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/pool"
	"sagasim/sim/search/reduce"
	"sagasim/store"
)

// Watcher follows a search.
type Watcher interface {
	// Knows says that a fact needs no more sightings.
	Knows(Fact) bool
	Sighted(*Sighting)
	// GoesOn is told of further states now and then, and says whether the search may continue.
	GoesOn(states int) bool
}

// Product searches the sagas of one plan. It serves one goroutine.
type Product struct {
	// Runs counts the ways in which the last search has seen every saga end.
	Runs int

	plan   *plan.Plan
	worker *reduce.Worker
	solo   *sim.Solo
	namer  *plan.Namer
	// outages says that the search places them.
	outages bool
	// betweenTurns says that an outage of the broker can do more if it begins between a saga's turns than if it begins with one.
	betweenTurns bool
	// reduces says that steps which commute are tried in one order.
	reduces bool

	budget   int
	watcher  Watcher
	automata []*automaton
	visits   visits
	// next has the common parts of the next layer, by their hashes. Loaded is the one that the last replay has left in the engine.
	next   map[store.Hash]*common
	loaded *common
	// ended marks the ways to end that have shown nothing new, and sightings counts those that the watcher has been told of.
	ended     map[store.Hash]bool
	sightings int
	// mark numbers the closures. untold counts the states of which the watcher has not been told.
	mark   uint32
	untold int
	halted bool
	// failure is why the product does not have every real run, if it turns out not to.
	failure error
	commons pool.Of[sim.Common]
	worlds  pool.Of[sim.Own]
	// asked is what stillAsked gave at the start of the search.
	asked []bool
}

// state is the common parts of a world, with the set of each saga.
type state struct {
	common *common
	// visit is its record, once it is known to be new.
	visit *visit
	sets  []*set
	bill  bill
	trail *trail
	// twins has a bit for each saga that an earlier one can stand for.
	twins uint64
	// layer counts the steps by which it was first reached.
	layer int32
}

// New makes a product. The reductions must be sound for the plan. Close it when done.
func New(p *plan.Plan, sound reduce.Set) (*Product, error) {
	w, solo, err := reduce.NewAlone(p, sound)
	if err != nil {
		return nil, err
	}
	return &Product{
		plan: p, worker: w, solo: solo, namer: p.NewNamer(false),
		reduces:      sound.PartialOrder,
		betweenTurns: mattersBetweenTurns(p),
		outages:      reduce.PlacesOutages(p),
	}, nil
}

// mattersBetweenTurns says that it matters whether the broker goes down before a turn's messages leave, or after:
// they are lost, their delays have yet to begin, or the outage must end sooner.
func mattersBetweenTurns(p *plan.Plan) bool {
	delayed := func(a *plan.Action) bool { return a.Handler != nil && a.Handler.Delay > 0 }
	return p.DualWrites() || slices.ContainsFunc(p.Actions(), delayed) || p.Design.MaxDelay != scenarios.Forever
}

// Close frees the product's databases.
func (p *Product) Close() { p.worker.Close() }

// Search tries every run with up to so many faults, breadth first.
// An error may come from a run that is not real, so it says only that the product is of no further use.
func (p *Product) Search(budget int, watcher Watcher) error {
	p.budget, p.watcher, p.halted, p.Runs = budget, watcher, false, 0
	p.asked, p.visits = p.stillAsked(), visits{map[store.Hash]int32{}, map[store.Hash]*visit{}}
	p.next, p.ended = map[store.Hash]*common{}, map[store.Hash]bool{}
	layer := []state{p.root()}
	for len(layer) > 0 && !p.halted {
		var next []state
		clear(p.next)
		for i := 0; i < len(layer) && !p.halted; i++ {
			if !layer[i].visit.replaced {
				next = p.expand(next, &layer[i])
			}
			p.release(layer[i].common)
			layer[i] = state{}
		}
		layer = next
	}
	p.tell()
	p.automata, p.visits, p.next, p.ended = nil, visits{}, nil, nil
	return p.err()
}

func (p *Product) err() error {
	if _, incomplete := p.worker.TakeFindings(); incomplete != "" {
		return errors.New(incomplete)
	}
	return cmp.Or(p.failure, p.worker.Err())
}

// count notes one more state, of a saga or of the product.
func (p *Product) count() {
	const tellEvery = 1 << 10
	if p.untold++; p.untold == tellEvery {
		p.tell()
	}
}

func (p *Product) tell() {
	goesOn := p.watcher.GoesOn(p.untold)
	p.halted, p.untold = p.halted || !goesOn || p.failure != nil || p.worker.Err() != nil, 0
}

func (p *Product) root() state {
	p.worker.Begin()
	root := state{common: p.commonNow()}
	root.common.world, root.common.users = p.saveCommon(), 1
	keys, _ := p.worker.TakeFindings()
	for saga := range int32(p.plan.Sagas) {
		a := newAutomaton(p, saga)
		p.automata = append(p.automata, a)
		root.sets = append(root.sets, a.closure(root.common.world, []member{{node: a.start}}, nil, bill{}))
	}
	p.sight(&root, sim.Deed{Findings: keys})
	p.visit(&root)
	return root
}

func (p *Product) saveCommon() *sim.Common {
	common := p.commons.Get()
	p.worker.SaveCommon(common)
	return common
}

// expand appends the new states that one leads to.
func (p *Product) expand(next []state, from *state) []state {
	steps := p.steps(from)
	if wider := p.widen(from, steps); wider != nil {
		return p.expand(next, wider)
	}
	steps = slices.DeleteFunc(steps, step.silent)
	first, onward := p.ample(from, steps), false
	for _, ample := range [...]bool{true, false} {
		for _, s := range steps {
			if (s.saga == first) != ample {
				continue
			}
			to, fresh := p.take(from, s)
			if fresh {
				next = append(next, to)
			}
			onward = onward || to.layer > from.layer
		}
		// A saga that only goes round in a circle must not keep the others waiting.
		if ample && onward {
			return next
		}
	}
	p.endAll(from)
	return next
}

func (p *Product) affords(b bill) bool {
	faults, _ := b.cheapest()
	return faults <= p.budget
}

// step is a transition of one saga.
type step struct {
	saga int32
	*transition
}

// steps lists those that can be taken from a state, with the faults that are left.
func (p *Product) steps(from *state) (steps []step) {
	for i, s := range from.sets {
		saga := int32(i)
		if from.twins&(1<<saga) != 0 || len(s.asks) == 0 {
			continue
		}
		if p.solo.Early(from.common.world, saga) {
			continue
		}
		others := from.bill.minus(s.bill)
		for _, k := range s.asks {
			if !p.affords(others.plus(k.bill)) {
				continue
			}
			for _, t := range p.automata[saga].transitions(from.common.world, k, p.answer(from.common, saga, k)) {
				if p.affords(others.plus(t.bill)) {
					steps = append(steps, step{saga, t})
				}
			}
		}
	}
	return steps
}

// take makes a step, and says whether the state that it leads to is new.
func (p *Product) take(from *state, s step) (to state, fresh bool) {
	p.loaded = nil
	r := p.resultOf(from.common, s)
	to = p.after(from, s, func() *sim.Common { return p.worldOf(r.to, from.common, s) })
	to.common = r.to
	if fresh = p.visit(&to); !fresh && r.shows == nil {
		return to, false
	}
	to.trail = &trail{before: from.trail, step: s}
	if fresh {
		to.common.users++
		p.sight(&to, sim.Deed{Findings: p.deadlock(p.worldOf(r.to, from.common, s), &to)})
	}
	if r.shows != nil {
		p.sight(&to, *r.shows)
	}
	return to, fresh
}

// after is the state that a step leads to, as yet with no common parts. World gives those, if a set must be made.
func (p *Product) after(from *state, s step, world func() *sim.Common) state {
	own := from.sets[s.saga]
	others := from.bill.minus(own.bill)
	if i := slices.IndexFunc(s.to, func(known sequel) bool { return known.beside.atMost(others) }); i >= 0 {
		return from.with(s.saga, s.to[i].set)
	}
	var to *set
	if a := p.automata[s.saga]; s.silent() {
		to = a.closure(world(), own.members(), s.transition, others)
	} else {
		to = a.closure(world(), s.targets, nil, others)
	}
	s.to = append(s.to, sequel{to, others})
	if others == (bill{}) {
		s.targets = nil
	}
	return from.with(s.saga, to)
}

// with is the state with another set for one saga, and as yet no common parts.
func (s *state) with(saga int32, to *set) state {
	sets := slices.Clone(s.sets)
	sets[saga] = to
	return state{sets: sets, layer: s.layer + 1, bill: s.bill.minus(s.sets[saga].bill).plus(to.bill)}
}
