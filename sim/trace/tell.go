package trace

import (
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
)

// Plumbing says that an event only moves a message along or keeps the books, and that a story can leave it out.
func (e *Event) Plumbing() bool {
	return e.Kind.plumbing() || e.Kind == Answered && e.Verdict == protocol.Succeeded
}

func (k Kind) plumbing() bool {
	return k == Queued || k == Cleared || k == Sent || k == Arrived || k == Marked || k == Started
}

// Label is a message's short name: charge, charge #2, charge.reply (refused), reserve 2/3.
func (l Loops) Label(m *protocol.Message) string { return m.Role() + l.RowOf(m) + Remarks(m) }

// Remarks is what follows a message's name in its Label: its attempt and its answer, where they are news.
func Remarks(m *protocol.Message) (remarks string) {
	if m.Attempt > 1 {
		remarks += fmt.Sprintf(" #%d", m.Attempt)
	}
	if m.Verdict != protocol.Succeeded || m.Kind == protocol.Report {
		remarks += " (" + Answer(m) + ")"
	}
	return remarks
}

// Answer is what a reply or a report says, in a word or two.
func Answer(m *protocol.Message) string {
	switch {
	case m.Kind != protocol.Report:
		return m.Verdict.String()
	case m.Verdict == protocol.Succeeded:
		return "pre-committed"
	}
	return "not pre-committed"
}

// Teller words the events of a trace, which may be a piece of a run, with the loops of the whole run.
type Teller struct {
	*Trace
	Loops
}

// Teller is for a trace that holds its whole run.
func (t *Trace) Teller() Teller {
	loops := Loops{}
	loops.Count(t)
	return Teller{t, loops}
}

// Tell is Teller.Tell for one event alone, which cannot say how many rows a `for_each` has.
func (t *Trace) Tell(e *Event) string { return Teller{Trace: t}.Tell(e) }

// Tell words an event as what its Node does or meets. The words hold users' text as it is, so a screen must make it safe.
func (t Teller) Tell(e *Event) string {
	switch {
	case e.Kind <= Arrived:
		return t.tellMessage(e)
	case e.Kind <= Expired:
		return t.tellService(e)
	case e.Kind <= Ended:
		return t.tellDecision(e)
	case e.Kind == Found:
		return e.Finding.Kind + ": " + e.Finding.Detail
	case e.Kind > DecidedAlone:
		return t.tellOutside(e)
	case e.Kind > Found:
		return t.tellTermination(e)
	}
	return t.tellNode(e)
}

func (t Teller) tellTermination(e *Event) string {
	switch {
	case e.Kind == Precommitted:
		return "pre-commits " + e.Work.Action.Name + ": it now knows that every service has said yes"
	case e.Kind == Inquired:
		return fmt.Sprintf("has heard nothing for %s, and asks the other services", t.Plan.Design.Patience)
	case e.Work.Phase == scenarios.Confirm:
		return "commits without the coordinator, as it or another service is pre-committed"
	}
	return "aborts without the coordinator, as it knows of no service that is pre-committed"
}

func until(prefix string, at scenarios.Duration, never string) string {
	if at == scenarios.Forever {
		return never
	}
	return prefix + at.String()
}

func (t Teller) tellMessage(e *Event) string {
	m, label := e.Message, t.Label(e.Message)
	switch {
	case m.Kind == protocol.Signal:
		label = "the signal " + label
	case t.Signals(m):
		label += " (on the signal " + m.Event + ")"
	case m.Event != "":
		label += " (on " + m.Event + ")"
	}
	switch e.Kind {
	case Queued:
		return "puts " + label + " in its outbox"
	case Cleared:
		return "marks " + label + " as sent"
	case Sent:
		return "sends " + label + " to " + t.Plan.Nodes[m.To].Name
	case Blocked:
		return fmt.Sprintf("gets %s only now: since %s it has waited behind an earlier message", label, e.Until)
	case Stalled:
		return "is down, so " + label + " waits"
	case Dropped:
		how := map[scenarios.FaultKind]string{"": "is not acknowledged", scenarios.Drop: "is dropped", scenarios.Partition: "is lost in the partition"}
		return fmt.Sprintf("%s %s, and will come again at %s", label, how[e.Fault], e.Until)
	case Duplicated:
		return label + " is duplicated: the copy " + until("arrives at ", e.Until, "is held back")
	case Delayed:
		return label + " is late: it " + until("arrives at ", e.Until, "is held back")
	case Lost:
		return label + " is lost: " + e.Note
	}
	if m.Broken {
		return fmt.Sprintf("gets an error for %s, as its call to %s has broken", m.Cause.Role+t.RowOf(m), t.Plan.Nodes[m.From].Name)
	}
	return "receives " + label
}

