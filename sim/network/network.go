// Package network carries messages: it gives them their latency and their order, lets faults strike them, and delivers again
// what was not acknowledged.
package network

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// State is all of the network that a move can change. The messages that are under way are on the kernel's agenda.
type State struct {
	// queues has one for each saga under ordering by saga, and for each receiver under ordering by service.
	queues state.Table[queue, *queue]
	// delayed matters only to the horizon of the timed run that ends a search.
	delayed state.Table[delayedEvents, *delayedEvents] `hash:"-"`
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.queues.CopyFrom(&from.queues)
	s.delayed.CopyFrom(&from.delayed)
}

// delayedEvents has, for each of a saga's handlers, a bit for each event that has been sent to it with a delay.
type delayedEvents struct{ sent []uint64 }

func (d *delayedEvents) CopyFrom(from *delayedEvents) { d.sent = state.Copy(d.sent, from.sent) }

var blockedTag = state.Tag("blocked")

// Hash adds the network's state.
func (n *Network) Hash(h *state.Hasher) {
	for _, q := range n.queues.All() {
		var ahead kernel.Lanes
		for e := range q.blocked {
			if !n.kernel.Neglects(h, e) {
				n.kernel.HashEntry(h, e, blockedTag.Mix(uint64(ahead.Join(e.Message.To))))
			}
		}
	}
}

// Network is the broker, and the links to it.
type Network struct {
	State
	// OnLoss is called with each message that is lost for good. It must be set before the first move.
	OnLoss func(*protocol.Message)

	plan     *plan.Plan
	kernel   *kernel.Kernel
	registry *saga.Registry
	faults   *fault.Injector
	// spools has one for each receiver, if queues are packed.
	spools []spool
}

// New makes a network with nothing in it.
func New(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry, faults *fault.Injector) *Network {
	return &Network{plan: p, kernel: k, registry: registry, faults: faults}
}

// Forget lets go of a saga that has retired.
func (n *Network) Forget(saga int32) {
	n.delayed.Delete(saga)
	if n.plan.Design.Ordering == scenarios.BySaga {
		n.queues.Delete(saga)
	}
}

// Envelope makes the delivery of a message that has yet to leave. It keeps its saga under way until it is acknowledged or lost.
func (n *Network) Envelope(m *protocol.Message) kernel.Entry {
	n.registry.Retain(m.Saga)
	return n.kernel.NewDelivery(m)
}

// Call makes the delivery of a client's call, which needs no broker. It is not yet on the agenda.
func (n *Network) Call(m *protocol.Message) kernel.Entry {
	e := n.Envelope(m)
	n.depart(&e)
	return e
}

// Send hands a message to the broker, which is up. Late is what a timeout fault adds to its latency.
func (n *Network) Send(e kernel.Entry, late scenarios.Duration) {
	n.depart(&e)
	if late > 0 {
		e.At += late
		e.Timed, e.Exempt = true, true
		n.emitDue(&e, trace.Delayed, e.Message.From, scenarios.Timeout)
	}
	if n.plan.Design.Ordering == scenarios.Unordered || e.Message.Delay() > 0 || e.Message.Plain() {
		n.kernel.Schedule(e)
	} else {
		n.enqueue(e)
	}
}

// depart works out when a message that leaves now will arrive.
func (n *Network) depart(e *kernel.Entry) {
	m := e.Message
	e.At = n.kernel.Now()
	if !n.kernel.Untimed() {
		e.At = n.kernel.After(n.plan.Design.Latency + n.jitter(m))
	}
	if delay := m.Delay(); delay > 0 {
		e.At += delay
		e.Timed = true
		n.noteDelayed(e)
	}
	n.registry.History(e.Saga).Messages++
	n.emitDue(e, trace.Sent, m.From, "")
}

// noteDelayed takes a handler's timer out of the background, even if it took a retry to set it. Its repeats stay there.
func (n *Network) noteDelayed(e *kernel.Entry) {
	handler, slot := e.Message.Work.Action, uint64(1)<<e.Message.Slot
	d := n.delayed.Edit(e.Saga)
	d.sent = state.Filled(d.sent, len(handler.Definition.Actions))
	if d.sent[handler.Index]&slot == 0 {
		d.sent[handler.Index] |= slot
		e.Background = false
	}
}

func (n *Network) emitDue(e *kernel.Entry, kind trace.Kind, node plan.NodeID, cause scenarios.FaultKind) {
	if n.kernel.Wants(kind) {
		event := e.NewEvent(kind, node)
		event.Fault, event.Until = cause, e.At
		n.kernel.Record(event)
	}
}

func (n *Network) jitter(m *protocol.Message) scenarios.Duration {
	span := n.plan.Design.Jitter
	if span == 0 {
		return 0
	}
	roll := n.plan.Roll(n.registry.Get(m.Saga).Key(), m.RoleKey(), uint64(m.ID), uint64(m.Attempt))
	part := scenarios.Duration(roll % uint64(span+1))
	if span > scenarios.Millisecond {
		part -= part % scenarios.Millisecond
	}
	return part
}
