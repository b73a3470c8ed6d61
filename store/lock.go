package store

import (
	"fmt"
	"maps"
)

// lockMode is one of PostgreSQL's row locks, from the weakest up. Zero is no lock.
type lockMode uint8

const (
	forKeyShare lockMode = iota + 1
	forShare
	forNoKeyUpdate
	forUpdate
)

func (m lockMode) conflicts(o lockMode) bool {
	weaker, stronger := min(m, o), max(m, o)
	return weaker != 0 && (stronger == forUpdate || stronger == forNoKeyUpdate && weaker != forKeyShare)
}

// resource is what can be locked: a row, or with an index one value of that unique key.
// Whoever writes a row claims its old and new values of each unique key, so that others wait to see which of them stay.
type resource struct {
	table *Table
	index *uniqueIndex
	key   Row
}

func rowResource(t *Table, row Row) resource { return resource{table: t, key: t.KeyOf(row)} }

func (r resource) String() string {
	if r.index == nil {
		return r.table.DescribeKey(r.key)
	}
	return fmt.Sprintf("%s (%s)", r.table, Describe(r.index.labels, r.key.Values()))
}

type lock struct {
	resource
	mode lockMode
}

func (l lock) hash(row func(Hash, Row) Hash) Hash {
	h := Hash{}.Mix(uint64(l.table.Index)).Mix(uint64(l.mode))
	if l.index != nil {
		h = h.Mix(uint64(l.index.number))
	}
	return row(h, l.key)
}

// lockSet has the strongest mode in which each resource is held.
type lockSet map[resource]lockMode

func (set lockSet) add(l lock) { set[l.resource] = max(set[l.resource], l.mode) }

func (set lockSet) with(more lockSet) lockSet {
	if len(more) == 0 {
		return set
	}
	both := maps.Clone(more)
	for r, mode := range set {
		both.add(lock{r, mode})
	}
	return both
}

func (set lockSet) hash(row func(Hash, Row) Hash) (sum Hash) {
	for r, mode := range set {
		sum = sum.Plus(lock{r, mode}.hash(row))
	}
	return sum
}
