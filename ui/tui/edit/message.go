package edit

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// Message is one that is under way at a point: in an outbox, in the network, or about to be made.
type Message struct {
	*protocol.Message
	Point
	// Last is the kind of the latest event that befell it. Held says that it waits for the user.
	Last trace.Kind
	Held bool

	spared bool
	// event is the index of that event. The same index finds it in every run with this past.
	event int
	// ran is the steps that its transaction has run by the cursor, if it has arrived.
	ran     []string
	arrived bool
}

// Messages lists up to limit of those under way at the cursor: the current saga's first, and then the oldest.
func Messages(r *moment.Run, limit int) []Message {
	p := At(r)
	var first, others []Message
	add := func(m Message) {
		if p.later(r.Plan.Group(m.Saga).Pos) {
			return
		}
		if r.Signals(m.Message) {
			m.signalsUntil = r.Events[m.event].At
		}
		if m.Saga == r.Beat().Saga {
			first = append(first, m)
		} else {
			others = append(others, m)
		}
	}
	if m, open := p.inHand(r.Beat().Events); open {
		add(m)
	}
	for _, f := range r.Flights() {
		held := f.Until == scenarios.Forever && (f.Last == trace.Delayed || f.Last == trace.Duplicated)
		add(Message{Message: f.Message, Point: p, Last: f.Last, Held: held, spared: f.Spared, event: f.Event})
	}
	// A start or a retry is made on the way to the next beat, and would never be seen in flight.
	seen := map[*protocol.Message]bool{}
	for _, m := range slices.Concat(first, others) {
		seen[m.Message] = true
	}
	for i := p.past; !r.AtEnd() && i < r.Beats[r.Cursor()+1].Events; i++ {
		e, last := &r.Events[i], &r.Events[r.Beats[r.Cursor()+1].Events-1]
		if (e.Kind == trace.Queued || e.Kind == trace.Sent) && !seen[e.Message] && (e.Move < last.Move || e.Message.Kind == protocol.Start) {
			seen[e.Message] = true
			add(Message{Message: e.Message, Point: p, Last: trace.Queued, event: i})
		}
	}
	return slices.Concat(first, others)[:min(limit, len(first)+len(others))]
}

// inHand is the start of the transaction that a cursor after so many events is inside, if it is inside one.
func (p Point) inHand(shown int) (m Message, open bool) {
	if shown <= p.past {
		return m, false
	}
	m = Message{Message: p.Events[p.past].Message, Point: p, spared: true, arrived: true}
	for _, e := range p.Events[p.past:shown] {
		if e.Work != nil && (e.Kind == trace.Executed || e.Kind == trace.Committed) {
			m.ran = append(m.ran, e.Work.Action.Name)
		}
	}
	for m.event = p.past - 1; m.ran != nil && m.Message != nil && m.event >= 0; m.event-- {
		if e := &p.Events[m.event]; e.Message == m.Message {
			m.Last = e.Kind
			return m, true
		}
	}
	return m, false
}

// passage is what comes of a message in one run: the events by which it has left and has landed. Either is -1 if there is none.
type passage struct {
	sent, landed int
	// late says that a timeout fault has delayed it as it left.
	late bool
}

// follow finds the passage of the message that event i is about.
func follow(events []trace.Event, i int) passage {
	way, e := passage{sent: i, landed: -1}, &events[i]
	if e.Kind == trace.Queued {
		way.sent = -1
	}
	for j := i + 1; j < len(events) && way.landed < 0; j++ {
		switch o := &events[j]; {
		case o.Message != e.Message:
		case way.sent < 0 && o.Kind == trace.Sent:
			way.sent = j
		case way.sent < 0 || o.Flight != events[way.sent].Flight:
		case o.Kind == trace.Delayed && o.Fault == scenarios.Timeout:
			way.late = true
		case slices.Contains([]trace.Kind{trace.Arrived, trace.Resumed, trace.Dropped, trace.Lost, trace.Delayed}, o.Kind):
			way.landed = j
		}
	}
	return way
}

// in follows the message through another run with the same past.
func (m Message) in(events []trace.Event) passage {
	for i := min(m.event, m.past); i < len(events); i++ {
		if e := &events[i]; e.Message != nil && e.Saga == m.Saga && e.Kind == m.Events[m.event].Kind && sameName(e.Message, m.Message) {
			return follow(events, i)
		}
	}
	return passage{sent: -1, landed: -1}
}

// sameName compares messages of two runs, which share no plan.
func sameName(a, b *protocol.Message) bool {
	var uncounted trace.Loops
	return uncounted.Label(a) == uncounted.Label(b)
}

// Name is the saga and the message, as the screen calls them.
func (m Message) Name() string { return m.Plan.ID(m.Saga) + " " + m.Label(m.Message) }

// InNetwork says that the network's faults can still reach it.
func (m Message) InNetwork() bool {
	return !m.spared && fault.Travels(m.Plan, m.Message) && !follow(m.Events, m.event).late
}

// Movable says that it could arrive at once, or as soon as it has been sent.
func (m Message) Movable() bool {
	way := follow(m.Events, m.event)
	return !m.arrived && m.Last != trace.Stalled && m.Last != trace.Waiting && way.sent >= 0 && (way.landed >= 0 || !m.final())
}
