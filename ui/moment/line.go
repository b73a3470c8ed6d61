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
	Signalled
	Statement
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
	// Step, if there is one, is the work that the message sets off. Brief is the Label without that name.
	Brief, Step string
	// Event says that the message goes to the broker or comes from it.
	Event bool
	// Whole says that it is a step, the commit or the rollback of a saga that is one transaction.
	Whole  bool
	Values Values
	// Shaft is how the message travels: Plain, Undone, Refused, Copy, Late, Waiting or Lost. A Retry never left its node.
	Shaft Look
	// Short says that the message does not get there, for now.
	Short bool
	Tag   Tag
	Down  []plan.NodeID
}

// Arrow says that the line is a message.
func (l Line) Arrow() bool { return l.From != plan.Nowhere }

// Shows says that an event is one of the line's.
func (l Line) Shows(event int) bool { return l.First <= event && event <= l.Last }

// Briefly moves the name of the step from the arrow to what comes of it, if the message gets there.
func (l Line) Briefly() Line {
	switch {
	case l.Step == "" || l.Short:
		return l
	case l.Tag.Look == Statement:
		l.Tag.Word = l.Step + ": " + l.Tag.Word
	case l.Tag.Look == Undone:
		l.Tag.Word = strings.Replace(l.Step, ".undo", "", 1) + " " + l.Tag.Word
	case l.Tag.set():
		l.Tag.Word = l.Step + " " + l.Tag.Word
	default:
		l.Tag = Tag{Asked, l.Step}
	}
	l.Label = l.Brief
	return l
}

// Carrying adds values to the name of the line's step: in its tag if that has it, and else on its arrow.
func (l Line) Carrying(values string) Line {
	switch {
	case values == "":
	case !l.Arrow() || l.Step != "" && l.Label == l.Brief:
		l.Tag.Word += " → " + values
	default:
		l.Label += " → " + values
	}
	return l
}

// draw adds what there is to see of an event to the diagram.
func (f *folder) draw(i int, e *trace.Event) {
	l := Line{At: e.At, Saga: e.Saga, First: i, Last: i, From: plan.Nowhere, To: e.Node, Tag: f.tag(e), Down: f.Down}
	var open *Line
	if n := len(f.Lines); n > f.Beats[len(f.Beats)-1].Lines && f.together(&f.Events[f.Lines[n-1].Last], e) {
		open = &f.Lines[n-1]
	}
	switch {
	case f.Unused(e):
		return
	case e.Message != nil && e.Message.Broken:
		// Nobody has sent this error, so it has no arrow. A crash may break both legs of a call, which is told once.
		if e.Kind != trace.Arrived || i+1 < len(f.Events) && f.Events[i+1].Kind == trace.Ignored {
			return
		}
		l.Tag = Tag{Failed, e.Message.Cause.Role + f.RowOf(e.Message) + " call broken"}
	case e.Kind == trace.Arrived && !f.released(e):
		f.arrival(&l, e)
	case (e.Kind == trace.Queued || e.Kind == trace.Sent) && f.publish(&l, e):
	case f.endsStep(e):
		f.drawStep(&l, e)
	case e.Kind == trace.Committed && f.stepwise(e):
		if !f.drawCommit(&l, open, e) {
			return
		}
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
		l.To, l.Shaft, l.Short = e.Message.To, l.Tag.Look, true
		f.route(&l, e.Message, "")
	case e.Kind < trace.Arrived && f.EventOf(e.Message) != "":
		l.Tag.Word = f.EventOf(e.Message) + " " + l.Tag.Word
	case e.Kind < trace.Arrived:
		l.Tag.Word = f.label(e.Message) + " " + l.Tag.Word
	case open != nil && open.Label != "" && !open.Tag.set() && open.To == e.Node && answersArrow(e, &f.Events[open.First]):
		open.Tag, open.Last = l.Tag, i
		return
	case e.Kind == trace.Pausing && open != nil && !open.Whole && open.To == e.Node && (open.Label == "" || open.From == open.To):
		open.Tag.Word, open.Last = join(open.Tag.Word, l.Tag.Word), i
		return
	case namesWork(e) && f.twoPhase(e.Work) && decisions[e.Work.Phase] != "" && e.Node != e.Work.Action.Node.ID:
		l.Tag.Word = decisions[e.Work.Phase] + " of " + e.Work.Action.Name + " " + l.Tag.Word
	case namesWork(e):
		l.Tag.Word = f.role(e) + " " + l.Tag.Word
	}
	f.Lines = append(f.Lines, l)
}

