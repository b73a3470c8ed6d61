package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/txn"
	"sagasim/store"
)

// automaton is all that one saga can do with so many faults. It is filled in on demand.
type automaton struct {
	*Product
	start *node
	// nodes has, for each hash, a list of the nodes that differ only in their faults.
	nodes map[store.Hash]*node
	sets  map[store.Hash]*set
	// samples has one for each thing that the saga can tell the checks without a question, by its label and how far the saga has got.
	samples map[store.Hash]*sample
	// The rest is room for the work on one node.
	moves []move
	arcs  []arc
	tried []edge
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
	// waitsAt lists the services in which it has a request put aside.
	waitsAt []plan.NodeID
	// mark is the last closure to have reached it, and reached has the costs at which that did.
	reached []cost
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

// offer is a move that asks the data a question, or tells the checks something.
type offer struct {
	from     *node
	move     move
	question txn.Question
	// replies has what it leads to, for each answer so far.
	replies []reply
}

type reply struct {
	answer txn.Answer
	edges  []edge
}

// edge is an arc of an offer. Those with one question and one label do the same to the common parts.
type edge struct {
	arc
	label store.Hash
	// private says that no other saga can tell when it happens.
	private bool
	sample  *sample
}

// sample is a move that does to the common parts what some edges do. Its node keeps its world, so that the product can make it.
type sample struct {
	from *node
	move move
	step reduce.Step
}

func newAutomaton(p *Product, saga int32) *automaton {
	a := &automaton{Product: p, nodes: map[store.Hash]*node{}, sets: map[store.Hash]*set{}, samples: map[store.Hash]*sample{}}
	p.solo.Begin(saga)
	a.start = a.nodeNow(0)
	return a
}

// nodeNow is the node of the saga in hand.
func (a *automaton) nodeNow(faults uint8) *node {
	a.solo.Loosen()
	hash, tangled := a.solo.Hash(int(faults) == a.budget)
	first := a.nodes[hash]
	for n := first; n != nil; n = n.next {
		if n.faults == faults {
			return n
		}
	}
	n := &node{hash: hash, world: a.worlds.Get(), first: first, faults: faults, tangled: tangled, retired: a.solo.Retired()}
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
	a.moves, a.arcs = a.movesOf(a.moves[:0], n), a.arcs[:0]
	for _, m := range a.moves {
		o := offer{from: n, move: m}
		found := a.try(common, &o)
		hides := a.hides(&o, found.answer)
		for _, e := range found.edges {
			if hides && e.label == (store.Hash{}) && !n.has(e.arc) {
				a.arcs = append(a.arcs, e.arc)
				n.arcs = a.arcs
			}
		}
		if found = found.without(n.repeats); o.question.Work != nil || len(found.edges) > 0 {
			n.offers = append(n.offers, &offer{n, m, o.question, []reply{found}})
			keepsWorld = o.question.Work != nil || a.findSamples(&o, found.edges, progress) || keepsWorld
		}
	}
	n.arcs = slices.Clone(n.arcs)
	if !keepsWorld && (!n.idle || n.retired) {
		a.worlds.Put(n.world)
		n.world = nil
	}
}

// findSamples gives the edges of an offer with no question their samples, and says whether any is the offer's own.
func (a *automaton) findSamples(o *offer, edges []edge, progress store.Hash) (own bool) {
	for i := range edges {
		key := progress.Then(edges[i].label)
		if a.samples[key] == nil {
			a.samples[key], own = &sample{o.from, o.move, edges[i].hint.Step}, true
		}
		edges[i].sample = a.samples[key]
	}
	return own
}

// hides says that whatever an offer does without telling the checks may be taken to happen under any answer. That is a fault which
// keeps the work from committing. Were it otherwise after all, the saga would only be given more runs than it has.
func (a *automaton) hides(o *offer, answer txn.Answer) bool {
	work := o.question.Work
	return work == nil || !answer.Pending && work.Action.Node.Publish != scenarios.SendFirst
}

// has says that a node leads to where an arc does, at no higher price.
func (n *node) has(o arc) bool { return o.to == n || slices.ContainsFunc(n.arcs, o.repeats) }

func (a arc) repeats(known arc) bool { return known.to == a.to && known.price.covers(a.price) }

// repeats says that an edge does no more than an arc.
func (n *node) repeats(e edge) bool { return e.label == (store.Hash{}) && n.has(e.arc) }

// without is a copy of the reply that lacks some edges.
func (r reply) without(unwanted func(edge) bool) reply {
	return reply{r.answer, append([]edge(nil), slices.DeleteFunc(r.edges, unwanted)...)}
}

// try makes an offer's move with each of its faults. The edges are good until the next call.
func (a *automaton) try(common *sim.Common, o *offer) (found reply) {
	found.edges = a.tried[:0]
	a.play(common, o.from, o.move, func(step reduce.Step) {
		deed := a.solo.Deed()
		if deed.Question.Work != nil {
			o.question = deed.Question
		}
		price := a.priceOf(o.move, step)
		to := a.nodeNow(o.from.faults + uint8(price.total()))
		e := edge{arc: arc{to, Hint{o.move.entry, step}, o.move.kind, price}, label: a.labelOf(&deed), private: a.private(&deed)}
		if !slices.ContainsFunc(found.edges, func(known edge) bool { return known.label == e.label && e.repeats(known.arc) }) {
			found.edges = append(found.edges, e)
		}
	})
	a.tried = found.edges
	if o.question.Work != nil {
		a.worker.LoadCommon(common)
		found.answer = a.solo.Ask(o.question)
	}
	// A request that is roused in vain might as well have slept on.
	if found.answer.Pending && o.move.resumes {
		found.edges = nil
	}
	return found
}

// labelOf makes a step of the product of any deed that shows a new fact, even one in a private service, so that it can be sighted.
func (a *Product) labelOf(deed *sim.Deed) store.Hash {
	label := deed.Label
	for _, key := range deed.Findings {
		if !a.watcher.Knows(Fact{Finding: key}) {
			label = label.Then(store.HashOf(key.String()))
		}
	}
	for _, work := range deed.Ran {
		if a.solo.Private(work) && !a.watcher.Knows(Fact{SQL: work.SQL}) {
			label = label.Mix(work.ID())
		}
	}
	return label
}

// edges gives those of an offer under the answer that the common parts give to its question.
func (a *automaton) edges(common *sim.Common, o *offer, answer txn.Answer) []edge {
	if edges, known := o.known(answer); known {
		return edges
	}
	found := a.try(common, o).without(o.from.repeats)
	o.replies = append(o.replies, found)
	return found.edges
}

func (o *offer) known(answer txn.Answer) (edges []edge, known bool) {
	for _, r := range o.replies {
		if r.answer == answer {
			return r.edges, true
		}
	}
	return nil, false
}
