package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/txn"
	"sagasim/store"
)

// automaton is all that one saga can do with so many faults. It is filled in on demand.
type automaton struct {
	*Product
	start *node
	// meets has the indexes of the scenario's own faults that the saga can meet.
	meets []int
	// lastingTimers says that it can matter how long the saga has been held up.
	lastingTimers bool
	// nodes has, for each hash, a list of the nodes that differ only in their faults.
	nodes map[store.Hash]*node
	sets  map[store.Hash]*set
	// samples has one for each thing that the saga can tell the checks without a question, by its label and how far the saga has got.
	samples map[store.Hash]*sample
	// The rest is room for the work on one node, and on one closure.
	moves   []move
	arcs    []arc
	tried   []edge
	queues  [][]member
	members []member
}

// node is a state of one saga, with the number of faults that it took to get there.
type node struct {
	hash store.Hash
	// world is nil once nothing more will be asked of it.
	world *sim.Own
	// data is what a saga that has retired has made of the private services.
	data *txn.Private
	// arcs are the moves that no other saga can notice, and offers the others.
	arcs   []arc
	offers []*offer
	// first and next are those of its list.
	first, next *node
	// waitsAt lists the services in which it may be waiting for another saga.
	waitsAt []plan.NodeID
	// mark is the last closure to have reached it, and reached has the costs at which that did.
	reached []cost
	jammed  jams
	mark    uint32
	faults  uint8
	// idle says that it has no move of its own left, which may be because it has retired.
	expanded, idle, retired, tangled bool
}

// arc is a move and where it leads.
type arc struct {
	to    *node
	hint  Hint
	kind  moveKind
	price cost
}

func newAutomaton(p *Product, saga int32) *automaton {
	a := &automaton{Product: p, nodes: map[store.Hash]*node{}, sets: map[store.Hash]*set{}, samples: map[store.Hash]*sample{}}
	a.queues = make([][]member, (p.budget+1)*(p.budget+1))
	a.lastingTimers = p.plan.LastingTimers() || p.plan.Design.MaxDelay != scenarios.Forever
	for i, f := range p.plan.Scenario.Faults {
		if fault.CanMeet(p.plan, &f, saga) {
			a.meets, a.lastingTimers = append(a.meets, i), a.lastingTimers || f.TakesTime()
		}
	}
	p.solo.Begin(saga)
	a.start = a.nodeNow(0, unaidedJams(p.plan))
	return a
}

// nodeNow is the node of the saga in hand.
func (a *automaton) nodeNow(faults uint8, jammed jams) *node {
	a.solo.Loosen()
	hash, tangled := a.solo.Hash(int(faults) == a.budget)
	if a.solo.Retired() {
		jammed = 0
	}
	hash = hash.Mix(uint64(jammed))
	first := a.nodes[hash]
	for n := first; n != nil; n = n.next {
		if n.faults == faults {
			return n
		}
	}
	n := &node{hash: hash, world: a.worlds.Get(), first: first, faults: faults, jammed: jammed, tangled: tangled, retired: a.solo.Retired()}
	a.solo.Save(n.world)
	if n.retired {
		n.data = a.solo.Data()
	}
	if first == nil {
		n.first, a.nodes[hash] = n, n
	} else {
		n.next, first.next = first.next, n
	}
	a.count()
	return n
}

// expand finds a node's arcs and offers. Any common parts will do that have seen what the node's saga has done.
func (a *automaton) expand(common *sim.Common, n *node) {
	n.expanded = true
	a.solo.Load(common, n.world)
	progress, keepsWorld := a.solo.Progress(), false
	// What a move does to open or prepared transactions depends on more than that.
	if a.plan.Prepares || a.plan.Interleaves() {
		progress = n.hash
	}
	a.moves, n.arcs = a.movesOf(a.moves[:0], n), a.arcs[:0]
	for _, m := range a.moves {
		o := offer{from: n, move: m}
		found := a.try(common, &o)
		hides := a.hides(&o, found.answer)
		for _, e := range found.edges {
			if hides && e.label == (store.Hash{}) && !n.has(e.arc) {
				n.arcs = append(n.arcs, e.arc)
			}
		}
		if found = found.without(n.repeats); o.question.Work != nil || len(found.edges) > 0 {
			n.offers = append(n.offers, &offer{n, m, o.question, a.keyOf(o.question), []reply{found}})
			keepsWorld = o.question.Work != nil || a.findSamples(&o, found.edges, progress) || keepsWorld
		}
	}
	a.arcs, n.arcs = n.arcs, append([]arc(nil), n.arcs...)
	if !keepsWorld && (!n.idle || n.retired) {
		a.worlds.Put(n.world)
		n.world = nil
	}
}

// has says that a node leads to where an arc does, at no higher price.
func (n *node) has(o arc) bool { return o.to == n || slices.ContainsFunc(n.arcs, o.repeats) }

func (a arc) repeats(known arc) bool { return known.to == a.to && known.price.covers(a.price) }

// repeats says that an edge does no more than an arc.
func (n *node) repeats(e edge) bool { return e.label == (store.Hash{}) && n.has(e.arc) }
