package txn

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/subset"
	"sagasim/store"
)

// Branch is what one saga has prepared in one service. It keeps transactions and not rows, whose rowids could collide,
// and the commit runs them again. It never changes.
type Branch struct {
	Saga int32
	// dos are in the order in which they were prepared. confirms follow them all.
	dos, confirms []part
	// results are those of the dos and then the confirms. The locks see to it that they follow from the parts and the data.
	results []*store.Result `hash:"-"`
	// session is nil unless its service's transactions interleave. It then has the rows, and the confirms and results are empty.
	session *session
}

// part is one transaction of a branch.
type part struct {
	work *plan.Work
	args store.Args
	// vars is what it took.
	vars *plan.Vars
}

// branches are those that hold locks in one service.
type branches struct{ list []*Branch }

func (b *branches) CopyFrom(from *branches) { b.list = state.Copy(b.list, from.list) }

var branchTag = state.Tag("branch")

func (b *Branch) hash(h *state.Hasher) {
	h.Own = b.Saga
	sum := branchTag
	for _, p := range b.parts() {
		sum = p.hash(sum, h)
	}
	h.Add(b.Saga, sum)
}

func (p part) hash(sum store.Hash, h *state.Hasher) store.Hash {
	sum = sum.Mix(uint64(p.work.Index)).Mix(uint64(p.args.Now) ^ p.args.Seed)
	return h.Vars(h.Row(sum, p.args.Values), p.vars)
}

// Steps lists the dos that it has prepared.
func (b *Branch) Steps() (dos []*plan.Work) {
	for _, p := range b.dos {
		dos = append(dos, p.work)
	}
	return dos
}

// SagasOf lists whose the branches are.
func SagasOf(branches []*Branch) (sagas []int32) {
	for _, b := range branches {
		sagas = append(sagas, b.Saga)
	}
	return sagas
}

func (b *Branch) parts() []part { return slices.Concat(b.dos, b.confirms) }

func partsOf(branches []*Branch) (parts []part) {
	for _, b := range branches {
		parts = append(parts, b.parts()...)
	}
	return parts
}

// changes lists all that a branch writes.
func (b *Branch) changes() (all []store.Change) {
	for _, res := range b.results {
		if res != nil {
			all = append(all, res.Changes...)
		}
	}
	return all
}

// locked lists the changes that a branch makes to rows which others can see.
func (b *Branch) locked() (locked []store.Change) {
	all := b.changes()
	for i, c := range all {
		if c.Old != "" && !slices.ContainsFunc(all[:i], func(earlier store.Change) bool { return sameRow(earlier, c) }) {
			locked = append(locked, c)
		}
	}
	return locked
}

func sameRow(a, b store.Change) bool { return a.Table == b.Table && a.Key() == b.Key() }

// combines says that changes to several rows may alter what it does, though none of them would alone.
func (b *Branch) combines() bool {
	return slices.ContainsFunc(b.parts(), func(p part) bool { return p.work.SQL != nil && p.work.SQL.Tx.Combines() })
}

// way is the same for two branches of one step that move each number up or down alike.
func (b *Branch) way() store.Hash { return subset.Way(b.changes()).Mix(b.dos[len(b.dos)-1].work.ID()) }
