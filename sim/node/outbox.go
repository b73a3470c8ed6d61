package node

import (
	"iter"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// outbox has the messages that a node has committed, and that its relay has not marked as sent.
type outbox struct {
	entries []outgoing
	// pollDue says that the relay's timer is set, which only a timed run does.
	pollDue bool `hash:"-"`
}

type outgoing struct {
	kernel.Entry
	// late is what a timeout fault will add to its latency.
	late scenarios.Duration
	// sent says that the relay has sent it since the node last started.
	sent bool
}

func (o *outbox) CopyFrom(from *outbox) {
	o.entries, o.pollDue = state.Copy(o.entries, from.entries), from.pollDue
}

// Unsent yields the messages in a node's outbox that have yet to leave, to read.
func (n *Nodes) Unsent(id plan.NodeID) iter.Seq[*kernel.Entry] {
	return func(yield func(*kernel.Entry) bool) {
		entries := n.outboxes.Get(int32(id)).entries
		for i := range entries {
			if !entries[i].sent && !yield(&entries[i].Entry) {
				return
			}
		}
	}
}

func (n *Nodes) outboxEmpty(id plan.NodeID) bool { return len(n.outboxes.Get(int32(id)).entries) == 0 }

func (n *Nodes) canRelay(id plan.NodeID) bool {
	return !n.kernel.Down(id) && !n.kernel.Down(n.plan.Broker)
}

func (n *Nodes) keep(id plan.NodeID, e *outgoing) {
	box := n.outboxes.Edit(int32(id))
	box.entries = append(box.entries, *e)
	n.note(trace.Queued, e, id)
}

func (n *Nodes) note(kind trace.Kind, e *outgoing, id plan.NodeID) {
	if n.kernel.Wants(kind) {
		n.kernel.Record(e.NewEvent(kind, id))
	}
}

// forgetSent is a crash, after which the relay sends again all that it has not marked.
func (n *Nodes) forgetSent(id plan.NodeID) {
	if n.outboxEmpty(id) {
		return
	}
	entries := n.outboxes.Edit(int32(id)).entries
	for i := range entries {
		entries[i].sent = false
	}
}

// wakeRelay sees to it that what is in a node's outbox will be sent and marked.
func (n *Nodes) wakeRelay(id plan.NodeID) {
	if n.outboxEmpty(id) || !n.canRelay(id) {
		return
	}
	if n.kernel.Untimed() || n.plan.Design.Poll == 0 {
		n.relay(id)
		return
	}
	if n.plan.Nodes[id].Publish == scenarios.CDC {
		n.sendUnmarked(id)
	}
	if box := n.outboxes.Edit(int32(id)); !box.pollDue {
		box.pollDue = true
		timer := n.kernel.NewTimer(kernel.Timer{Kind: n.relayTimer, Node: id}, trace.NoSaga, n.kernel.NextMultiple(n.plan.Design.Poll))
		timer.Background = true
		n.kernel.Schedule(timer)
	}
}

func (n *Nodes) poll(timer *kernel.Entry) {
	n.outboxes.Edit(int32(timer.Node)).pollDue = false
	n.relay(timer.Node)
}

// sendUnmarked sends what has not been sent, and marks nothing: each entry stays, in case it must go again.
func (n *Nodes) sendUnmarked(id plan.NodeID) {
	if !n.canRelay(id) {
		return
	}
	entries := n.outboxes.Edit(int32(id)).entries
	first := len(entries)
	for first > 0 && !entries[first-1].sent {
		first--
	}
	for i := first; i < len(entries); i++ {
		kept := &entries[i]
		e := kept.Entry
		e.Seq = n.network.Envelope(e.Message).Seq
		n.network.Send(e, kept.late)
		kept.late, kept.sent, kept.Repeat = 0, true, kernel.Resent
	}
}

// relay sends a node's outbox and marks it, or saves the log reader's offset.
func (n *Nodes) relay(id plan.NodeID) {
	if n.outboxEmpty(id) || !n.canRelay(id) {
		return
	}
	box := n.outboxes.Edit(int32(id))
	for i := range box.entries {
		e := &box.entries[i]
		if e.sent {
			n.registry.Release(e.Saga)
		} else {
			n.network.Send(e.Entry, e.late)
		}
		n.note(trace.Cleared, e, id)
	}
	box.entries = slices.Delete(box.entries, 0, len(box.entries))
}