// answersArrow says that an event is what came of a message that has just arrived.
func answersArrow(e, arrival *trace.Event) bool {
	if e.Kind == trace.Awaiting || e.Kind == trace.Caught {
		return e.Work == arrival.Work
	}
	return e.Kind <= trace.Ignored || e.Kind >= trace.Precommitted
}

// role names the work of an event in few words.
func (f *folder) role(e *trace.Event) string {
	if e.Work.Action.Job != nil {
		return "job " + e.Work.Role
	}
	return f.Role(e)
}

// namesWork says that an event's words on a line of their own need its work before them.
func namesWork(e *trace.Event) bool {
	switch e.Kind {
	case trace.Noticed, trace.Pausing, trace.Released, trace.Inquired, trace.DecidedAlone, trace.Signalled:
		return false
	case trace.Executed:
		// The saga in the margin says whose statement it is.
		return e.Saga == trace.NoSaga
	}
	return e.Work != nil
}

// released says that an arrival is a request which its node has held back for a signal, and which has had its arrow.
func (f *folder) released(e *trace.Event) bool {
	return f.passing[e.Flight] == nil && f.awaiting[holder{e.Node, e.Saga}]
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
	remark := ""
	switch {
	case last == trace.Duplicated:
		l.Shaft, remark = Copy, " (copy)"
	case last == trace.Delayed:
		l.Shaft, remark = Late, " (late)"
	case last == trace.Dropped:
		l.Shaft, remark = Copy, " (again)"
	case m.Verdict != protocol.Succeeded:
		l.Shaft = Refused
	case m.Work != nil && m.Work.Compensates() != nil:
		l.Shaft = Undone
	}
	switch f.route(l, m, remark); {
	case m.Kind != protocol.Request || l.Event:
	case m.Work.Phase == scenarios.Do && f.twoPhase(m.Work):
		l.Step = m.Work.Action.Name + f.RowOf(m)
		l.Brief = "prepare" + strings.TrimPrefix(l.Label, "prepare "+l.Step)
	case m.Work.Phase == scenarios.Undo && !f.twoPhase(m.Work):
		l.Step = m.Work.Action.Name
		l.Brief = strings.TrimPrefix(l.Label, l.Step+".")
	case !f.twoPhase(m.Work) && !f.Signals(m):
		l.Step = m.Work.Role + f.RowOf(m)
		l.Brief = strings.TrimSpace(strings.TrimPrefix(l.Label, l.Step))
	}
}

// decisions name what a coordinator tells a service that has prepared.
var decisions = map[scenarios.Phase]string{scenarios.Precommit: "pre-commit", scenarios.Undo: "abort", scenarios.Confirm: "commit"}

// label is a message's name on an arrow, where the direction already tells a reply from a request.
func (f *folder) label(m *protocol.Message) string {
	if m.Kind == protocol.Reply || m.Kind == protocol.Report {
		return trace.Answer(m)
	}
	if m.Kind == protocol.Inquiry {
		return "status?"
	}
	name := m.Role()
	switch {
	case m.Kind == protocol.Request && f.twoPhase(m.Work):
		name = cmp.Or(decisions[m.Work.Phase], "prepare "+m.Work.Action.Name)
	case m.Kind == protocol.Request && f.Signals(m):
		name = m.Event + ": " + name
	}
	return name + f.RowOf(m) + trace.Remarks(m)
}
