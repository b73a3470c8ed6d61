package check

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// writer is a do that has committed, and may yet be undone.
type writer struct {
	saga   int32
	action *plan.Action
	vars   *plan.Vars
	// lastTry is the seq of the last attempt at its undo, or -1.
	lastTry int
	// id follows from the saga. seq is when it committed, which only a backlog asks.
	id  store.Value `hash:"-"`
	seq int         `hash:"-"`
	// Moment is that of its commit, and tried that of its undo, for the stories.
	trace.Moment `hash:"-"`
	tried        trace.Moment `hash:"-"`
}

type writerList struct{ list []*writer }

func (l *writerList) CopyFrom(from *writerList) { l.list = state.Copy(l.list, from.list) }

func (c *isolation) writersAt(service plan.NodeID) []*writer {
	return c.writers.Get(int32(service)).list
}

// tentative keeps the list of writers up to date with a commit, and gives the writer that it adds, if any.
func (c *isolation) tentative(t *txn.Txn) *writer {
	a := t.Work.Action
	if undone := t.Work.Compensates(); undone != nil || t.Work.Phase == scenarios.Confirm {
		c.release(t.Saga, func(o *plan.Action) bool { return o == a || o == undone })
		return nil
	}
	if !c.rules.of(t.Work).tentative || c.ledgers.effect(t.Saga.Index, t.Work).listed {
		return nil
	}
	c.ledgers.editEffect(t.Saga, t.Work).listed = true
	w := &writer{saga: t.Saga.Index, id: t.Saga.ID, action: a, vars: t.Vars, Moment: t.Moment, seq: c.seq, lastTry: -1}
	writers := c.writers.Edit(int32(a.Node.ID))
	writers.list = append(writers.list, w)
	return w
}

// release forgets some of a saga's writers, whose undo has run or never will.
func (c *isolation) release(s *plan.Saga, which func(*plan.Action) bool) {
	for _, a := range s.Definition.Actions {
		if !c.ledgers.effect(s.Index, a.Do).listed || !which(a) {
			continue
		}
		c.ledgers.editEffect(s, a.Do).listed = false
		writers := c.writers.Edit(int32(a.Node.ID))
		list := writers.list
		i := c.find(s.Index, a)
		gone := list[i]
		// The oldest usually goes first, so it is the front that closes the gap.
		if c.rules.long && len(list) > fewWriters {
			copy(list[1:], list[:i])
			list[0], writers.list = nil, list[1:]
		} else {
			writers.list = slices.Delete(list, i, i+1)
		}
		c.suspects = slices.DeleteFunc(c.suspects, func(s suspectRead) bool { return slices.Contains(s.untried, gone) })
		c.dropWriter(gone)
		c.catchUp(a.Node.ID)
	}
}

func (c *isolation) find(saga int32, a *plan.Action) int {
	return slices.IndexFunc(c.writersAt(a.Node.ID), func(w *writer) bool { return w.saga == saga && w.action == a })
}

// alone says that its saga has no other undo in its service.
func (w *writer) alone() bool {
	a := w.action
	return !slices.ContainsFunc(a.Definition.Actions, func(o *plan.Action) bool { return o != a && o.Node == a.Node && o.UndoneBy != nil })
}

func (w *writer) bind(work *plan.Work, now scenarios.Duration) store.Args {
	return work.SQL.Bind(w.vars, w.id, now, plan.NoDice)
}

// after is the state once a work of the writer has run as well. One that fails changes nothing.
func (c *isolation) after(db *store.DB, s *store.State, w *writer, work *plan.Work, now scenarios.Duration) *store.State {
	if res := c.supposeWork(db, s, w, work, now); res != nil {
		return res.Next
	}
	return s
}

func (c *isolation) supposeWork(db *store.DB, s *store.State, w *writer, work *plan.Work, now scenarios.Duration) *store.Result {
	if work == nil || work.SQL == nil {
		return nil
	}
	return c.Suppose(db, s, work.SQL.Tx, w.bind(work, now))
}
