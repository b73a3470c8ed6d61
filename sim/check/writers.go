package check

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// writer is a do that has committed, and may yet be undone.
type writer struct {
	run    int32
	id     store.Value
	action *plan.Action
	vars   *plan.Vars
	Moment
	// seq is when it committed and lastTry when its undo was last tried, which only a backlog asks.
	seq, lastTry int
	tried        Moment
}

// tentative keeps the list of writers up to date with a commit, and gives the writer that it adds, if any.
func (c *Checker) tentative(t *Txn) *writer {
	a := t.Work.Action
	if undone := t.Work.Compensates(); undone != nil || t.Work.Phase == scenarios.Confirm {
		c.release(t.Saga, func(o *plan.Action) bool { return o == a || o == undone })
		return nil
	}
	e := &t.Saga.Effects[t.Work.Index]
	if !c.rules.of(t.Work).tentative || e.flags&listed != 0 {
		return nil
	}
	e.flags |= listed
	w := &writer{run: t.Saga.Run, id: t.Saga.ID, action: a, vars: t.Vars, Moment: t.Moment, seq: c.seq, lastTry: -1}
	c.writers[a.Node.ID] = append(c.writers[a.Node.ID], w)
	return w
}

// release forgets some of a saga's writers, whose undo has run or never will.
func (c *Checker) release(s *Saga, which func(*plan.Action) bool) {
	for _, a := range s.Kind.Actions {
		e := &s.Effects[a.Do.Index]
		if e.flags&listed == 0 || !which(a) {
			continue
		}
		e.flags &^= listed
		list := c.writers[a.Node.ID]
		i := c.find(s.Run, a)
		gone := list[i]
		// The oldest usually goes first, so it is the front that closes the gap.
		if c.rules.long {
			copy(list[1:], list[:i])
			list[0], c.writers[a.Node.ID] = nil, list[1:]
		} else {
			c.writers[a.Node.ID] = slices.Delete(list, i, i+1)
		}
		c.suspicions = slices.DeleteFunc(c.suspicions, func(s suspicion) bool { return slices.Contains(s.untried, gone) })
		c.dismiss(gone)
		c.catchUp(a.Node.ID)
	}
}

func (c *Checker) find(run int32, a *plan.Action) int {
	return slices.IndexFunc(c.writers[a.Node.ID], func(w *writer) bool { return w.run == run && w.action == a })
}

// alone says that its saga has no other undo in its service.
func (w *writer) alone() bool {
	a := w.action
	return !slices.ContainsFunc(a.Definition.Actions, func(o *plan.Action) bool { return o != a && o.Node == a.Node && o.UndoneBy != nil })
}

func (w *writer) bind(work *plan.Work, now scenarios.Duration) store.Args {
	return work.SQL.Bind(w.vars, w.id, now, func() uint64 { return 0 })
}

// after is the state once a work of the writer has run as well. One that fails changes nothing.
func (c *Checker) after(db *store.DB, s *store.State, w *writer, work *plan.Work, now scenarios.Duration) *store.State {
	if res := c.supposeWork(db, s, w, work, now); res != nil {
		return res.Next
	}
	return s
}

func (c *Checker) supposeWork(db *store.DB, s *store.State, w *writer, work *plan.Work, now scenarios.Duration) *store.Result {
	if work == nil || work.SQL == nil {
		return nil
	}
	return c.suppose(db, s, work.SQL.Tx, w.bind(work, now))
}
