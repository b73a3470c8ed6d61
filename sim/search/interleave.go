package search

import (
	"cmp"
	"context"
	"slices"

	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/search/pool"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
	"sagasim/store"
)

// A batch of states is shared out in chunks, and merged in order. Neither size depends on the number of cores, and so nor does the result.
const (
	chunkSize = 16
	batchSize = 16 * chunkSize
)

// state is a world to go on from.
type state struct {
	world  *sim.Snapshot
	hash   store.Hash
	path   *path
	faults int
	// overlaps says that several sagas are under way.
	overlaps bool
}

// path is the moves that lead to a state, the last first. It leaves out those that Settle makes.
type path struct {
	before *path
	reduce.Step
}

func (p *path) last() reduce.Step {
	if p == nil {
		return reduce.Step{}
	}
	return p.Step
}

func (p *path) intricacy() (sum int) {
	for ; p != nil; p = p.before {
		sum += p.Intricacy()
	}
	return sum
}

// harvest is what some moves have led to.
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

// expander is a worker of a round.
type expander struct {
	*reduce.Worker
	branches []reduce.Branch
	// seen has the states that the chunk in hand has already led to, with their fewest faults.
	seen map[store.Hash]int
	// spare has snapshots to use again.
	spare pool.Of[sim.Snapshot]
}

// interleave searches whole worlds until it is settled. With inTurn, the runs in which the sagas come one after another go first.
func (r *round) interleave(ctx context.Context, inTurn bool, settled func() bool) error {
	if settled() {
		return nil
	}
	r.inTurn, r.overlapping = inTurn, nil
	open, err := r.root()
	if err == nil {
		err = r.descend(ctx, open, settled)
	}
	if err != nil {
		return err
	}
	open, r.inTurn, r.overlapping = r.overlapping, false, nil
	return r.descend(ctx, open, settled)
}

// descend goes on from some states, a batch at a time and the newest first. That is breadth first while a layer fits in a batch,
// so that a small search has the shortest runs, and a large one keeps few worlds in memory.
// The runs whose first fault is the simplest come first, and so are those by which a state is known.
func (r *round) descend(ctx context.Context, open []state, settled func() bool) (err error) {
	r.faulted = make([][]state, fault.MostIntricate+1)
	harvests := make([]harvest, batchSize/chunkSize)
	for len(open) > 0 && err == nil && !settled() && r.goesOn(ctx) {
		older := max(0, len(open)-batchSize)
		chunks := slices.Collect(slices.Chunk(open[older:], chunkSize))
		spread(len(r.expanders), len(chunks), func(worker, i int) { r.expand(r.expanders[worker], chunks[i], &harvests[i]) })
		open = slices.Delete(open, older, len(open))
		for i := 0; i < len(chunks) && err == nil; i++ {
			open, err = r.merge(open, &harvests[i])
		}
		for _, w := range r.expanders {
			r.commit(w.Committed())
		}
		for ; len(open) == 0 && len(r.faulted) > 0; r.faulted = r.faulted[1:] {
			open = r.faulted[0]
		}
	}
	return err
}

// root gives the first state.
func (r *round) root() ([]state, error) {
	for len(r.expanders) < r.options.Workers {
		w, err := reduce.NewWorker(r.plan, r.reductions)
		if err != nil {
			return nil, err
		}
		r.expanders = append(r.expanders, &expander{Worker: w, seen: map[store.Hash]int{}})
	}
	first := r.expanders[0]
	first.Begin()
	h := harvest{states: []state{{hash: first.Hash(r.budget == 0), world: first.snapshot()}}}
	r.collect(first.Worker, &h, sighting{})
	r.Runs = 0
	return r.merge(nil, &h)
}

func (r *round) merge(open []state, h *harvest) ([]state, error) {
	for i, st := range h.states {
		switch fresh := r.visited.add(st.hash, st.faults, r.budget); {
		case !fresh:
			r.expanders[i%len(r.expanders)].spare.Put(st.world)
		case r.inTurn && st.overlaps:
			r.overlapping = append(r.overlapping, st)
		case st.faults > 0 && st.faults == st.path.Faults():
			place := min(st.path.Intricacy(), fault.MostIntricate)
			r.faulted[place] = append(r.faulted[place], st)
		default:
			open = append(open, st)
		}
	}
	r.learn(h, r.reductions)
	r.Runs += h.runs
	return open, h.err
}

func (r *round) expand(w *expander, chunk []state, h *harvest) {
	clear(w.seen)
	*h = harvest{states: h.states[:0]}
	for _, from := range chunk {
		w.Load(from.world)
		left, untouched := r.budget-from.faults, true
		load := func() {
			if !untouched {
				w.Load(from.world)
			}
			untouched = false
		}
		branches, over := w.Branches(w.branches[:0], left)
		w.branches = w.Narrow(branches, from.path.last())
		if over {
			r.finish(w.Worker, &from, h)
		}
		for _, b := range w.branches {
			w.Try(b, left, load, func(step reduce.Step) { r.keep(w, &from, step, h) })
		}
		w.spare.Put(from.world)
	}
	h.err = w.Err()
}

// keep takes the world that a step has led to, if that is new.
func (r *round) keep(w *expander, from *state, step reduce.Step, h *harvest) {
	faults := from.faults + step.Faults()
	hash := w.Hash(faults == r.budget)
	fewest, seen := w.seen[hash]
	fresh := (!seen || faults < fewest) && !r.visited.has(hash, faults, r.budget)
	keys, incomplete := w.TakeFindings()
	if !fresh && len(keys) == 0 && incomplete == "" {
		return
	}
	kept := &path{from.path, step}
	r.note(h, keys, incomplete, sighting{path: kept, faults: faults})
	if fresh {
		w.seen[hash] = faults
		h.states = append(h.states, state{w.snapshot(), hash, kept, faults, w.UnderWay() > 1})
	}
}

// finish ends a run that has no move left.
func (r *round) finish(w *reduce.Worker, from *state, h *harvest) {
	w.Finish()
	h.runs++
	h.outcomes.addAll(w.Explorer)
	r.collect(w, h, sighting{path: from.path, faults: from.faults})
}

func (r *round) collect(w *reduce.Worker, h *harvest, where sighting) {
	keys, incomplete := w.TakeFindings()
	r.note(h, keys, incomplete, where)
}

func (r *round) note(h *harvest, keys []trace.Key, incomplete string, where sighting) {
	h.incomplete = cmp.Or(h.incomplete, incomplete)
	for _, key := range keys {
		where.key = key
		if r.improves(where) {
			h.findings = append(h.findings, where)
		}
	}
}

// snapshot saves the world.
func (w *expander) snapshot() *sim.Snapshot {
	s := w.spare.Get()
	w.Save(s)
	return s
}
