package trace

import (
	"fmt"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// tellOutside words what signals, jobs and open transactions do.
func (t Teller) tellOutside(e *Event) string {
	switch e.Kind {
	case Awaiting:
		return fmt.Sprintf("holds %s back for the signal %s%s", t.Role(e), e.Work.Action.Await.Name, until(", until ", e.Until, ""))
	case Signalled:
		if t.Plan.Group(e.Saga).Definition.Signals[e.Message.Slot].Cancels {
			return "cancels the saga, on the signal " + e.Message.Event
		}
		return "takes the signal " + e.Message.Event
	case Missed:
		a := e.Work.Action
		return fmt.Sprintf("has waited %s for the signal %s, which counts as the refusal of %s", a.AwaitFor, a.Await.Name, a.Name)
	case Caught:
		return fmt.Sprintf("goes on past the refusal of %s, with %s = 1", t.Role(e), e.Work.Action.Catch)
	case Polled:
		return t.tellPolled(e)
	case Executed:
		return t.tellExecuted(e)
	}
	return t.Role(e) + " waits for " + t.TellLock(e.Saga, e.Note, e.Others)
}

// Connection is what a request waits for when its service has none left.
const Connection = "a free connection"

// TellLock names what a saga waits for, and who has it.
func (t *Trace) TellLock(saga int32, wanted string, holders []int32) string {
	switch {
	case wanted == Connection:
		return wanted
	case holders[0] == saga && saga != NoSaga:
		return wanted + ", which another transaction of " + t.Plan.ID(saga) + " has locked"
	}
	return wanted + ", which " + t.Plan.Whose(holders[0]) + " has locked"
}

func (t Teller) tellPolled(e *Event) string {
	told := fmt.Sprintf("runs %s, which publishes %s for %d of its rows", t.Role(e), strings.Join(e.Work.Action.Job.Emit, " and "), e.Attempt)
	if e.Note != "" {
		told += "; no saga under way has the id " + e.Note
	}
	return told
}

func (t Teller) tellExecuted(e *Event) string {
	told := fmt.Sprintf("runs %s of %s", Statement(e), t.Role(e))
	switch {
	case len(e.Changes) > 0:
		return told + ", not yet committed" + tellChanges(e)
	case e.Work.SQL.Tx.Statements[e.Attempt].Guard:
		return told + ": it is met"
	case e.Note == NoRow:
		return told + ": it finds no row"
	case e.Note != "":
		return told + ": it reads " + e.Note
	}
	return told + ", which changes nothing"
}

// Statement names that of an Executed event by its verb: the `require`, the UPDATE.
func Statement(e *Event) string {
	if e.Work.SQL.Tx.Statements[e.Attempt].Guard {
		return "the `require`"
	}
	return "the " + Verb(e)
}

// Verb is that of an Executed event's statement.
func Verb(e *Event) string {
	verbs := [...]string{store.Select: "SELECT", store.Insert: "INSERT", store.Update: "UPDATE", store.Delete: "DELETE"}
	return verbs[e.Work.SQL.Tx.Statements[e.Attempt].Verb]
}

// NoRow is the Note of an Executed event whose SELECT has found none. That of one which has tells the row: balance = 50.
const NoRow = "no row"

func whySkipped(step *plan.Action) string {
	switch {
	case step.Each != nil && step.When != nil:
		return ", as its `when` is not true or its `for_each` gives no such row"
	case step.Each != nil && step.Row == 0 && step.Catch == "":
		return ", as its `for_each` gives no row"
	case step.Each != nil:
		return ", as its `for_each` gives no such row"
	case step.When == nil:
		return ", as its refusal was caught"
	}
	return ", as its `when` is not true"
}

// Signals says that a message is a signal, or brings one to a handler.
func (t *Trace) Signals(m *protocol.Message) bool { return m.From == t.Plan.Client && m.Event != "" }
