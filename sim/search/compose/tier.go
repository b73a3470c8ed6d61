package compose

import (
	"cmp"
	"slices"

	"sagasim/store"
)

// tier is the nodes of a set that have one cost.
type tier struct {
	cost  cost
	bill  bill
	hash  store.Hash
	nodes []*node
	// inside has what within has said so far.
	inside map[*set]bool
}

// costed is the hash of a node with its cost.
func (m member) costed() store.Hash { return m.hash.Mix(m.cost.bits()) }

// add puts a node in its tier.
func (s *set) add(n member) {
	i := slices.IndexFunc(s.tiers, func(t *tier) bool { return t.cost == n.cost })
	if i < 0 {
		i, s.tiers = len(s.tiers), append(s.tiers, &tier{cost: n.cost, bill: billOf(n.cost), inside: map[*set]bool{}})
	}
	t := s.tiers[i]
	t.hash, t.nodes = t.hash.Plus(n.costed()), append(t.nodes, n.node)
}

func (s *set) members() (all []member) {
	for _, t := range s.tiers {
		for _, n := range t.nodes {
			all = append(all, member{n, t.cost})
		}
	}
	return all
}

// sortTiers readies a set for has.
func (s *set) sortTiers() {
	for _, t := range s.tiers {
		slices.SortFunc(t.nodes, func(a, b *node) int { return a.compare(b.hash) })
	}
}

func (n *node) compare(hash store.Hash) int {
	return cmp.Or(cmp.Compare(n.hash.A, hash.A), cmp.Compare(n.hash.B, hash.B))
}

// has says that a set has the like of a node, which may be another saga's, at no greater cost.
func (s *set) has(n member) bool {
	return slices.ContainsFunc(s.tiers, func(t *tier) bool {
		if !t.cost.covers(n.cost) {
			return false
		}
		_, found := slices.BinarySearchFunc(t.nodes, n.hash, (*node).compare)
		return found
	})
}

// within says that a set has all of the tier's nodes.
func (t *tier) within(s *set) bool {
	inside, known := t.inside[s]
	if !known {
		inside = !slices.ContainsFunc(t.nodes, func(n *node) bool { return !s.has(member{n, t.cost}) })
		t.inside[s] = inside
	}
	return inside
}
