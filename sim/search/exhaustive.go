package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// A batch of states is shared out in chunks, and merged in order. Neither size depends on the number of cores, and so nor does the result.
const (
	chunkSize = 32
	batchSize = 32 * chunkSize
)

// state is a world to go on from.
type state struct {
	world  *sim.World
	hash   store.Hash
	path   *path
	faults int
}

// path is the moves that lead to a state, the last first. It leaves out those that settle makes.
type path struct {
	before *path
	item   int32
	// choices are indexes into sim.Choices, of which the first so many count.
	choices [len(sim.Faults{})]uint8
	faults  uint8
}

func (p *path) move() sim.Move {
	m := sim.Move{Item: int(p.item)}
	for i, choice := range p.choices[:p.faults] {
		m.Faults[i] = sim.Choices[choice]
	}
	return m
}

// harvest is what one chunk has led to.
type harvest struct {
	states     []state
	findings   []sighting
	outcomes   []reached
	runs       int
	incomplete string
	err        error
}

type sighting struct {
	key    trace.Key
	path   *path
	faults int
}

type reached struct {
	kind    *plan.Definition
	outcome scenarios.Outcome
}

// round is a search of all runs with up to budget faults, breadth first. The rounds go from 0 faults up, so that a finding is first met
// with its fewest faults and then its fewest moves, and only one layer of worlds is ever in memory.
type round struct {
	*survey
	budget  int
	visited *visited
	workers []*worker
}

type worker struct {
	*sim.Engine
	moves, ahead []sim.Move
	// seen has the states that the chunk in hand has already led to.
	seen map[store.Hash]int
}

func (s *survey) exhaust(ctx context.Context) error {
	engines, done, err := s.engines()
	if err != nil {
		return err
	}
	defer done()
	r := &round{survey: s, visited: newVisited()}
	for _, e := range engines {
		r.workers = append(r.workers, &worker{Engine: e, seen: map[store.Hash]int{}})
	}
	s.Faults = s.plan.Scenario.Explore.Faults
	for ; r.budget <= s.Faults && s.incomplete == "" && !s.stopped; r.budget++ {
		if err := r.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *round) run(ctx context.Context) error {
	first := r.workers[0]
	root := state{world: first.Root()}
	root.hash = root.world.Hash()
	var h harvest
	r.collect(first, &h, sighting{})
	h.states = []state{root}
	r.Runs = 0
	layer, err := r.merge(nil, &h)
	for len(layer) > 0 && err == nil {
		var next []state
		for batch := range slices.Chunk(layer, batchSize) {
			if r.States > r.options.MaxStates {
				r.incomplete = fmt.Sprintf("the search stopped at its limit of %d states, while placing %d faults", r.options.MaxStates, r.budget)
			}
			if !r.goesOn(ctx, Progress{Faults: r.budget}) {
				return nil
			}
			chunks := slices.Collect(slices.Chunk(batch, chunkSize))
			harvests := make([]harvest, len(chunks))
			spread(len(r.workers), len(chunks), func(worker, i int) { r.expand(r.workers[worker], chunks[i], &harvests[i]) })
			for i := 0; i < len(harvests) && err == nil; i++ {
				next, err = r.merge(next, &harvests[i])
			}
			clear(batch)
		}
		layer = next
	}
	return err
}

func (r *round) merge(layer []state, h *harvest) ([]state, error) {
	for _, st := range h.states {
		if r.visited.add(st.hash, st.faults, r.budget) {
			layer = append(layer, st)
		}
	}
	for _, seen := range h.findings {
		if budget := r.budget; !r.knows(seen.key) {
			r.add(lead{seen.key, seen.faults, func() (sim.Counterexample, error) { return r.prove(seen, budget) }})
		}
	}
	for _, o := range h.outcomes {
		r.reach(o.kind, o.outcome)
	}
	r.States, r.Runs, r.incomplete = r.visited.count, r.Runs+h.runs, cmp.Or(r.incomplete, h.incomplete)
	return layer, h.err
}

func (r *round) expand(w *worker, chunk []state, h *harvest) {
	clear(w.seen)
	for _, from := range chunk {
		w.moves = from.world.Moves(w.moves[:0])
		if m, sole := from.world.Sole(w.moves); sole {
			w.moves = append(w.moves[:0], m)
		}
		if len(w.moves) == 0 {
			r.finish(w, from, h)
		}
		for _, m := range w.moves {
			r.branch(w, from, path{before: from.path, item: int32(m.Item)}, h)
		}
		w.Recycle(from.world)
	}
	h.err = w.Err()
}

// branch tries a move, and then the same with each further fault that could have struck it.
func (r *round) branch(w *worker, from state, step path, h *harvest) {
	offer := r.try(w, from, step, h)
	for i := 0; from.faults+int(step.faults) < r.budget && i < len(sim.Choices); i++ {
		if c := sim.Choices[i]; offer.Has(c) && r.allows(c.Kind) && (step.faults == 0 || sim.Choices[step.choices[step.faults-1]].Precedes(c)) {
			more := step
			more.choices[step.faults], more.faults = uint8(i), step.faults+1
			r.branch(w, from, more, h)
		}
	}
}

// try makes one move from a state, and keeps the world that it leads to if that is new.
func (r *round) try(w *worker, from state, step path, h *harvest) sim.Offer {
	world := w.Clone(from.world)
	offer, _ := world.Apply(step.move())
	faults := from.faults + int(step.faults)
	w.settle(world, faults < r.budget, func(m sim.Move) { world.Apply(m) })
	hash := world.Hash()
	fewest, seen := w.seen[hash]
	fresh := (!seen || faults < fewest) && !r.visited.has(hash, faults, r.budget)
	if keys, incomplete := w.TakeFindings(); fresh || len(keys) > 0 || incomplete != "" {
		kept := new(step)
		r.note(h, keys, incomplete, sighting{path: kept, faults: faults})
		if fresh {
			w.seen[hash] = faults
			h.states = append(h.states, state{world, hash, kept, faults})
			return offer
		}
	}
	w.Discard(world)
	return offer
}

// settle makes the moves on which the search need not branch, so that the worlds between them are never hashed or kept.
func (w *worker) settle(world *sim.World, faultsLeft bool, apply func(sim.Move)) {
	for w.Err() == nil {
		m, forced := world.Forced()
		if !forced && !faultsLeft {
			w.ahead = world.Moves(w.ahead[:0])
			m, forced = world.Sole(w.ahead)
		}
		if !forced {
			return
		}
		apply(m)
	}
}

func (r *round) finish(w *worker, from state, h *harvest) {
	world := w.Clone(from.world)
	defer w.Discard(world)
	world.Finish()
	h.runs++
	world.Outcomes(func(kind *plan.Definition, outcome scenarios.Outcome) {
		if o := (reached{kind, outcome}); !slices.Contains(h.outcomes, o) {
			h.outcomes = append(h.outcomes, o)
		}
	})
	r.collect(w, h, sighting{path: from.path, faults: from.faults})
}

func (r *round) collect(w *worker, h *harvest, where sighting) {
	keys, incomplete := w.TakeFindings()
	r.note(h, keys, incomplete, where)
}

func (r *round) note(h *harvest, keys []trace.Key, incomplete string, where sighting) {
	h.incomplete = cmp.Or(h.incomplete, incomplete)
	for _, key := range keys {
		if where.key = key; !r.knows(key) {
			h.findings = append(h.findings, where)
		}
	}
}
