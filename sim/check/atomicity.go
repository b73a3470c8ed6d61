package check

import (
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Saga is one run of a saga, and the ledger of what has really happened to it.
type Saga struct {
	Run  int32
	ID   store.Value
	Kind *plan.Definition
	// Effects has an entry for each work.
	Effects []Effect
	// Skipped has a bit for each step that was passed over.
	Skipped            uint64
	Completed, Aborted bool
	ended              Moment
}

// Effect is what one work has done.
type Effect struct {
	flags effectFlags
	// at and result are those of the last commit that changed data, or of the prepare.
	at     Moment
	result *store.Result
}

type effectFlags uint8

const (
	committed effectFlags = 1 << iota
	changed
	// standing is a change that no undo has followed.
	standing
	prepared
	// listed is a commit that is among the writers.
	listed
)

// Committed says whether the work has ever committed.
func (s *Saga) Committed(work *plan.Work) bool { return s.Effects[work.Index].flags&committed != 0 }

// Hash goes on with the ledger.
func (s *Saga) Hash(h store.Hash) store.Hash {
	const bits = 5
	var packed uint64
	for i := range s.Effects {
		if packed = packed<<bits | uint64(s.Effects[i].flags); i%(64/bits) == 64/bits-1 {
			h, packed = h.Mix(packed), 0
		}
	}
	var ends uint64
	if s.Completed {
		ends = 1
	}
	if s.Aborted {
		ends |= 2
	}
	return h.Mix(packed<<2 | ends).Mix(s.Skipped)
}

// Prepare notes that a step is prepared.
func (s *Saga) Prepare(work *plan.Work, res *store.Result, at Moment) {
	e := &s.Effects[work.Index]
	if e.flags |= prepared; e.flags&changed == 0 {
		e.at, e.result = at, res
	}
}

// Unprepare notes that a step is prepared no longer.
func (s *Saga) Unprepare(work *plan.Work) { s.Effects[work.Index].flags &^= prepared }

func (c *Checker) effect(t *Txn) {
	s, e := t.Saga, &t.Saga.Effects[t.Work.Index]
	altered := t.Result != nil && t.Result.Altered
	if altered && e.flags&changed != 0 {
		c.Report(key(DuplicateEffect, t.Work), func() (string, []int) {
			return fmt.Sprintf("%s ran twice, at %s and at %s%s. The second run %s.",
				c.whose(s.Run, t.Work), e.at.At, t.At, t.Again, did(t.Result)), []int{e.at.Event, t.Event}
		}, s.Run)
	}
	if undone := t.Work.Compensates(); undone != nil {
		if altered && !s.Committed(undone.Do) {
			c.Report(key(EmptyUndo, t.Work), func() (string, []int) {
				return fmt.Sprintf("%s ran at %s, when %s had not committed and there was nothing to take back. It %s.",
					c.whose(s.Run, t.Work), t.At, undone.Name, did(t.Result)), []int{t.Event}
			}, s.Run)
		}
		if undone.UndoneBy != nil {
			s.Effects[undone.Do.Index].flags &^= standing
		}
	}
	if e.flags |= committed; altered {
		e.flags, e.at, e.result = e.flags|changed|standing, t.Moment, t.Result
	}
}

// Ended takes an outcome that some node has given the saga. Final says that no undo of a step can follow it.
func (c *Checker) Ended(s *Saga, outcome scenarios.Outcome, at Moment, final bool) {
	first, other := scenarios.Aborted, s.Aborted
	if outcome == scenarios.Aborted {
		first, other = scenarios.Completed, s.Completed
	}
	if other && s.Completed != s.Aborted {
		c.Report(trace.Key{Kind: SplitOutcome}, func() (string, []int) {
			return fmt.Sprintf("%s was ended both ways: %s at %s, and %s at %s.", c.plan.ID(s.Run), first, s.ended.At, outcome, at.At),
				[]int{s.ended.Event, at.Event}
		}, s.Run)
	}
	s.Completed, s.Aborted, s.ended = s.Completed || outcome == scenarios.Completed, s.Aborted || outcome == scenarios.Aborted, at
	if final && outcome == scenarios.Completed {
		c.release(s, (*plan.Action).Step)
	}
}

// atomicity checks that a saga did all of its work, or none.
func (c *Checker) atomicity(s *Saga, outcome scenarios.Outcome) {
	for _, a := range s.Kind.Actions {
		switch {
		case outcome == scenarios.Aborted || outcome == scenarios.NotStarted:
			c.orphan(s, a, outcome)
		case outcome == scenarios.Completed && a.Step() && s.Skipped&a.Bit() == 0:
			c.missing(s, a.Do)
			c.missing(s, a.Confirm)
		}
	}
}

func (c *Checker) orphan(s *Saga, a *plan.Action, outcome scenarios.Outcome) {
	e := &s.Effects[a.Do.Index]
	owesUndo := a.Step() && !a.MayStay || a.Handler != nil && a.UndoneBy != nil
	if e.flags&prepared == 0 && (e.flags&standing == 0 || !owesUndo) {
		return
	}
	c.Report(key(Orphan, a.Do), func() (string, []int) {
		end, events := "aborted", []int{e.at.Event, s.ended.Event}
		if outcome == scenarios.NotStarted {
			end, events = "never started", events[:1]
		}
		if e.flags&prepared != 0 {
			return fmt.Sprintf("%s %s, but its %s is left prepared in %s, and holds its locks for good.", c.plan.ID(s.Run), end, a.Name, a.Node.Name), events
		}
		return fmt.Sprintf("%s %s, but no undo followed its %s, which at %s %s.", c.plan.ID(s.Run), end, a.Name, e.at.At, did(e.result)), events
	}, s.Run)
}

func (c *Checker) missing(s *Saga, work *plan.Work) {
	if work.SQL != nil && !s.Committed(work) {
		c.Report(key(MissingEffect, work), func() (string, []int) {
			return fmt.Sprintf("%s completed at %s, but its %s never committed in %s.", c.plan.ID(s.Run), s.ended.At, work.Role, work.Action.Node.Name),
				[]int{s.ended.Event}
		}, s.Run)
	}
}

// Prepared says whether a step is prepared.
func (s *Saga) Prepared(work *plan.Work) bool { return s.Effects[work.Index].flags&prepared != 0 }
