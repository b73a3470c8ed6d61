package node

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Turn is a node's work on one message or timer. Its owner calls BeginCommit, makes its changes if the turn Commits, and calls End.
type Turn struct {
	// Entry is the delivery, or nil for a timer.
	Entry *kernel.Entry
	Saga  *plan.Saga
	Node  *plan.Node
	// Crash is the fault that the node dies of in this turn, if it does.
	Crash *fault.Hit
	// Resends says that its messages have been sent before.
	Resends bool
	// Interim says that its commit is short of an answer, so that there is no reply to make late.
	Interim bool
	// replied says that it has answered a plain call. A crash then breaks that reply, if anything, and not the request.
	replied bool
}

// Survives says that the node lives long enough to commit.
func (t *Turn) Survives() bool { return t.crashPoint() != scenarios.BeforeCommit }

func (t *Turn) crashPoint() scenarios.CrashPoint {
	if t.Crash == nil {
		return ""
	}
	return t.Crash.Point
}

// Admit takes the arrival of a start, and says whether its saga may begin.
func (n *Nodes) Admit(e *kernel.Entry) bool {
	if n.registry.Started(e.Saga) || e.Local || !n.TurnsAway(n.registry.Get(e.Saga).Definition) {
		return true
	}
	n.kernel.Emit(e.Event(trace.TurnedAway, e.Message.To))
	n.network.Acknowledge(e)
	return false
}

// Receive begins the turn of a message that has arrived.
func (n *Nodes) Receive(e *kernel.Entry) Turn {
	t := Turn{Entry: e, Saga: n.registry.Get(e.Saga), Node: n.plan.Nodes[e.Message.To]}
	if !fault.Travels(n.plan, e.Message) {
		return t
	}
	if n.faults.BrokerOutage() {
		n.Suspend(n.plan.Broker)
	}
	t.Crash = n.faults.Strike(scenarios.Crash, e.Message, e.Attempt())
	if t.Crash == nil {
		t.Crash = n.faults.LastingCrash(e.Message)
	}
	return t
}

// Wake begins the turn of a saga's timer.
func (n *Nodes) Wake(timer *kernel.Entry) Turn {
	return Turn{Saga: n.registry.Get(timer.Saga), Node: n.plan.Nodes[timer.Node]}
}

// BeginCommit publishes a turn's messages if its node sends first.
func (n *Nodes) BeginCommit(t *Turn, messages []*protocol.Message) {
	if t.Node.Publish == scenarios.SendFirst {
		n.publish(t, messages)
	}
}

// End publishes the messages that BeginCommit has not, and then the node acknowledges its message, or dies.
func (n *Nodes) End(t *Turn, messages []*protocol.Message) {
	if t.Survives() {
		n.registry.Publish(messages)
		t.replied = slices.ContainsFunc(messages, func(m *protocol.Message) bool { return m.Kind == protocol.Reply && m.Plain() })
	}
	if t.Node.Publish != scenarios.SendFirst && t.Survives() {
		n.publish(t, messages)
	}
	switch {
	case t.Crash != nil:
		n.Die(t)
	case t.Entry != nil:
		n.network.Acknowledge(t.Entry)
	}
}

// Send is the whole of a turn that changes nothing.
func (n *Nodes) Send(t *Turn, messages []*protocol.Message) {
	n.BeginCommit(t, messages)
	n.End(t, messages)
}

func (n *Nodes) publish(t *Turn, messages []*protocol.Message) {
	id, mode, crash := t.Node.ID, t.Node.Publish, t.crashPoint()
	timeout := n.timeout(t)
	dual := t.Node.DualWrites()
	// In an untimed run a relay takes no time, so there is nothing to keep unless it is held up.
	prompt := n.kernel.Untimed() && crash == "" && n.canRelay(id) && n.outboxEmpty(id)
	if crash == scenarios.AfterPublish && mode != scenarios.CDC {
		n.relay(id) // It is these messages that the crash leaves unmarked, and they may not overtake earlier ones.
	}
	for _, m := range messages {
		e := outgoing{Entry: n.network.Envelope(m)}
		if t.Resends {
			e.Repeat = kernel.Resent
		}
		if timeout != nil && (m.Kind == protocol.Reply || !t.Entry.Message.Call()) {
			e.late, e.Background = timeout.For, e.Background && timeout.Recurs
		}
		switch {
		case crash == scenarios.AfterCommit && (mode == scenarios.SendAfter || m.Plain() && !dual):
			n.network.Lose(&e.Entry, id, scenarios.Crash, "its sender died between the commit and the send")
		case m.Plain():
			n.network.Send(e.Entry, e.late)
		case dual && n.kernel.Down(n.plan.Broker):
			n.network.Lose(&e.Entry, id, scenarios.Outage, "the broker is down, and nothing has kept it")
		case dual || prompt:
			n.network.Send(e.Entry, e.late)
		default:
			n.keep(id, &e)
		}
	}
	switch crash {
	case scenarios.AfterPublish:
		n.sendUnmarked(id)
	case "":
		n.wakeRelay(id)
	}
}

// timeout is the fault that makes a turn's answer late, if one does.
func (n *Nodes) timeout(t *Turn) *fault.Hit {
	if t.Interim || t.Entry == nil || t.Entry.Message.Work == nil {
		return nil
	}
	return n.faults.Strike(scenarios.Timeout, t.Entry.Message, t.Entry.Attempt())
}
