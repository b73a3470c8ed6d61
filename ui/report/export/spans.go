package export

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// spanKind has OTLP's numbers.
type spanKind int

const (
	internal spanKind = 1
	server   spanKind = 2
	client   spanKind = 3
	consumer spanKind = 5
)

// span is a saga, a coordinator's attempt, a service's handling of a request, or a round of a job. Its times are indexes of events.
type span struct {
	kind          spanKind
	parent        *span
	node          plan.NodeID
	saga, attempt int32
	// work is nil for a saga.
	work        *plan.Work
	first, last int
	// failure is empty if it went well.
	failure string
	events  []int
}

type call struct {
	saga, attempt int32
	work          *plan.Work
}

// tracer folds events into spans.
type tracer struct {
	*moment.Run
	spans []*span
	roots map[int32]*span
	// calls has every attempt, and open those that are awaited, under attempt 0.
	calls, open map[call]*span
	// senders has the handling that made each message, handlings the latest of each flight, and running that of each open transaction.
	senders   map[*protocol.Message]*span
	handlings map[uint64]*span
	running   map[*trace.Transaction]*span
	// handling is that of the current step, if it has one.
	handling *span
	underWay []*span
}

func spansOf(run *moment.Run) []*span {
	t := &tracer{
		Run: run, roots: map[int32]*span{}, calls: map[call]*span{}, open: map[call]*span{},
		senders: map[*protocol.Message]*span{}, handlings: map[uint64]*span{}, running: map[*trace.Transaction]*span{},
	}
	for i := range run.Events {
		e := &run.Events[i]
		if i > 0 && e.Move != run.Events[i-1].Move {
			t.handling = t.resumed(i)
		}
		switch {
		case e.Kind == trace.Cleared, e.Kind == trace.Expired: // Bookkeeping would only stretch a saga.
		case e.Saga == trace.NoSaga && e.Work != nil:
			t.poll(i, e)
		case e.Saga == trace.NoSaga:
			t.broadcast(i, e)
		default:
			t.follow(i, e)
		}
	}
	for _, s := range t.open {
		s.last = t.roots[s.saga].last
	}
	for saga, root := range t.roots {
		if outcome := run.Result.Outcome(int(saga)); outcome != scenarios.Completed {
			root.failure = string(outcome)
		}
	}
	return t.spans
}

func (t *tracer) begin(i int, kind spanKind, parent *span) *span {
	e := &t.Events[i]
	s := &span{kind: kind, parent: parent, node: e.Node, saga: e.Saga, attempt: max(1, e.Attempt), work: e.Work, first: i, last: i}
	t.spans = append(t.spans, s)
	return s
}

// root is the span of an event's saga, which lives where its start goes.
func (t *tracer) root(i int, e *trace.Event) *span {
	root := t.roots[e.Saga]
	if root == nil {
		root = t.begin(i, internal, nil)
		if root.work = nil; e.Message != nil {
			root.node = e.Message.To
		}
		t.roots[e.Saga], t.underWay = root, append(t.underWay, root)
	}
	root.last = i
	return root
}

// follow takes an event of a saga.
func (t *tracer) follow(i int, e *trace.Event) {
	root := t.root(i, e)
	on := cmp.Or(t.coordinate(i, e, root), t.serve(i, e, root), root)
	if e.Kind == trace.Ended {
		on, t.underWay = root, slices.DeleteFunc(t.underWay, func(s *span) bool { return s == root })
	}
	if !e.Plumbing() && e.Kind != trace.Asked {
		on.events = append(on.events, i)
	}
}

// coordinate keeps a coordinator's attempts, and gives the open one that an event concerns.
func (t *tracer) coordinate(i int, e *trace.Event, root *span) *span {
	key := call{saga: e.Saga, work: e.Work}
	if m := e.Message; m != nil {
		if m.Kind == protocol.Reply {
			key.work = m.Cause
		}
		s := t.open[key]
		if s == nil || s.attempt != m.Attempt || e.Kind > trace.Arrived {
			return nil
		}
		if e.Kind == trace.Arrived && m.Kind == protocol.Reply && m.Verdict != protocol.Succeeded {
			s.failure = m.Verdict.String()
		}
		if e.Plumbing() {
			return nil
		}
		return s
	}
	if e.Kind < trace.Asked || e.Kind > trace.Parked {
		return nil
	}
	s := t.open[key]
	if s != nil {
		delete(t.open, key)
		s.last = i
		switch {
		case e.Kind == trace.TimedOut:
			s.failure = "timed out"
		case e.Kind == trace.Answered && e.Verdict == protocol.Succeeded:
			s.failure = ""
		}
	}
	if e.Kind == trace.Asked {
		s = t.begin(i, client, root)
		s.failure = "no answer"
		t.open[key], t.calls[call{e.Saga, e.Attempt, e.Work}] = s, s
	}
	return s
}

// serve keeps the services' handlings, and gives the one that an event is part of.
func (t *tracer) serve(i int, e *trace.Event, root *span) *span {
	m := e.Message
	// A monolith's steps come by no message.
	inMonolith := t.Plan.OneTransaction() && e.Work != nil && e.Work.Action.Step()
	switch {
	case inMonolith && (e.Kind == trace.Committed || e.Kind == trace.Refused || e.Kind == trace.Failed):
		t.handling = t.begin(i, internal, root)
	case inMonolith:
		return nil
	case e.Kind == trace.Resumed:
		t.handling = t.handlings[e.Flight]
	case (e.Kind == trace.Arrived || e.Kind == trace.Swept) && m != nil && m.Work != nil && m.Kind != protocol.Signal:
		if asked := t.calls[call{e.Saga, m.Attempt, m.Work}]; asked != nil {
			t.handling = t.begin(i, server, asked)
		} else {
			t.handling = t.begin(i, consumer, cmp.Or(t.senders[m], root))
		}
		t.handlings[e.Flight] = t.handling
	}
	s := t.handling
	if s == nil || s.saga != e.Saga {
		return nil
	}
	if tx := t.Transactions[i]; tx != nil && !inMonolith {
		t.running[tx] = s
	}
	switch s.last = i; e.Kind {
	case trace.Queued, trace.Sent:
		t.senders[m] = cmp.Or(t.senders[m], s)
	case trace.Waiting, trace.Locked:
		s.failure = "still waiting"
	case trace.Resumed, trace.Executed, trace.Committed, trace.Prepared:
		s.failure = ""
	case trace.Failed:
		s.failure = cmp.Or(e.Note, protocol.Failed.String())
	case trace.Refused, trace.Barred, trace.Repeated:
		if e.Kind == trace.Refused || e.Verdict == protocol.Refused {
			s.failure = cmp.Or(e.Note, protocol.Refused.String())
		}
	}
	return s
}

// broadcast takes an event of no one saga: a finding goes to the sagas that it names, and a node's trouble to those under way.
func (t *tracer) broadcast(i int, e *trace.Event) {
	var on []*span
	switch {
	case e.Kind == trace.Found:
		for _, s := range t.spans {
			if s.work == nil && (len(e.Finding.Sagas) == 0 || slices.Contains(e.Finding.Sagas, t.Plan.ID(s.saga))) {
				on = append(on, s)
			}
		}
	case e.Kind == trace.Down && e.Fault == scenarios.Crash && t.handling != nil:
		on, t.handling.failure = []*span{t.handling}, "crashed"
	default:
		on = t.underWay
	}
	for _, s := range on {
		s.events = append(s.events, i)
	}
}
