package tui

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// subject is a work that the current beat is about, and the event that tells of it.
type subject struct {
	*trace.Event
	index int
	work  *plan.Work
	// decisive says that the event is what has come of the work, and not only a message or a timer for it.
	decisive bool
	evidence sim.Evidence
}

// subjectsOf lists the works that the beat decides, after the one whose message or timer has set it off.
func subjectsOf(r *moment.Run) (all []subject) {
	events := r.Step()
	var cause *subject
	for i := range events {
		e := &events[i]
		s := subject{Event: e, index: r.Beat().Events - len(events) + i, work: e.Work, decisive: sim.Decisive(e)}
		if s.work == nil && e.Message != nil {
			s.work = e.Message.Subject()
		}
		switch {
		case s.work == nil || r.Unused(e):
		case e.Kind == trace.Polled && slices.ContainsFunc(all, s.sameAction):
		case s.decisive:
			// What comes of a work includes its statements so far.
			all = append(slices.DeleteFunc(all, func(o subject) bool { return o.Kind == trace.Executed && o.Saga == s.Saga && o.work == s.work }), s)
		case cause == nil && len(all) == 0 && !r.AtEnd():
			cause = &s
		}
	}
	if cause == nil || slices.ContainsFunc(all, cause.sameAction) {
		return all
	}
	// The messages of a commit protocol are about the step itself.
	if cause.work.SQL == nil && cause.work.Action.Node.Prepares {
		cause.work = cause.work.Action.Do
	}
	return slices.Insert(all, 0, *cause)
}

func (s subject) sameAction(o subject) bool {
	return s.Saga == o.Saga && s.work.Action == o.work.Action
}

// leading is the first subject that is decided, if any is.
func leading(all []subject) subject {
	return all[max(0, slices.IndexFunc(all, func(s subject) bool { return s.decisive }))]
}

// place is that of the SQL which has had the last word.
func (s subject) place(r *moment.Run) scenarios.Pos {
	clauses := s.work.Clauses()
	if len(clauses) == 0 {
		return r.Plan.Pos(s.work.Action)
	}
	kind, statement := plan.WorkClause, 0
	switch x := s.evidence.Work; {
	case s.Kind == trace.Executed:
		statement = int(s.Attempt)
	case s.Kind == trace.Waiting && len(s.Others) == 0:
		kind = plan.WaitClause
	case s.Kind == trace.Skipped:
		kind = plan.WhenClause
	case x != nil && (s.Kind == trace.Refused || s.Kind == trace.Failed || s.Kind == trace.Locked):
		statement = max(0, len(x.Statements)-1)
	}
	if i := slices.IndexFunc(clauses, func(c plan.Clause) bool { return c.Kind == kind }); i >= 0 {
		return clauses[i].Quotes()[statement].Pos
	}
	return clauses[0].Pos()
}
