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

// leftover is the first write that a saga has left after a refusal, for others to act on. It outlasts that saga, as a read may prove dirty later.
type leftover struct {
	left bool
	// The rest is for the story.
	work         *plan.Work    `hash:"-"`
	reader       *plan.Action  `hash:"-"`
	result       *store.Result `hash:"-"`
	trace.Moment `hash:"-"`
}

func (l *leftover) CopyFrom(from *leftover) { *l = *from }

var leftoverTag = state.Tag("leftover")

func hashLeftover(_ *state.Hasher, _ int32, l *leftover) store.Hash {
	if !l.left {
		return store.Hash{}
	}
	return leftoverTag
}

// noteLeftover takes a commit.
func (c *isolation) noteLeftover(t *txn.Txn) {
	if t.Result == nil || !c.rules.aftermath.leaving[t.Saga.Definition] || c.leftovers.Get(t.Saga.Index).left {
		return
	}
	for i, reply := range t.Result.Replies {
		reader := c.rules.aftermath.readers[t.Work.SQL.Tx.Statements[i]]
		if reader != nil && slices.ContainsFunc(reply.Changes, func(c store.Change) bool { return c.Old != c.New }) {
			*c.leftovers.Edit(t.Saga.Index) = leftover{true, t.Work, reader, &store.Result{Changes: reply.Changes}, t.Moment}
			return
		}
	}
}

// add goes on with the story of a needless refusal.
func (l *leftover) add(a trace.Account) trace.Account {
	a.Events = append(a.Events, l.Event)
	a.Detail += fmt.Sprintf(" Then %s %s, which stays, and which %s acts on. If that only takes a write back, give %[1]s an `undoes`.",
		l.work.Role, did(l.result), l.reader.Name)
	return a
}

// LeavesAftermath says that the checks must hear of an action's commits, even if no other saga of the run could notice them.
func (c *Checks) LeavesAftermath(a *plan.Action) bool {
	return slices.ContainsFunc(a.Do.Statements(), func(st *store.Statement) bool { return c.isolation.rules.aftermath.readers[st] != nil })
}
