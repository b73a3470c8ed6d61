package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// deferredRead is a read that a search cannot judge at once, since an undo that bears on it takes a variable from a later step.
// A search keeps every state within reach, so it needs no backlog to come back to the read.
type deferredRead struct {
	pastRead
	before *store.State
	// pool has the other sagas' writers of that moment. Once an undo is tried, a copy with its variables stands in.
	pool []*writer
}

func (c *isolation) late(w *writer) bool { return c.rules.of(w.action.Do).late }

func untried(w *writer) bool { return w.lastTry < 0 }

func (c *isolation) deferRead(q pastRead, before *store.State, pool []*writer) {
	pool = slices.DeleteFunc(slices.Clone(pool), func(w *writer) bool { return w.saga == q.saga })
	if !slices.ContainsFunc(c.deferred, func(h deferredRead) bool {
		return h.work == q.work && h.args == q.args && h.before.Hash == before.Hash && slices.Equal(h.pool, pool)
	}) {
		c.deferred = append(c.deferred, deferredRead{q, before, pool})
	}
}

// resume judges the deferred reads against an undo that is being tried: alone, and with those tried before it.
func (c *isolation) resume(db *store.DB, w *writer, vars *plan.Vars) {
	for i := range c.deferred {
		h := &c.deferred[i]
		at := slices.Index(h.pool, w)
		if at < 0 {
			continue
		}
		informed := *w
		informed.lastTry = 0
		if c.late(w) {
			informed.vars = vars
		}
		h.pool = slices.Clone(h.pool)
		h.pool[at] = &informed
		tried := slices.DeleteFunc(slices.Clone(h.pool), untried)
		ask := func(writers []*writer) *alternative {
			return c.reread(db, h.before, c.undo(db, h.before, h.At, tried, writers), &h.pastRead, h.pool, writers)
		}
		// A writer that makes the read dirty alone would make any set of them seem to.
		clean := slices.DeleteFunc(c.candidates(&h.pastRead, tried), func(o *writer) bool { return ask([]*writer{o}) != nil })
		for _, writers := range [...][]*writer{c.candidates(&h.pastRead, h.pool[at:at+1]), clean} {
			if otherwise := ask(writers); otherwise != nil {
				c.reportDirty(&h.pastRead, writers, otherwise)
			}
		}
	}
	c.dropWriter(w)
}

// dropWriter takes a writer out of the deferred, and ends those that wait for no other.
func (c *isolation) dropWriter(w *writer) {
	for i := range c.deferred {
		if h := &c.deferred[i]; slices.Contains(h.pool, w) {
			h.pool = slices.DeleteFunc(slices.Clone(h.pool), func(o *writer) bool { return o == w })
		}
	}
	c.deferred = slices.DeleteFunc(c.deferred, func(h deferredRead) bool {
		return !slices.ContainsFunc(c.candidates(&h.pastRead, h.pool), untried)
	})
}

func (h *deferredRead) hash(n *plan.Namer) store.Hash {
	// The name of a state hides whose ids are in it.
	n.Own, n.Tangled = h.saga, true
	sum := n.Row(h.before.Hash.Mix(uint64(h.work.Index)).Mix(uint64(h.args.Now)^h.args.Seed), h.args.Values)
	for _, w := range h.pool {
		sum = n.Vars(sum.Mix(uint64(w.saga)<<32|uint64(w.action.Index)<<1|uint64(w.lastTry+1)), w.vars)
	}
	return sum
}
