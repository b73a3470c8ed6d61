package sim

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// branch is what one saga has prepared in one service. It keeps transactions and not rows, whose rowids could collide,
// and the commit runs them again. It never changes.
type branch struct {
	run int32
	// dos are in the order in which they were prepared. confirms follow them all.
	dos, confirms []part
	// results are those of the dos and then the confirms, when they were last prepared.
	results []*store.Result
}

type part struct {
	work *plan.Work
	args store.Args
	// vars is what it took.
	vars *plan.Vars
}

func (b *branch) parts() []part { return slices.Concat(b.dos, b.confirms) }

func partsOf(branches []*branch) (parts []part) {
	for _, b := range branches {
		parts = append(parts, b.parts()...)
	}
	return parts
}

func (n *node) branch(run int32) *branch {
	if i := slices.IndexFunc(n.prepared, func(b *branch) bool { return b.run == run }); i >= 0 {
		return n.prepared[i]
	}
	return nil
}

// besides lists the branches of all sagas but one.
func (n *node) besides(run int32) []*branch {
	return slices.DeleteFunc(slices.Clone(n.prepared), func(b *branch) bool { return b.run == run })
}

// changes lists all that a branch writes.
func (b *branch) changes() (all []store.Change) {
	for _, res := range b.results {
		if res != nil {
			all = append(all, res.Changes...)
		}
	}
	return all
}

// locked lists the changes that a branch makes to rows which others can see.
func (b *branch) locked() (locked []store.Change) {
	all := b.changes()
	for i, c := range all {
		if c.Old != "" && !slices.ContainsFunc(all[:i], func(earlier store.Change) bool { return sameRow(earlier, c) }) {
			locked = append(locked, c)
		}
	}
	return locked
}

// stateBefore is what statement j of a branch's part i sees: the base, with the branch's own writes so far.
func (w *World) stateBefore(db *store.DB, base *store.State, b *branch, i, j int) *store.State {
	parts := b.parts()
	state, _ := w.replay(db, base, parts[:i])
	if !slices.ContainsFunc(b.results[i].Replies[:j], func(r store.Reply) bool { return len(r.Changes) > 0 }) {
		return state
	}
	// The rowids that it got when it was prepared may since have gone to others.
	if res := w.execute(db, state, parts[i].work.SQL, parts[i].args); !res.Refused() {
		for _, reply := range res.Replies[:j] {
			state = db.Patch(state, reply.Changes...)
		}
	}
	return state
}

// replay runs parts in turn, and gives the state that they leave. A part without SQL has no result.
func (w *World) replay(db *store.DB, state *store.State, parts []part) (*store.State, []*store.Result) {
	results := make([]*store.Result, len(parts))
	for i, p := range parts {
		if p.work.SQL != nil {
			results[i] = w.execute(db, state, p.work.SQL, p.args)
			state = results[i].Next
		}
	}
	return state, results
}
