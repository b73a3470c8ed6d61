package check

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// pastRead is a read that may turn out to have been dirty.
type pastRead struct {
	saga int32
	work *plan.Work
	args store.Args
	// result follows from the data that it met, and Moment is for the stories.
	result       *store.Result `hash:"-"`
	trace.Moment `hash:"-"`
}

// harmless says that a read can at worst cost a saga: the step is refused, and so nothing comes of it.
func (c *isolation) harmless(q *pastRead) bool {
	return c.inVain(q) && q.work.Action.Step() && !c.rules.aftermath.mayFollow(q.work)
}

// inVain says that its work is refused, and that no `catch` has the saga do something else for that.
func (c *isolation) inVain(q *pastRead) bool { return q.result.Refused() && !c.rules.of(q.work).heeded }

// suspectRead is a read that is dirty if the undos of all these writers come to be tried.
type suspectRead struct {
	pastRead
	writers, untried []*writer
	// otherwise follows from the data that it met.
	otherwise *alternative `hash:"-"`
}

// harm is all of the read that bears on whether it is harmless.
func (s *suspectRead) harm() uint64 { return state.Bits(s.result.Refused(), s.otherwise.marker) }

// A read is judged at once against up to fewWriters writers, and against more in arrears.
// A search cannot wait, and so tries up to fewSets of their combinations, and then all together.
const (
	fewWriters = 3
	fewSets    = 256
)

// read looks for the undos that would have changed a transaction's answer.
func (c *isolation) read(t *txn.Txn) {
	pool := c.writersAt(t.Work.Action.Node.ID)
	if len(c.rules.of(t.Work).undos) == 0 || len(pool) == 0 {
		return
	}
	// An answer that is out of date would seem to differ for the sake of any undo.
	if t.Interleaved {
		if fresh := c.Suppose(t.DB, t.Before, t.Work.SQL.Tx, t.Args); fresh == nil || differs(t.Work, t.Result, fresh) >= 0 {
			return
		}
	}
	q := pastRead{t.Saga.Index, t.Work, t.Args, t.Result, t.Moment}
	if !c.quiet && (c.rules.long || len(pool) > fewSets) {
		c.postpone(t, q)
		return
	}
	candidates := c.candidates(&q, pool)
	late := len(candidates) > 0 && slices.ContainsFunc(pool, func(w *writer) bool { return w.saga != q.saga && c.late(w) })
	switch {
	case !c.quiet && (late || len(candidates) > fewWriters):
		c.postpone(t, q)
		return
	case late:
		c.deferRead(q, t.Before, pool)
		return
	}
	eachSmallest(candidates, fewSets, func(writers []*writer) bool {
		otherwise := c.reread(t.DB, t.Before, c.undo(t.DB, t.Before, q.At, pool, writers), &q, pool, writers)
		if otherwise != nil {
			c.addSuspect(suspectRead{q, writers, writers, otherwise})
		}
		return otherwise != nil
	})
}

func (c *isolation) candidates(q *pastRead, pool []*writer) []*writer {
	var found []*writer
	for _, w := range pool {
		if w.saga != q.saga && slices.Contains(c.rules.of(q.work).undos, w.action.UndoneBy) {
			found = append(found, w)
		}
	}
	return found
}

// eachSmallest tries each writer alone, and then the clean ones together: up to limit sets of them, and all at once.
// A set has one writer of a saga, which stands for that saga's undos down to its own.
func eachSmallest(writers []*writer, limit int, dirty func([]*writer) bool) {
	var clean []*writer
	for i, w := range writers {
		if !dirty(writers[i : i+1]) {
			clean = append(clean, w)
		}
	}
	sets := [][]*writer{nil}
	for _, w := range clean {
		for _, set := range sets {
			if slices.ContainsFunc(set, func(o *writer) bool { return o.saga == w.saga }) {
				continue
			}
			if len(sets) > limit {
				dirty(clean)
				return
			}
			if larger := append(slices.Clip(set), w); len(set) == 0 || !dirty(larger) {
				sets = append(sets, larger)
			}
		}
	}
}

func (c *isolation) addSuspect(s suspectRead) {
	if !slices.ContainsFunc(c.suspects, func(o suspectRead) bool {
		alike := o.saga == s.saga || c.quiet && c.harmless(&s.pastRead)
		return o.work == s.work && alike && o.harm() == s.harm() && slices.Equal(o.untried, s.untried)
	}) {
		c.suspects = append(c.suspects, s)
	}
}

// undo is the state after these writers' undos, the latest first. A saga undoes its later steps before an earlier one.
func (c *isolation) undo(db *store.DB, state *store.State, now scenarios.Duration, pool, writers []*writer) *store.State {
	whole := len(writers) == len(pool) || !slices.ContainsFunc(writers, func(w *writer) bool { return !w.alone() })
	if whole {
		pool = writers
	}
	for _, w := range slices.Backward(pool) {
		if whole || slices.ContainsFunc(writers, func(o *writer) bool { return o.saga == w.saga && o.action.Index <= w.action.Index }) {
			state = c.after(db, state, w, w.action.UndoneBy, now)
		}
	}
	return state
}

