package moment

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// publication is one event of one commit. The engine sends a message of its own to each who listens.
type publication struct {
	saga  int32
	name  string
	cause *plan.Work
	move  int
}

// posting is a message's part in its publication, and how often it has left its sender.
type posting struct {
	publication
	sent int
}

// EventOf names the event that a message brings from the broker. Commands, replies, signals and routing slips bring none.
func (r *Run) EventOf(m *protocol.Message) string {
	switch {
	case m.Kind == protocol.Cancel && !r.Plan.Routed:
		return "deadline"
	case m.Kind != protocol.Request || m.Call() || r.Signals(m):
		return ""
	case m.Event != "":
		return m.Event
	case r.Plan.Routed:
		return ""
	case m.Cause == nil:
		return m.Work.Action.Definition.Name + ".started"
	case m.Cause.Action.Hidden():
		return m.Cause.Action.Definition.Name + "." + causeEnding(m)
	}
	return m.Cause.Action.Name + "." + causeEnding(m)
}

// causeEnding says what became of the step that passed a choreography on.
func causeEnding(m *protocol.Message) string {
	step := m.Cause.Action
	passedOver := m.Skipped&step.Bit() != 0
	switch {
	case m.Cause.Phase == scenarios.Undo:
		return "undone"
	case m.Cause.Phase == scenarios.Confirm:
		return "confirmed"
	case m.Work.Phase == scenarios.Undo, passedOver && !step.Conditional():
		return "refused"
	case passedOver:
		return "skipped"
	}
	return "done"
}

// FlightName is a message's name while it is under way. An event's says which step it is for, until its listener has it.
func (r *Run) FlightName(f *Flight) string {
	if event := r.EventOf(f.Message); event != "" && f.Last != trace.Pausing && f.Last != trace.Waiting {
		return event + " for " + r.listener(f.Message)
	}
	return r.Label(f.Message)
}

// listener names the work that an event sets off.
func (r *Run) listener(m *protocol.Message) string {
	if m.Work.Action.Hidden() {
		return "finish"
	}
	return m.Work.Role + r.RowOf(m)
}

// publish draws an event's way to the broker: once for all its listeners, and again if its sender repeats it.
func (f *folder) publish(l *Line, e *trace.Event) (drawn bool) {
	m := e.Message
	name := f.EventOf(m)
	if name == "" {
		return false
	}
	post := f.postings[m]
	if post == nil {
		post = &posting{publication: publication{m.Saga, name, m.Cause, e.Move}}
		f.postings[m] = post
	}
	if e.Kind != trace.Sent {
		return false
	}
	if post.sent++; post.sent <= f.published[post.publication] {
		return false
	}
	f.published[post.publication] = post.sent
	l.From, l.To, l.Label, l.Event = m.From, f.Plan.Broker, name, true
	switch {
	case post.sent > 1:
		l.Shaft, l.Label = Copy, name+" (again)"
	case m.Work.Compensates() != nil:
		l.Shaft = Undone
	}
	return true
}

// Publishes says that the line is an event on its way to the broker.
func (l Line) Publishes() bool { return l.Event && l.Step == "" && !l.Short }

// route gives a line the sender and the name of its message. An event comes from the broker, if it has got that far.
func (f *folder) route(l *Line, m *protocol.Message, remark string) {
	l.From, l.Label = m.From, f.label(m)+remark
	switch event, post := f.EventOf(m), f.postings[m]; {
	case event == "":
	case l.Short && (post == nil || post.sent == 0):
		l.To, l.Event, l.Label = f.Plan.Broker, true, event
	default:
		l.From, l.Event, l.Brief, l.Step = f.Plan.Broker, true, event+remark, f.listener(m)
		l.Label = l.Brief + ": " + l.Step
	}
}
