package compose

import (
	"cmp"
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
	// asks has its nodes' offers, by their questions, and idle its nodes that have no move left, which idleHash names.
	asks     []*ask
	idle     []member
	idleHash store.Hash
	waitsAt  []plan.NodeID
}

// member is a node of a set, with what it has cost to get there.
type member struct {
	*node
	cost cost
}

// along is where an arc leads from a node that has cost so much.
func (c cost) along(a arc) member { return member{a.to, c.plus(a.price)} }

// bid is the offer of a member.
type bid struct {
	*offer
	cost cost
}

// ask is the offers of a set that have one question, or none.
type ask struct {
	question txn.Question
	key      store.Hash
	bids     []bid
	bill     bill
	steps    map[txn.Answer][]*transition
}

// transition is the edges of an ask that have one label, under one answer.
type transition struct {
	ask    *ask
	answer txn.Answer
	// edge is one of them, whose sample stands for all in the common parts.
	edge edge
	bill bill
	// targets are where they lead. They are let go once a sequel has left nothing out.
	targets []member
	to      []sequel
}

// sequel is the set that a transition leads to, as far as the faults can pay for it beside the other sagas' bill.
type sequel struct {
	*set
	beside bill
}

// closure gives the set of all that some nodes lead to unnoticed, and by a silent transition, which may be nil.
// The common parts must have seen what their saga has done. It leaves out what the other sagas' bill rules out, as that only grows.
func (a *automaton) closure(common *sim.Common, from []member, silent *transition, beside bill) *set {
	a.mark++
	// The cheapest come first, so that a dearer way to the same state is never followed.
	queues := a.queues
	push := func(m member) {
		if beside == (bill{}) || a.affords(beside.plus(billOf(m.cost))) {
			i := m.cost.total()*(a.budget+1) + int(m.cost.aimed)
			queues[i] = append(queues[i], m)
		}
	}
	for _, m := range from {
		push(m)
	}
	members := a.members[:0]
	for q := range queues {
		for i := 0; i < len(queues[q]) && !a.halted; i++ {
			m := queues[q][i]
			if fresh := m.reach(a.mark); !fresh {
				continue
			}
			if !m.expanded {
				a.expand(common, m.node)
			}
			if m.idle || len(m.offers) > 0 || len(m.waitsAt) > 0 {
				members = append(members, m)
			}
			for _, arc := range m.arcs {
				push(m.cost.along(arc))
			}
			for _, arc := range a.silentArcs(common, m.node, silent) {
				push(m.cost.along(arc))
			}
		}
		queues[q] = queues[q][:0]
	}
	a.members = members
	return a.setOf(members)
}

// reach notes that a closure has come to a member. It says no if that has reached its state already, at no greater cost.
func (m member) reach(mark uint32) (fresh bool) {
	for o := m.first; o != nil; o = o.next {
		if o.mark == mark && slices.ContainsFunc(o.reached, func(c cost) bool { return c.covers(m.cost) }) {
			return false
		}
	}
	if m.mark != mark {
		m.mark, m.reached = mark, m.reached[:0]
	}
	m.reached = append(m.reached, m.cost)
	return true
}

func (a *automaton) setOf(members []member) *set {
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
			s.idle, s.idleHash = append(s.idle, n), s.idleHash.Plus(n.costed())
		}
		for _, at := range n.waitsAt {
			if !slices.Contains(s.waitsAt, at) {
				s.waitsAt = append(s.waitsAt, at)
			}
		}
		for _, o := range n.offers {
			k := s.askOf(o)
			k.bids = append(k.bids, bid{o, n.cost})
			k.bill.allow(n.cost)
		}
	}
	s.sortTiers()
	return s
}

func (s *set) askOf(o *offer) *ask {
	if i := slices.IndexFunc(s.asks, func(k *ask) bool { return k.key == o.key }); i >= 0 {
		return s.asks[i]
	}
	k := &ask{question: o.question, key: o.key, bill: newBill(), steps: map[txn.Answer][]*transition{}}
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
	for _, o := range k.bids {
		for _, e := range a.edges(common, o.offer, answer) {
			i := slices.IndexFunc(all, func(t *transition) bool { return t.edge.label == e.label })
			if i < 0 {
				e.sample = cmp.Or(e.sample, &sample{o.from, o.move, e.hint.Step})
				i, all = len(all), append(all, &transition{ask: k, answer: answer, edge: e, bill: newBill()})
			}
			to := o.cost.along(e.arc)
			all[i].bill.allow(to.cost)
			all[i].targets = append(all[i].targets, to)
		}
	}
	k.steps[answer] = all
	return all
}