func (t Teller) tellService(e *Event) string {
	switch e.Kind {
	case Started:
		return "starts the saga"
	case TurnedAway:
		return "turns the saga away, as another of its kind is parked"
	case Joined:
		return fmt.Sprintf("has %s, but %s still needs %s", e.Work.Action.Joins[e.Message.Slot], t.Role(e), e.Note)
	case Repeated:
		if e.Note != "" {
			return fmt.Sprintf("has a mark for %s with no answer, so it replies success and runs nothing", t.Role(e))
		}
		return fmt.Sprintf("has had %s before, so it repeats its answer (%s) and runs nothing", t.Role(e), e.Verdict)
	case Barred:
		if e.Verdict == protocol.Refused {
			return fmt.Sprintf("the barrier refuses %s, which comes after its own undo", t.Role(e))
		}
		return fmt.Sprintf("the barrier lets %s do nothing, as there is nothing to undo", t.Role(e))
	case Skipped:
		return "skips " + t.Role(e) + whySkipped(e.Work.Action)
	case Waiting:
		if len(e.Others) > 0 {
			return fmt.Sprintf("%s waits for a lock that %s holds", t.Role(e), t.Plan.Whose(e.Others[0]))
		}
		return t.Role(e) + " waits, as its `wait` is not true"
	case Resumed:
		return "takes up " + t.Label(e.Message) + " again"
	case Failed, Refused:
		return t.tellSetback(e)
	case Committed:
		return "commits " + t.Role(e) + tellChanges(e)
	case Prepared:
		return "prepares " + t.Role(e) + " and holds its locks"
	case Released:
		if e.Note != "" {
			return "acknowledges " + t.Role(e) + ", but " + e.Note
		}
		if e.Work.Phase == scenarios.Undo {
			return "rolls " + e.Work.Action.Name + " back and releases its locks"
		}
		return "releases the locks of " + e.Work.Action.Name
	case Marked:
		return "marks " + t.Role(e) + " in its inbox"
	}
	return "forgets its mark for " + t.Role(e)
}

func (t Teller) tellSetback(e *Event) string {
	switch {
	case e.Kind == Refused && e.Note != "":
		return "refuses " + t.Role(e) + ": " + e.Note
	case e.Kind == Refused:
		return "refuses " + t.Role(e) + " (an injected reject)"
	case e.Note != "":
		return t.Role(e) + " fails and rolls back: " + e.Note
	}
	return fmt.Sprintf("%s fails and rolls back (an injected %s)", t.Role(e), e.Fault)
}

func tellChanges(e *Event) string {
	const shown = 3
	if len(e.Changes) == 0 {
		return ", which changes nothing"
	}
	var told []string
	for _, c := range e.Changes[:min(shown, len(e.Changes))] {
		told = append(told, c.String())
	}
	if len(e.Changes) > shown {
		told = append(told, fmt.Sprintf("and %d more rows", len(e.Changes)-shown))
	}
	return ": " + strings.Join(told, "; ")
}

func (t Teller) tellDecision(e *Event) string {
	switch e.Kind {
	case Asked:
		if e.Attempt > 1 {
			return fmt.Sprintf("asks again for %s (attempt %d)", t.Role(e), e.Attempt)
		}
		return "asks for " + t.Role(e)
	case Answered:
		return fmt.Sprintf("hears the answer to %s: %s", t.Role(e), e.Verdict)
	case Ignored:
		if e.Message.Kind == protocol.Signal {
			return "ignores the signal " + e.Message.Event + ", which can no longer change anything"
		}
		return "ignores " + t.Label(e.Message) + ", which it does not await"
	case TimedOut:
		return "has had no answer to " + t.Role(e) + " in time"
	case Pausing:
		return fmt.Sprintf("will try %s again at %s", t.Role(e), e.Until)
	case Abandoned:
		return "gives up " + t.Role(e) + ", with no answer of yes or no"
	case Dismissed:
		return "gives up " + t.Role(e) + " for good, and goes on without it"
	case Hung:
		return "does nothing about the failure of " + t.Role(e) + ", so the saga goes on waiting for it"
	case Parked:
		if e.Work.Final() {
			return "gives " + t.Role(e) + " up for good: the saga stops here, and nothing tries it again"
		}
		return "parks the saga, as " + t.Role(e) + " has used up its attempts"
	case Swept:
		return "goes back to " + t.Role(e) + " for one more attempt"
	case Noticed:
		if e.Note == string(scenarios.Ticket) {
			return "opens a ticket for " + t.Role(e)
		}
		return "sends an email about " + t.Role(e)
	case DeadlinePassed:
		return "cancels the saga at its deadline"
	}
	return "ends the saga: " + string(e.Outcome)
}

func (t Teller) tellNode(e *Event) string {
	switch e.Kind {
	case Down:
		what := "goes down"
		if e.Fault == scenarios.Crash {
			what = "crashes " + strings.ReplaceAll(e.Note, "-", " its ")
		}
		switch {
		case e.Until == e.At:
			return what
		case e.Until == scenarios.Forever && e.Fault == scenarios.Crash:
			return what + ", and stays down"
		}
		return what + until(", until ", e.Until, "")
	case Up:
		return "is up again"
	case Forgotten:
		return "forgets the saga, as it has no saga log"
	case Wiped:
		return "loses its tables"
	case Rebuilt:
		return fmt.Sprintf("rebuilds its tables by replaying %d events from its log", e.Attempt)
	case Cut:
		return "is cut off from " + t.Plan.Nodes[e.Peer].Name + until(", until ", e.Until, "")
	}
	return "can reach " + t.Plan.Nodes[e.Peer].Name + " again"
}

// Stamp is how a line of `moves` names the moment just after the step of event i: @160ms+2.
func (t *Trace) Stamp(i int) string {
	first := i
	for first > 0 && t.Events[first-1].At == t.Events[i].At {
		first--
	}
	return fmt.Sprintf("@%s+%d", t.Events[i].At, t.Events[i].Move-t.Events[first].Move+1)
}
