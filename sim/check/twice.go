package check

import (
	"fmt"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// undoing is an undo that has changed data. Those of one do form a list that never changes.
type undoing struct {
	// work is its place in Definition.Works.
	work int
	// result is hashed by the parts that it has changed.
	result *store.Result `hash:"-"`
	// at is for the stories.
	at      trace.Moment `hash:"-"`
	earlier *undoing
}

// severalUndos says that an action can be undone more than once, though no request runs twice.
func severalUndos(a *plan.Action) bool {
	first := a.UndoneBy
	if first == nil {
		return false
	}
	handlers := a.Definition.Actions[len(a.Definition.Steps):]
	return slices.ContainsFunc(handlers, func(h *plan.Action) bool { return h.Undoes == a && (h.Do != first || h.Repeats()) })
}

// parts is what the work has changed.
func (e *effect) parts() parts {
	if !e.changed {
		return nil
	}
	return parts{}.add(e.result)
}

var undosTag = state.Tag("undos")

// hashUndos takes a do. The data does not show which of it and its undos has changed what.
func (e *effect) hashUndos(h *state.Hasher, tag store.Hash) store.Hash {
	sum := e.parts().hash(h, tag)
	for u := e.undos; u != nil; u = u.earlier {
		sum = sum.Plus(parts{}.add(u.result).hash(h, tag.Mix(uint64(u.work))))
	}
	return sum
}

// undoneAgain takes an undo that has changed data, and is no copy of one that has.
func (c *atomicity) undoneAgain(t *txn.Txn, a *plan.Action) {
	do := c.ledgers.editEffect(t.Saga, a.Do)
	if !do.committed || !severalUndos(a) {
		return
	}
	last := do.undos
	do.undos = &undoing{t.Work.Index, t.Result, t.Moment, last}
	if last == nil {
		return
	}
	// A handler that repeats is meant to run again, so alone it is wrong only once it takes back too much.
	before, alone := parts{}, true
	for u := last; u != nil; u = u.earlier {
		before, alone = before.add(u.result), alone && u.work == t.Work.Index
	}
	if excess, divided := do.parts().share(before, parts{}.add(t.Result)); !excess && (divided || alone) {
		return
	}
	c.reportAccount(key(DuplicateEffect, a.Do), func() trace.Account {
		told := trace.Account{Events: []int{last.at.Event, t.Event}}
		told.Detail = fmt.Sprintf("%s was undone twice: by %s at %s, and by %s at %s, which %s.",
			c.whose(t.Saga.Index, a.Do), a.Definition.Works[last.work].Role, last.at.At, t.Work.Role, t.At, did(t.Result))
		told.SetBeside(trace.Happened, "without that undo", beforeAndAfter(t.Result))
		return told
	}, t.Saga.Index)
}
