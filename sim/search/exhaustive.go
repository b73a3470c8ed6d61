package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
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
	world  *sim.Snapshot
	hash   store.Hash
	path   *path
	faults int
}

// path is the moves that lead to a state, the last first. It leaves out those that settle makes.
type path struct {
	before *path
	entry  int32
	// choices are indexes into fault.Choices, of which the first so many count.
	choices [len(fault.Chosen{})]uint8
	faults  uint8
}

func (p *path) move() sim.Move {
	m := sim.Move{Entry: int(p.entry)}
	for i, choice := range p.choices[:p.faults] {
		m.Faults[i] = fault.Choices[choice]
	}
	return m
}

// harvest is what one chunk has led to.
type harvest struct {
	states     []state
	findings   []sighting
	outcomes   outcomeSet
	runs       int
	incomplete string
	err        error
}

type sighting struct {
	key    trace.Key
	path   *path
	faults int
}

// round is a search of all runs with up to budget faults, breadth first. The rounds go from 0 faults up, so that a finding is first met
// with its fewest faults and then its fewest moves, and only one layer of worlds is ever in memory.
type round struct {
	*survey
	budget  int
	visited *visited
	workers []*expander
}

// expander is a worker of a round.
type expander struct {
	*worker
	entries []int
	// seen has the states that the chunk in hand has already led to, with their fewest faults.
	seen map[store.Hash]int
}

func (s *survey) exhaust(ctx context.Context) error {
	workers, done, err := s.workers()
	if err != nil {
		return err
	}
	defer done()
	r := &round{survey: s, visited: newVisited()}
	for _, w := range workers {
		r.workers = append(r.workers, &expander{worker: w, seen: map[store.Hash]int{}})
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
	first.Begin()
	root := state{hash: first.Hash()}
	root.world = first.snapshot()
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
		r.reach(o.definition, o.outcome)
	}
	r.States, r.Runs, r.incomplete = r.visited.count, r.Runs+h.runs, cmp.Or(r.incomplete, h.incomplete)
	return layer, h.err
}

func (r *round) expand(w *expander, chunk []state, h *harvest) {
	clear(w.seen)
	for _, from := range chunk {
		w.Load(from.world)
		w.entries = w.branches(w.entries[:0], from.faults < r.budget)
		if len(w.entries) == 0 {
			r.finish(w, from, h)
		}
		for _, entry := range w.entries {
			r.branch(w, from, path{before: from.path, entry: int32(entry)}, h)
		}
		w.recycle(from.world)
	}
	h.err = w.Err()
}

// branch tries a move, and then the same with each further fault that could have struck it.
func (r *round) branch(w *expander, from state, step path, h *harvest) {
	offer := r.try(w, from, step, h)
	if from.faults+int(step.faults) >= r.budget {
		return
	}
	for i, c := range fault.Choices {
		follows := step.faults == 0 || fault.Choices[step.choices[step.faults-1]].Precedes(c)
		if follows && offer.Has(c) && r.allows(c.Kind) && (c.Kind != scenarios.Outage || w.outages) {
			more := step
			more.choices[step.faults], more.faults = uint8(i), step.faults+1
			r.branch(w, from, more, h)
		}
	}
}

// try makes one move from a state, and keeps the world that it leads to if that is new.
func (r *round) try(w *expander, from state, step path, h *harvest) fault.Offer {
	w.Load(from.world)
	move, faults := step.move(), from.faults+int(step.faults)
	move.Offers = faults < r.budget
	offer, _ := w.Apply(move)
	w.settle(faults < r.budget, func(m sim.Move) { w.Apply(m) })
	hash := w.Hash()
	fewest, seen := w.seen[hash]
	fresh := (!seen || faults < fewest) && !r.visited.has(hash, faults, r.budget)
	keys, incomplete := w.TakeFindings()
	if !fresh && len(keys) == 0 && incomplete == "" {
		return offer
	}
	kept := new(step)
	r.note(h, keys, incomplete, sighting{path: kept, faults: faults})
	if fresh {
		w.seen[hash] = faults
		h.states = append(h.states, state{w.snapshot(), hash, kept, faults})
	}
	return offer
}

// finish ends a run that has no move left.
func (r *round) finish(w *expander, from state, h *harvest) {
	w.Finish()
	h.runs++
	w.outcomes(h.outcomes.add)
	r.collect(w, h, sighting{path: from.path, faults: from.faults})
}

func (r *round) collect(w *expander, h *harvest, where sighting) {
	keys, incomplete := w.TakeFindings()
	r.note(h, keys, incomplete, where)
}

func (r *round) note(h *harvest, keys []trace.Key, incomplete string, where sighting) {
	h.incomplete = cmp.Or(h.incomplete, incomplete)
	for _, key := range keys {
		if !r.knows(key) {
			where.key = key
			h.findings = append(h.findings, where)
		}
	}
}
