package moment

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Outcomes is the order in which a Moment counts sagas.
var Outcomes = [...]scenarios.Outcome{
	scenarios.Running, scenarios.Completed, scenarios.Aborted, scenarios.Parked, scenarios.Stuck, scenarios.NotStarted,
}

// Saga is how one saga stands.
type Saga struct {
	Index      int32
	Definition *plan.Definition
	Outcome    scenarios.Outcome
	// Parked is the work that holds the saga up. Unless it is Final, it waits for a person.
	Parked []*plan.Work

	// ended is how it was ended, which parked work can hide.
	ended scenarios.Outcome
	// states has an entry for each of Definition.Actions. latest has the row that a `for_each` has got to, in the place of its first.
	states []Tag
	latest []*plan.Action
	loops  trace.Loops
}

// Unfinished says that what the saga has written may yet be taken back.
func (s *Saga) Unfinished() bool {
	return s.Outcome == scenarios.Running || s.Outcome == scenarios.Parked || s.Outcome == scenarios.Stuck
}

func (f *folder) setOutcome(s *Saga, outcome scenarios.Outcome) {
	if outcome == s.Outcome {
		return
	}
	counts := f.Outcomes
	if s.Outcome != "" {
		counts[slices.Index(Outcomes[:], s.Outcome)]--
	}
	counts[slices.Index(Outcomes[:], outcome)]++
	set(f.j, &f.Outcomes, counts)
	set(f.j, &s.Outcome, outcome)
}

func (f *folder) foldSaga(e *trace.Event) {
	if e.Saga == trace.NoSaga {
		return
	}
	s := f.sagas[e.Saga]
	if s == nil {
		kind := f.Plan.Group(e.Saga).Definition
		s = &Saga{Index: e.Saga, Definition: kind, ended: scenarios.Running, loops: f.Loops}
		s.states, s.latest = make([]Tag, len(kind.Actions)), make([]*plan.Action, len(kind.Actions))
		f.sagas[e.Saga] = s
		push(f.j, &f.Sagas, s)
	}
	switch {
	case e.Kind == trace.Ended && s.ended != scenarios.Aborted:
		s.ended = e.Outcome
	case e.Kind == trace.TurnedAway, e.Kind == trace.Lost && e.Message.Kind == protocol.Start && !slices.ContainsFunc(s.states, Tag.set):
		s.ended = scenarios.NotStarted
	case e.Kind == trace.Started && s.ended == scenarios.NotStarted:
		s.ended = scenarios.Running
	case e.Kind == trace.Parked:
		set(f.j, &s.Parked, append(slices.Clip(s.Parked), e.Work))
	case e.Kind == trace.Answered, e.Kind == trace.Abandoned, f.Plan.Coordinator != e.Node && answers(e) && (!f.Plan.Coordinated() || !e.Work.Action.Step()):
		if i := slices.Index(s.Parked, e.Work); i >= 0 {
			set(f.j, &s.Parked, slices.Concat(s.Parked[:i], s.Parked[i+1:]))
		}
	}
	if len(s.Parked) > 0 {
		f.setOutcome(s, scenarios.Parked)
	} else {
		f.setOutcome(s, s.ended)
	}
	f.foldStep(s, e)
}

func answers(e *trace.Event) bool {
	return e.Kind == trace.Committed || e.Kind == trace.Refused || e.Kind == trace.Barred || e.Kind == trace.Repeated
}

var rolledBack, caught = Tag{Undone, "rolled back"}, Tag{Refused, "refused, caught"}

// stepState is what an event makes of its step. Where the service and the coordinator disagree, it shows the latest word.
func (f *folder) stepState(e *trace.Event, was Tag) Tag {
	doing := map[scenarios.Phase]string{scenarios.Undo: "undoing", scenarios.Confirm: "confirming"}[e.Work.Phase]
	if f.twoPhase(e.Work) {
		doing = map[scenarios.Phase]string{
			scenarios.Do: "preparing", scenarios.Precommit: "pre-committing", scenarios.Undo: "aborting", scenarios.Confirm: "committing",
		}[e.Work.Phase]
	}
	// A rollback is final, whatever the coordinator goes on to say. One transaction may be tried again.
	if was == rolledBack && e.Kind != trace.Prepared && !f.Plan.OneTransaction() {
		return was
	}
	if was == caught {
		return was
	}
	switch e.Kind {
	case trace.Caught:
		return caught
	case trace.Executed:
		if f.inWhole(e) {
			return uncommitted
		}
		if !was.set() || was.Look == Waiting {
			return Tag{Asked, doing}
		}
	case trace.Missed:
		return Tag{Refused, "no " + e.Work.Action.Await.Name}
	case trace.Asked:
		if e.Attempt > 1 {
			return Tag{Retry, join(doing, try(e.Attempt, e.Work))}
		}
		return Tag{Asked, doing}
	case trace.Queued, trace.Sent:
		if !was.set() || e.Work.Phase == scenarios.Undo && was.Look == Done {
			return Tag{Asked, doing}
		}
	case trace.Committed, trace.Repeated, trace.Answered:
		switch {
		case e.Verdict == protocol.Refused:
			return Tag{Refused, "refused"}
		case e.Verdict == protocol.Failed, was.Look == Undone, was.Look == Skipped, was.Look == Done && e.Kind != trace.Committed:
		case e.Work.Phase == scenarios.Undo:
			return Tag{Undone, "undone"}
		case f.twoPhase(e.Work) && e.Work.Phase == scenarios.Do && e.Kind != trace.Committed:
			return Tag{Prepared, "prepared"}
		case e.Work.Phase == scenarios.Precommit:
			return Tag{Prepared, "pre-committed"}
		default:
			return Tag{Look: Done}
		}
		if e.Kind == trace.Committed && e.Work.Phase == scenarios.Do {
			return Tag{Failed, "ran after its undo"}
		}
	case trace.Failed:
		return Tag{Failed, join(doing, "error")}
	case trace.Barred:
		if e.Work.Compensates() != nil {
			return Tag{Undone, "nothing to undo"}
		}
	case trace.Released:
		if e.Work.Phase == scenarios.Undo {
			return rolledBack
		}
	case trace.Refused, trace.Skipped, trace.Waiting, trace.Prepared, trace.Precommitted, trace.Joined, trace.Awaiting, trace.Locked:
		return f.tag(e)
	case trace.TimedOut, trace.Abandoned, trace.Dismissed, trace.Hung, trace.Parked:
		tag := f.tag(e)
		return Tag{tag.Look, join(doing, tag.Word)}
	}
	return was
}

func join(a, b string) string {
	if a == "" {
		return b
	}
	return a + ", " + b
}
