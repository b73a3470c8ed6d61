package network

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Acknowledge is the end of a message.
func (n *Network) Acknowledge(e *kernel.Entry) {
	if e.Repeat == kernel.Redelivered {
		n.kernel.ResetRounds()
	}
	n.Dequeue(e)
	n.registry.Release(e.Saga)
}

// Lose is the end of a message that nobody has handled.
func (n *Network) Lose(e *kernel.Entry, at plan.NodeID, cause scenarios.FaultKind, why string) {
	event := e.Event(trace.Lost, at)
	event.Fault, event.Note = cause, why
	n.kernel.Emit(event)
	n.OnLoss(e.Message)
	if e.Message.Plain() && n.kernel.Calls.Standing(e.Message) != protocol.Past {
		n.breakCall(e.Message)
	}
	n.Acknowledge(e)
}

// breakCall tells the coordinator that a plain call has failed. The news crosses no network, and waits for it if it is down.
func (n *Network) breakCall(lost *protocol.Message) {
	e := n.Envelope(lost.Break(n.plan.Coordinator))
	e.At, e.Local, e.Exempt = n.kernel.Now(), true, true
	if !n.kernel.Untimed() {
		e.At = n.kernel.After(n.plan.Design.Latency)
	}
	// A coordinator that dies of it each time must not keep the run alive.
	if lost.Broken {
		n.kernel.MarkEndless(&e)
	}
	n.kernel.Schedule(e)
}

// Miss takes a delivery whose receiver has died without acknowledging it.
func (n *Network) Miss(e kernel.Entry) { n.miss(e, &fault.Hit{}) }

// miss has a delivery come again, if the design promises that. The hit is what dropped it, if anything did.
func (n *Network) miss(e kernel.Entry, hit *fault.Hit) {
	to := e.Message.To
	switch {
	case e.Sweep:
		n.AwaitSweep(e)
	case e.Message.Kind == protocol.Start:
		n.Lose(&e, to, hit.Kind, "a client's call is never delivered again")
	case e.Message.Plain():
		n.Lose(&e, to, hit.Kind, "a plain call is never delivered again")
	case n.plan.Design.Delivery == scenarios.AtMostOnce:
		n.Lose(&e, to, hit.Kind, "delivery is at most once")
	default:
		e.At = n.kernel.After(max(hit.For, n.plan.Design.Redeliver))
		e.Delivery = kernel.Delivery{Message: e.Message, Repeat: kernel.Redelivered, Timed: true, Ordered: e.Ordered}
		n.kernel.MarkEndless(&e)
		n.emitDue(&e, trace.Dropped, to, hit.Kind)
		n.kernel.Schedule(e)
	}
}

// AwaitSweep leaves a parked request for the next sweep, if there are sweeps. A person's attempt is a single one.
func (n *Network) AwaitSweep(e kernel.Entry) {
	reconcile := n.plan.Design.Reconcile
	if reconcile == scenarios.Forever || e.Manual {
		n.registry.Release(e.Saga)
		return
	}
	e.At = n.kernel.NextMultiple(reconcile)
	e.Delivery = kernel.Delivery{Message: e.Message, Sweep: true, Timed: true, Exempt: true}
	n.kernel.MarkEndless(&e)
	n.kernel.Schedule(e)
}
