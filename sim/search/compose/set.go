package compose

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/txn"
	"sagasim/store"
)

// set is every node in which a saga can be, given what the others have seen of it. This is the subset construction.
type set struct {
	hash store.Hash
	// tiers has its nodes by their costs.
	tiers   []*tier
	bill    bill
	tangled bool
	// asks has its nodes' offers, by their questions, and idle its nodes that have no move left.
	asks    []*ask
	idle    []*node
	waitsAt []plan.NodeID
}

// ask is the offers of a set that have one question, or none.
type ask struct {
	question txn.Question
	key      store.Hash
	offers   []*offer
	bill     bill
	steps    map[txn.Answer][]*transition
}

// transition is the edges of an ask that have one label, under one answer.
type transition struct {
	ask    *ask
	answer txn.Answer
	// offer and edge are one of them, which stands for all in the common parts.
	offer *offer
	edge  edge
	bill  bill
	// targets are where they lead, until their set has been made.
	targets []*node
	to      *set
}

// closure gives the set of all that some nodes lead to unnoticed. The common parts must have seen what their saga has done.
func (a *automaton) closure(common *sim.Common, from []*node) *set {
	a.mark++
	// The cheapest come first, so that a dearer way to the same state is never followed.
	queues := make([][]*node, a.budget+1)
	for _, n := range from {
		queues[n.cost.total()] = append(queues[n.cost.total()], n)
	}
	var members []*node
	for faults := range queues {
		for i := 0; i < len(queues[faults]) && !a.halted; i++ {
			n := queues[faults][i]
			if n.covered(a.mark) {
				continue
			}
			n.mark = a.mark
			if !n.expanded {
				a.expand(common, n)
			}
			if n.idle || len(n.offers) > 0 || len(n.waitsAt) > 0 {
				members = append(members, n)
			}
			for _, arc := range n.arcs {
				queues[arc.to.cost.total()] = append(queues[arc.to.cost.total()], arc.to)
			}
		}
	}
	return a.setOf(members)
}

// covered says that a closure has reached the node's state already, at no greater cost.
func (n *node) covered(mark uint32) bool {
	for o := n.first; o != nil; o = o.next {
		if o.mark == mark && o.cost.covers(n.cost) {
			return true
		}
	}
	return false
}

func (a *automaton) setOf(members []*node) *set {
	var hash store.Hash
	for _, n := range members {
		hash = hash.Plus(n.costed())
	}
	if known := a.sets[hash]; known != nil {
		return known
	}
	s := &set{hash: hash, bill: newBill()}
	a.sets[hash] = s
	for _, n := range members {
		s.add(n)
		s.bill.allow(n.cost)
		s.tangled = s.tangled || n.tangled
		if n.idle {
			s.idle = append(s.idle, n)
		}
		for _, at := range n.waitsAt {
			if !slices.Contains(s.waitsAt, at) {
				s.waitsAt = append(s.waitsAt, at)
			}
		}
		for _, o := range n.offers {
			k := a.askOf(s, o.question)
			k.offers = append(k.offers, o)
			k.bill.allow(n.cost)
		}
	}
	s.sortTiers()
	return s
}

func (a *automaton) askOf(s *set, q txn.Question) *ask {
	key := a.keyOf(q)
	if i := slices.IndexFunc(s.asks, func(k *ask) bool { return k.key == key }); i >= 0 {
		return s.asks[i]
	}
	k := &ask{question: q, key: key, bill: newBill(), steps: map[txn.Answer][]*transition{}}
	s.asks = append(s.asks, k)
	return k
}

func (a *automaton) keyOf(q txn.Question) store.Hash {
	if q.Work == nil {
		return store.Hash{}
	}
	return q.Hash(a.namer)
}

// transitions gives those of an ask, under the answer that the common parts give.
func (a *automaton) transitions(common *sim.Common, k *ask, answer txn.Answer) []*transition {
	all, known := k.steps[answer]
	if known {
		return all
	}
	for _, o := range k.offers {
		for _, e := range a.edges(common, o, answer) {
			i := slices.IndexFunc(all, func(t *transition) bool { return t.edge.label == e.label })
			if i < 0 {
				i, all = len(all), append(all, &transition{ask: k, answer: answer, offer: o, edge: e, bill: newBill()})
			}
			all[i].bill.allow(e.to.cost)
			all[i].targets = append(all[i].targets, e.to)
		}
	}
	k.steps[answer] = all
	return all
}
