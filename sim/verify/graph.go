package verify

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/service"
	"sagasim/store"
)

// graph has the states of a search, and the requests that the service answers between them. It is filled in on demand.
type graph struct {
	*Mapping
	worker *reduce.Worker
	budget int
	states map[stateKey]*state
	sets   map[store.Hash]*set
	// count numbers the states, and mark the closures.
	count, mark uint64
	// goesOn is asked now and then, and failure is why the graph is of no further use.
	goesOn  func(states int) error
	failure error
	// served has the requests of the move in hand.
	served []*delivery
}

type stateKey struct {
	hash   store.Hash
	faults int
}

type state struct {
	// world is nil once the state's moves are known.
	world    *sim.Snapshot
	faults   int
	id, mark uint64
	// silent are the states that it leads to with no request.
	silent []*state
	edges  []edge
}

type edge struct {
	*delivery
	to *state
}

// delivery is a request as the search has it.
type delivery struct {
	Request
	repeated, awaited bool
}

// set is all the states that some requests can have led to. This is the subset construction.
type set struct {
	edges []edge
	// branches take the place of the edges once they are asked for.
	branches []branch
}

// branch is all the edges of a set that have one request.
type branch struct {
	delivery
	to *set
}

func newGraph(m *Mapping, p *plan.Plan, faults int, wanted reduce.Set, goesOn func(states int) error) (*graph, error) {
	// Sagas that are alike to the model are not alike in a sequence.
	wanted.Symmetry, wanted.Composition = false, false
	wanted.Watched, wanted.Numbered = m.node, m.numbered
	sound, _ := wanted.SoundFor(p)
	w, err := reduce.NewWorker(p, sound)
	if err != nil {
		return nil, err
	}
	g := &graph{Mapping: m, worker: w, budget: faults, states: map[stateKey]*state{}, sets: map[store.Hash]*set{}, goesOn: goesOn}
	w.OnServed(g.note)
	return g, nil
}

func (g *graph) close() { g.worker.Close() }

func (g *graph) note(served service.Served, awaited bool) {
	switch work := served.Message.Work; {
	case work.Action.Node != g.node:
	case g.request(work) != nil:
		g.served = append(g.served, &delivery{g.newRequest(served, g.worker.SQLTime()), served.Handling == service.Repeated, awaited})
	case g.failure == nil:
		g.failure = g.unmapped(work)
	}
}

func (g *graph) root() *set {
	g.worker.Begin()
	return g.closure([]*state{g.stateNow(0)})
}

func (g *graph) newState() *state {
	const tellEvery = 1 << 10
	if g.count++; g.count%tellEvery == 0 && g.failure == nil {
		g.failure = g.goesOn(int(g.count))
	}
	return &state{id: g.count}
}

func (g *graph) stateNow(faults int) *state {
	key := stateKey{g.worker.Hash(faults == g.budget), faults}
	s := g.states[key]
	if s == nil {
		s = g.newState()
		s.world, s.faults, g.states[key] = new(sim.Snapshot), faults, s
		g.worker.Save(s.world)
	}
	return s
}

func (g *graph) expand(from *state) {
	load := func() {
		g.worker.Load(from.world)
		g.served = g.served[:0]
	}
	load()
	left := g.budget - from.faults
	branches, _ := g.worker.Branches(nil, left)
	for _, b := range branches {
		g.worker.Try(b, left, load, func(step reduce.Step) { g.link(from, g.stateNow(from.faults+step.Faults())) })
	}
	from.world = nil
	if g.failure == nil {
		g.failure = g.worker.Err()
	}
}

// link joins two states by the requests of the move in hand.
func (g *graph) link(from, to *state) {
	if len(g.served) == 0 {
		if !slices.Contains(from.silent, to) {
			from.silent = append(from.silent, to)
		}
		return
	}
	for _, d := range slices.Backward(g.served[1:]) {
		between := g.newState()
		between.edges, to = []edge{{d, to}}, between
	}
	from.edges = append(from.edges, edge{g.served[0], to})
}

// closure is the set of all that some states lead to with no request.
func (g *graph) closure(queue []*state) *set {
	g.mark++
	var hash store.Hash
	var edges []edge
	for i := 0; i < len(queue) && g.failure == nil; i++ {
		s := queue[i]
		if s.mark == g.mark {
			continue
		}
		if s.mark = g.mark; s.world != nil {
			g.expand(s)
		}
		if len(s.edges) > 0 {
			hash, edges = hash.Plus(store.Hash{}.Mix(s.id)), append(edges, s.edges...)
		}
		queue = append(queue, s.silent...)
	}
	if g.sets[hash] == nil {
		g.sets[hash] = &set{edges: edges}
	}
	return g.sets[hash]
}

// branches gives the requests that can come next.
func (g *graph) branches(s *set) []branch {
	var targets [][]*state
	for _, e := range s.edges {
		i := slices.IndexFunc(s.branches, func(b branch) bool { return b.identity == e.identity && b.repeated == e.repeated })
		if i < 0 {
			i, s.branches, targets = len(targets), append(s.branches, branch{delivery: *e.delivery}), append(targets, nil)
		}
		s.branches[i].awaited = s.branches[i].awaited || e.awaited
		targets[i] = append(targets[i], e.to)
	}
	s.edges = nil
	for i := range targets {
		s.branches[i].to = g.closure(targets[i])
	}
	return s.branches
}
