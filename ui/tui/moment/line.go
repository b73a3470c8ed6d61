package moment

import (
	"cmp"
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Look is a family of happenings that are drawn alike.
type Look uint8

// The looks.
const (
	Plain Look = iota
	Begun
	Asked
	Done
	Undone
	Prepared
	Refused
	Failed
	Skipped
	Waiting
	Timer
	Retry
	Late
	Lost
	Copy
	Crashed
	Restarted
	Parked
	Completed
	Aborted
	Found
)

// Tag is a happening in a word or two.
type Tag struct {
	Look Look
	Word string
}

func (t Tag) set() bool { return t != Tag{} }

// Line is a line of the sequence diagram: a message and what came of it, or, with no Label, something that happened at To.
type Line struct {
	At   scenarios.Duration
	Saga int32
	// First and Last are the indexes of the events that it shows.
	First, Last int
	From, To    plan.NodeID
	Label       string
	// Shaft is how the message travels: Plain, Undone, Refused, Copy, Late, Waiting or Lost. A Retry never left its node.
	Shaft Look
	// Short says that the message does not get there, for now.
	Short bool
	Tag   Tag
	Down  []plan.NodeID
}

// draw adds what there is to see of an event to the diagram.
func (f *folder) draw(i int, e *trace.Event) {
	l := Line{At: e.At, Saga: e.Saga, First: i, Last: i, From: plan.Nowhere, To: e.Node, Tag: f.tag(e), Down: f.Down}
	var open *Line
	if n := len(f.Lines); n > 0 && f.Events[f.Lines[n-1].Last].Step == e.Step {
		open = &f.Lines[n-1]
	}
	switch {
	case e.Kind == trace.Arrived:
		f.arrival(&l, e)
	case !l.Tag.set():
		if open != nil {
			open.Last = i
		}
		return
	case e.Kind == trace.Found:
		if l.To = plan.Nowhere; open != nil {
			l.To = open.To
		}
	case e.Kind < trace.Arrived && e.Kind != trace.Blocked && (e.Fault != "" || e.Kind == trace.Stalled):
		l.From, l.To, l.Label, l.Shaft, l.Short = e.Message.From, e.Message.To, f.label(e.Message), l.Tag.Look, true
	case e.Kind < trace.Arrived:
		l.Tag.Word = f.label(e.Message) + " " + l.Tag.Word
	case open != nil && open.Label != "" && !open.Tag.set() && open.To == e.Node && e.Kind <= trace.Ignored:
		open.Tag, open.Last = l.Tag, i
		return
	case e.Kind == trace.Pausing && open != nil && open.To == e.Node && (open.Label == "" || open.From == open.To):
		open.Tag.Word, open.Last = join(open.Tag.Word, l.Tag.Word), i
		return
	case e.Work != nil && e.Kind != trace.Noticed && e.Kind != trace.Pausing && e.Kind != trace.Released:
		l.Tag.Word = e.Work.Role + " " + l.Tag.Word
	}
	f.Lines = append(f.Lines, l)
}

func (f *folder) arrival(l *Line, e *trace.Event) {
	m := e.Message
	var last trace.Kind
	if flight := f.passing[e.Flight]; flight != nil {
		last = flight.Last
	}
	switch {
	case last == trace.Pausing:
		l.From, l.Shaft, l.Label = e.Node, Retry, fmt.Sprintf("%s #%d", f.label(m), e.Attempt)
		return
	case m.Kind == protocol.Start && last == trace.Sent:
		l.Tag = Tag{Begun, f.Plan.ID(e.Saga) + " starts"}
		return
	}
	l.From, l.Label = m.From, f.label(m)
	switch {
	case last == trace.Duplicated:
		l.Shaft, l.Label = Copy, l.Label+" (copy)"
	case last == trace.Delayed:
		l.Shaft, l.Label = Late, l.Label+" (late)"
	case last == trace.Dropped:
		l.Shaft, l.Label = Copy, l.Label+" (again)"
	case m.Verdict != protocol.Succeeded:
		l.Shaft = Refused
	case m.Work != nil && m.Work.Compensates() != nil:
		l.Shaft = Undone
	}
}

// label is a message's name on an arrow, where the direction already tells a reply from a request.
func (f *folder) label(m *protocol.Message) string {
	if m.Kind == protocol.Reply {
		return m.Verdict.String()
	}
	if m.Kind == protocol.Request && f.twoPhase(m.Work) {
		verb := [...]string{scenarios.Do: "prepare " + m.Work.Action.Name, scenarios.Undo: "abort", scenarios.Confirm: "commit"}[m.Work.Phase]
		return verb + strings.TrimPrefix(trace.Label(m), m.Role())
	}
	return trace.Label(m)
}

var fixedTags = map[trace.Kind]Tag{
	trace.Blocked: {Waiting, "was queued"}, trace.Lost: {Lost, "lost"}, trace.TurnedAway: {Refused, "turned away"},
	trace.Repeated: {Copy, "seen before"}, trace.Barred: {Skipped, "barred"}, trace.Skipped: {Skipped, "skipped"},
	trace.Resumed: {Retry, "goes on"}, trace.Failed: {Failed, "error"}, trace.Refused: {Refused, "refused"},
	trace.Prepared: {Prepared, "locked"}, trace.Expired: {Timer, "mark expires"}, trace.Ignored: {Skipped, "ignored"},
	trace.TimedOut: {Timer, "timed out"}, trace.Abandoned: {Failed, "given up"}, trace.Dismissed: {Failed, "dropped"},
	trace.Parked: {Parked, "parked"}, trace.Swept: {Retry, "tried again"}, trace.Cancelled: {Timer, "deadline"},
	trace.Forgotten: {Crashed, "saga forgotten"}, trace.Wiped: {Crashed, "tables lost"}, trace.Rebuilt: {Restarted, "tables rebuilt"},
	trace.Duplicated: {Copy, "duplicated"},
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
	case trace.Joined:
		return Tag{Waiting, "needs " + e.Note}
	case trace.Waiting:
		if len(e.Others) > 0 {
			return Tag{Waiting, "waits for " + f.Plan.ID(e.Others[0])}
		}
		return Tag{Waiting, "waits"}
	case trace.Committed:
		if e.Work.Compensates() != nil {
			return Tag{Undone, "undone"}
		}
		return Tag{Done, "done"}
	case trace.Released:
		if e.Work.Phase == scenarios.Undo {
			return Tag{Undone, "rolled back"}
		}
	case trace.Pausing:
		return Tag{Retry, "retry in " + (e.Until - e.At).String()}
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
	return fixedTags[e.Kind]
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
