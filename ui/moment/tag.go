package moment

import (
	"cmp"
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

var fixedTags = map[trace.Kind]Tag{
	trace.Blocked: {Waiting, "was queued"}, trace.Lost: {Lost, "lost"}, trace.TurnedAway: {Refused, "turned away"},
	trace.Repeated: {Copy, "seen before"}, trace.Skipped: {Skipped, "skipped"},
	trace.Resumed: {Retry, "goes on"}, trace.Refused: {Refused, "refused"},
	trace.Prepared: {Prepared, "prepared"}, trace.Expired: {Timer, "mark expires"}, trace.Ignored: {Skipped, "ignored"},
	trace.TimedOut: {Timer, "timed out"}, trace.Abandoned: {Failed, "given up"}, trace.Dismissed: {Failed, "dropped"},
	trace.Hung: {Waiting, "left hanging"}, trace.Swept: {Retry, "tried again"}, trace.DeadlinePassed: {Timer, "deadline"},
	trace.Forgotten: {Crashed, "saga forgotten"}, trace.Wiped: {Crashed, "tables lost"}, trace.Rebuilt: {Restarted, "tables rebuilt"},
	trace.Duplicated: {Copy, "duplicated"}, trace.Precommitted: {Prepared, "pre-committed"}, trace.Inquired: {Timer, "asks the others"},
	trace.Caught: {Skipped, "refusal caught"},
}

// tag is the zero Tag for plumbing.
func (f *folder) tag(e *trace.Event) Tag {
	switch e.Kind {
	case trace.Stalled:
		return Tag{Waiting, "waits for " + f.Name(e.Node)}
	case trace.Dropped:
		if e.Fault == "" {
			return Tag{Lost, "not acknowledged"}
		}
		return Tag{Lost, "dropped"}
	case trace.Delayed:
		if e.Until == scenarios.Forever {
			return Tag{Late, "held"}
		}
		return Tag{Late, "late"}
	case trace.Barred:
		if e.Work.Compensates() != nil {
			return Tag{Skipped, "nothing to undo"}
		}
		return Tag{Skipped, "barred"}
	case trace.Joined:
		return Tag{Waiting, "needs " + e.Note}
	case trace.Waiting:
		if len(e.Others) > 0 {
			return Tag{Waiting, "waits for " + f.Plan.Whose(e.Others[0])}
		}
		return Tag{Waiting, "waits"}
	case trace.Committed:
		if e.Work.Compensates() != nil {
			return Tag{Undone, "undone"}
		}
		if e.Work.Action.Job != nil && len(e.Changes) == 0 {
			return Tag{} // What it emits has the line.
		}
		return Tag{Done, "done"}
	case trace.Released:
		if e.Work.Phase == scenarios.Undo {
			return Tag{Undone, "rolled back"}
		}
	case trace.DecidedAlone:
		if e.Work.Phase == scenarios.Undo {
			return Tag{Timer, "aborts alone"}
		}
		return Tag{Timer, "commits alone"}
	case trace.Pausing:
		return Tag{Retry, "retry in " + (e.Until - e.At).String()}
	case trace.Parked:
		if e.Work.Final() {
			return Tag{Failed, "stopped for good"}
		}
		return Tag{Parked, "parked"}
	case trace.Noticed:
		return Tag{Parked, e.Note + " for a person"}
	case trace.Ended:
		return Tag{OutcomeLook(e.Outcome), f.Plan.ID(e.Saga) + " " + string(e.Outcome)}
	case trace.Down:
		if e.Fault == scenarios.Crash {
			return Tag{Crashed, f.Name(e.Node) + " crashes"}
		}
		return Tag{Crashed, f.Name(e.Node) + " is down"}
	case trace.Up:
		return Tag{Restarted, f.Name(e.Node) + " is up"}
	case trace.Cut:
		return Tag{Crashed, "cut off from " + f.Name(e.Peer)}
	case trace.Healed:
		return Tag{Restarted, "reaches " + f.Name(e.Peer)}
	case trace.Found:
		return Tag{Found, e.Finding.Kind}
	}
	return cmp.Or(f.outsideTag(e), fixedTags[e.Kind])
}

// outsideTag is tag for what signals, jobs and open transactions do.
func (f *folder) outsideTag(e *trace.Event) Tag {
	switch e.Kind {
	case trace.Awaiting:
		return Tag{Waiting, "awaits " + e.Work.Action.Await.Name}
	case trace.Signalled:
		if f.Plan.Group(e.Saga).Definition.Signals[e.Message.Slot].Cancels {
			return Tag{Signalled, "cancels"}
		}
		return Tag{Signalled, "taken"}
	case trace.Missed:
		return Tag{Timer, "got no " + e.Work.Action.Await.Name}
	case trace.Polled:
		return Tag{Signalled, "emits " + strings.Join(e.Work.Action.Job.Emit, ", ")}
	case trace.Executed:
		if f.loners[e.Move] == nil {
			return Tag{Statement, statementWords(e)}
		}
	case trace.Locked:
		return Tag{Waiting, "waits for " + f.awaited(e)}
	case trace.Failed:
		return Tag{Failed, failureWord(e.Note)}
	}
	return Tag{}
}

// failureWord tells the errors that a race brings from all others.
func failureWord(why string) string {
	switch {
	case why == txn.Deadlock:
		return "deadlocked"
	case strings.HasSuffix(why, store.SinceSnapshot):
		return "cannot serialize"
	}
	return "error"
}

// OutcomeLook is how an outcome is drawn.
func OutcomeLook(o scenarios.Outcome) Look {
	return cmp.Or(map[scenarios.Outcome]Look{
		scenarios.Running: Asked, scenarios.Completed: Completed, scenarios.Aborted: Aborted, scenarios.Parked: Parked, scenarios.Stuck: Failed,
	}[o], Skipped)
}

func try(attempt int32, w *plan.Work) string {
	if w.Endless() || int(attempt) > w.Retries+1 {
		return fmt.Sprintf("try %d", attempt)
	}
	return fmt.Sprintf("try %d of %d", attempt, w.Retries+1)
}
