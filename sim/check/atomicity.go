package check

import (
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// atomicity checks that each saga does all of its work once, or none of it.
type atomicity struct {
	*Findings
	ledgers *ledgers
	// unread takes the moments of a search, which tells no stories.
	unread moments
	// excused is told of a do whose undo has changed nothing, and counts all the same.
	excused func(do *plan.Work)
	// inVain is told of an undo that has changed nothing, and does not count.
	inVain func(undo *txn.Txn)
}

func (c *atomicity) editMoments(s *plan.Saga, work *plan.Work) *moments {
	if c.quiet {
		return &c.unread
	}
	l := c.ledgers.Edit(s.Index)
	l.moments = state.Filled(l.moments, len(s.Definition.Works))
	return &l.moments[work.Index]
}

func (c *atomicity) prepared(t *txn.Txn) {
	e := c.ledgers.editEffect(t.Saga, t.Work)
	e.prepared = true
	if !e.changed {
		e.result, c.editMoments(t.Saga, t.Work).result = t.Result, t.Moment
	}
}

func (c *atomicity) released(d *txn.Decision) {
	for _, do := range d.Branch.Steps() {
		c.ledgers.editEffect(d.Saga, do).prepared = false
	}
}

func (c *atomicity) committed(t *txn.Txn) {
	saga, altered := t.Saga.Index, t.Result != nil && t.Result.Altered
	again := c.ledgers.effect(saga, t.Work).changed
	if t.Occasion != 0 && altered {
		again = c.ledgers.changeOn(t.Saga, t.Work, t.Occasion)
	}
	if altered && again {
		c.reportAccount(key(DuplicateEffect, t.Work), func() trace.Account {
			first := c.ledgers.Get(saga).moments[t.Work.Index].result
			a := trace.Account{Events: []int{first.Event, t.Event}}
			a.Detail = fmt.Sprintf("%s ran twice, at %s and at %s%s.", c.whose(saga, t.Work), first.At, t.At, t.Again)
			a.SetBeside(trace.Happened, "had it run once", beforeAndAfter(t.Result))
			a.Retell("The second run " + did(t.Result) + ".")
			return a
		}, saga)
	}
	if undone := t.Work.Compensates(); undone != nil {
		c.undone(t, undone, altered)
		if altered && !again {
			c.undoneAgain(t, undone)
		}
	}
	e := c.ledgers.editEffect(t.Saga, t.Work)
	e.committed = true
	if altered {
		e.changed, e.standing, e.result = true, true, t.Result
		c.editMoments(t.Saga, t.Work).result = t.Moment
	}
}

func (c *atomicity) undone(t *txn.Txn, a *plan.Action, altered bool) {
	saga, do := t.Saga.Index, c.ledgers.editEffect(t.Saga, a.Do)
	if altered && !do.committed {
		c.Report(key(EmptyUndo, t.Work), func() (string, []int) {
			return fmt.Sprintf("%s ran at %s, when %s had not committed and there was nothing to take back. It %s.",
				c.whose(saga, t.Work), t.At, a.Name, did(t.Result)), []int{t.Event}
		}, saga)
	}
	idle := t.Result != nil && !altered && do.standing
	if idle && !untouched(t, do.result) {
		idle = false
		c.excused(a.Do)
	}
	if idle {
		c.inVain(t)
	}
	if a.UndoneBy != nil {
		do.standing, c.editMoments(t.Saga, a.Do).undo = idle, t.Moment
	}
}

func (c *atomicity) ended(s *plan.Saga, outcome scenarios.Outcome, at trace.Moment) {
	l := c.ledgers.Edit(s.Index)
	first, contradicts := scenarios.Aborted, l.aborted && !l.completed
	if outcome == scenarios.Aborted {
		first, contradicts = scenarios.Completed, l.completed && !l.aborted
	}
	if contradicts {
		c.Report(trace.Key{Kind: SplitOutcome}, func() (string, []int) {
			return fmt.Sprintf("%s was ended both ways: %s at %s, and %s at %s.", s.ID, first, l.ended.At, outcome, at.At),
				[]int{l.ended.Event, at.Event}
		}, s.Index)
	}
	l.completed = l.completed || outcome == scenarios.Completed
	l.aborted = l.aborted || outcome == scenarios.Aborted
	l.ended = at
}

func (c *atomicity) retire(s *plan.Saga, outcome scenarios.Outcome) {
	skipped, caught := c.ledgers.Get(s.Index).skipped, c.ledgers.Get(s.Index).caught
	for _, a := range s.Definition.Actions {
		switch {
		case outcome == scenarios.Aborted || outcome == scenarios.NotStarted:
			c.orphan(s, a, outcome)
		case outcome == scenarios.Completed && a.Step() && caught&a.Bit() != 0:
			c.orphan(s, a, outcome)
		case outcome == scenarios.Completed && a.Step() && skipped&a.Bit() == 0:
			c.missing(s, a.Do)
			c.missing(s, a.Confirm)
		}
	}
}

// owesUndo says that an action's effect must not outlast its saga's abort.
func owesUndo(a *plan.Action) bool {
	return a.Step() && !a.MayStay || a.Handler != nil && a.UndoneBy != nil
}

func (c *atomicity) orphan(s *plan.Saga, a *plan.Action, outcome scenarios.Outcome) {
	e := c.ledgers.effect(s.Index, a.Do)
	if !e.prepared && (!e.standing || !owesUndo(a)) {
		return
	}
	c.reportAccount(key(Orphan, a.Do), func() (told trace.Account) {
		told.Detail, told.Events = c.tellOrphan(s, a, outcome)
		if !e.prepared {
			// Others may have written these rows since, so the heads name a moment and not the end of the run.
			told.SetBeside("after "+a.Name, "before it", beforeAndAfter(e.result))
		}
		return told
	}, s.Index)
}

func (c *atomicity) tellOrphan(s *plan.Saga, a *plan.Action, outcome scenarios.Outcome) (string, []int) {
	e, when := c.ledgers.effect(s.Index, a.Do), c.ledgers.Get(s.Index).moments[a.Do.Index]
	end, events := "aborted", []int{when.result.Event, c.ledgers.Get(s.Index).ended.Event}
	if outcome == scenarios.NotStarted {
		end, events = "never started", events[:1]
	}
	if outcome == scenarios.Completed {
		end = "went on as if " + a.Name + " had been refused"
	}
	if e.prepared {
		return fmt.Sprintf("%s %s, but its %s is left prepared in %s, and holds its locks for good.", s.ID, end, a.Name, a.Node.Name), events
	}
	if a.UndoneBy != nil && when.undo.Event > when.result.Event {
		return fmt.Sprintf("%s %s, but its %s changed nothing at %s. Its %s still stands, which at %s %s.",
			s.ID, end, a.UndoneBy.Role, when.undo.At, a.Name, when.result.At, did(e.result)), append(events, when.undo.Event)
	}
	return fmt.Sprintf("%s %s, but no undo followed its %s, which at %s %s.", s.ID, end, a.Name, when.result.At, did(e.result)), events
}

func (c *atomicity) missing(s *plan.Saga, work *plan.Work) {
	if work.SQL == nil || c.ledgers.effect(s.Index, work).committed {
		return
	}
	c.Report(key(MissingEffect, work), func() (string, []int) {
		ended := c.ledgers.Get(s.Index).ended
		return fmt.Sprintf("%s completed at %s, but its %s never committed in %s.", s.ID, ended.At, work.Role, work.Action.Node.Name),
			[]int{ended.Event}
	}, s.Index)
}
