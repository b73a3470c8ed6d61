package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// hearing is a read that a search cannot judge at once, since an undo that bears on it takes a variable from a later step.
// A search keeps every state within reach, so it needs no backlog to come back to the read.
type hearing struct {
	question
	before *store.State
	// pool has the other sagas' writers of that moment. Once an undo is tried, a copy with its variables stands in.
	pool []*writer
}

func (c *Checker) late(w *writer) bool { return c.rules.of(w.action.Do).late }

func untried(w *writer) bool { return w.lastTry < 0 }

func (c *Checker) adjourn(q question, before *store.State, pool []*writer) {
	pool = slices.DeleteFunc(slices.Clone(pool), func(w *writer) bool { return w.run == q.run })
	if !slices.ContainsFunc(c.hearings, func(h hearing) bool {
		return h.work == q.work && h.args == q.args && h.before.Hash == before.Hash && slices.Equal(h.pool, pool)
	}) {
		c.hearings = append(c.hearings, hearing{q, before, pool})
	}
}

// resume judges the adjourned reads against an undo that is being tried: alone, and with those tried before it.
func (c *Checker) resume(db *store.DB, w *writer, vars *plan.Vars) {
	for i := range c.hearings {
		h := &c.hearings[i]
		at := slices.Index(h.pool, w)
		if at < 0 {
			continue
		}
		informed := *w
		if informed.lastTry = 0; c.late(w) {
			informed.vars = vars
		}
		h.pool = slices.Clone(h.pool)
		h.pool[at] = &informed
		tried := slices.DeleteFunc(slices.Clone(h.pool), untried)
		for _, writers := range [...][]*writer{c.candidates(&h.question, h.pool[at:at+1]), c.candidates(&h.question, tried)} {
			if otherwise := c.judge(db, h.before, c.undo(db, h.before, h.At, tried, writers), &h.question, tried, writers); otherwise != nil {
				c.convict(&h.question, writers, otherwise)
			}
		}
	}
	c.dismiss(w)
}

// dismiss takes a writer out of the hearings, and ends those that wait for no other.
func (c *Checker) dismiss(w *writer) {
	for i := range c.hearings {
		if h := &c.hearings[i]; slices.Contains(h.pool, w) {
			h.pool = slices.DeleteFunc(slices.Clone(h.pool), func(o *writer) bool { return o == w })
		}
	}
	c.hearings = slices.DeleteFunc(c.hearings, func(h hearing) bool {
		return !slices.ContainsFunc(c.candidates(&h.question, h.pool), untried)
	})
}

func (h *hearing) hash(n *plan.Namer) store.Hash {
	// The name of a state hides whose ids are in it.
	n.Own, n.Tangled = h.run, true
	sum := n.Row(h.before.Hash.Mix(uint64(h.work.Index)).Mix(uint64(h.args.Now)^h.args.Seed), h.args.Values)
	for _, w := range h.pool {
		sum = n.Vars(sum.Mix(uint64(w.run)<<32|uint64(w.action.Index)<<1|uint64(w.lastTry+1)), w.vars)
	}
	return sum
}