// alternative is what a read would have been told without some writes.
type alternative struct {
	*store.Result
	// marker says that all it was told of them is a word such as PENDING, which their confirms replace too.
	marker bool
}

// reread gives what the read would have been told in the state after these writers' undos, if that differs and no confirm excuses it.
func (c *isolation) reread(db *store.DB, before, state *store.State, q *pastRead, pool, writers []*writer) *alternative {
	tx := q.work.SQL.Tx
	if state.Hash == before.Hash {
		return nil
	}
	undone := c.Suppose(db, state, tx, q.args)
	if undone == nil || differs(q.work, q.result, undone) < 0 {
		return nil
	}
	state = before
	for _, w := range pool {
		if w.action.Confirm.SQL != nil && slices.ContainsFunc(writers, func(o *writer) bool { return o.saga == w.saga }) {
			state = c.after(db, state, w, w.action.Confirm, q.At)
		}
	}
	if state.Hash == before.Hash {
		return &alternative{Result: undone}
	}
	confirmed := c.Suppose(db, state, tx, q.args)
	if confirmed != nil && differs(q.work, undone, confirmed) < 0 {
		return nil
	}
	return &alternative{undone, confirmed != nil && q.work.Action.Definition.Reader && showsMarker(q.result, undone, confirmed)}
}

// undoTried takes an attempt at an undo, with the variables that it came with, whether or not it commits.
func (c *isolation) undoTried(s *plan.Saga, undone *plan.Action, db *store.DB, vars *plan.Vars, at trace.Moment) {
	if !c.ledgers.effect(s.Index, undone.Do).listed {
		return
	}
	w := c.writersAt(undone.Node.ID)[c.find(s.Index, undone)]
	if !c.quiet {
		c.seq++
		w.lastTry, w.tried = c.seq, at
		if c.late(w) {
			w.vars = vars
		}
	}
	c.resume(db, w, vars)
	kept := c.suspects[:0]
	for _, read := range c.suspects {
		if i := slices.Index(read.untried, w); i >= 0 {
			read.untried = slices.Concat(read.untried[:i], read.untried[i+1:])
		}
		if len(read.untried) > 0 {
			kept = append(kept, read)
		} else {
			c.reportDirty(&read.pastRead, read.writers, read.otherwise)
		}
	}
	c.suspects = kept
}

func (c *isolation) reportDirty(q *pastRead, writers []*writer, otherwise *alternative) {
	sagas := []int32{q.saga}
	for _, w := range writers {
		if c.plan.Sagas > FewSagas || !slices.Contains(sagas, w.saga) {
			sagas = append(sagas, w.saga)
		}
	}
	story := func() trace.Account {
		const shown = 3
		events := []int{q.Event}
		var names []string
		for _, w := range writers[:min(len(writers), shown)] {
			names, events = append(names, c.whose(w.saga, w.action.Do)), append(events, w.Event, w.tried.Event)
		}
		if len(writers) > shown {
			names = append(names, fmt.Sprintf("%d more", len(writers)-shown))
		}
		i := differs(q.work, q.result, otherwise.Result)
		got, would := tellAnswer(q.work, i, q.result, otherwise.Result), tellAnswer(q.work, i, otherwise.Result, q.result)
		read, writes := c.whose(q.saga, q.work), strings.Join(names, " and ")
		a := trace.Account{Events: events}
		a.Detail = fmt.Sprintf("At %s %s %s because of %s, which did not last: the undo came at %s.", q.At, read, got, writes, writers[len(writers)-1].tried.At)
		a.SetBeside(trace.Happened, "without "+writes, []trace.Difference{{What: read, Actual: got, Expected: would}})
		a.Retell(fmt.Sprintf("Without it, %s %s.", q.work.Role, would))
		return a
	}
	r := report{kind: DirtyRead, work: q.work, sagas: sagas, story: story, vanishes: c.inVain(q) || undoesAll(q.work)}
	r.unlessLeftover = c.inVain(q) && c.rules.aftermath.mayFollow(q.work)
	if c.harmless(q) || otherwise.marker {
		c.tell(r, true)
	} else {
		c.dirtyRead(r)
	}
}

// undoesAll says that a saga which aborts leaves nothing of a read behind: all its writes are undone, and no undo goes by what it read.
func undoesAll(read *plan.Work) bool {
	return !slices.ContainsFunc(read.Action.Definition.Actions, func(a *plan.Action) bool {
		informed := a.UndoneBy != nil && a.UndoneBy.SQL != nil && read.SQL.Informs(a.UndoneBy.SQL)
		return informed || a.Do.Writes() && (a.MayStay || !a.Step() && a.UndoneBy == nil && a.Undoes == nil)
	})
}
