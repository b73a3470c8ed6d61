package network

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Arrive takes a message that is due through outages and faults, and says whether it reaches its receiver now.
// The receiver must then acknowledge it, miss it, or keep it.
func (n *Network) Arrive(e *kernel.Entry) bool {
	if e.Sweep && !n.registry.Parked(e.Saga, e.Message.Work) {
		n.Acknowledge(e)
		return false
	}
	if fault.Travels(n.plan, e.Message) {
		if through := n.cross(e); !through {
			return false
		}
	}
	kind := trace.Arrived
	switch {
	case e.Resumed:
		kind = trace.Resumed
	case e.Sweep:
		kind = trace.Swept
	}
	if n.kernel.Recording() {
		event := e.Event(kind, e.Message.To)
		event.Attempt = e.Attempt()
		n.kernel.Emit(event)
	}
	return true
}

// cross stops a message whose broker or receiver is down, or that a fault strikes. It says whether the message gets through.
func (n *Network) cross(e *kernel.Entry) bool {
	m := e.Message
	fromClient := m.Kind == protocol.Start && !e.Sweep
	brokered := !fromClient && !e.Local && !e.Sweep
	switch {
	case brokered && n.kernel.Down(n.plan.Broker):
		n.kernel.Stall(e, n.plan.Broker)
	case fromClient && n.kernel.Down(m.To):
		n.Lose(e, m.To, scenarios.Outage, "its receiver is down, and a client's call does not wait")
	case n.kernel.Down(m.To):
		n.kernel.Stall(e, m.To)
	case e.Exempt:
		return true
	default:
		return n.meetFaults(e)
	}
	return false
}

func (n *Network) meetFaults(e *kernel.Entry) (through bool) {
	m := e.Message
	switch drop := n.faults.Strike(scenarios.Drop, m, e.Attempt()); {
	case drop == nil:
	case drop.Persistent:
		n.Lose(e, m.To, scenarios.Drop, "every delivery of it is dropped")
		return false
	default:
		n.miss(*e, drop)
		return false
	}
	if duplicate := n.faults.Strike(scenarios.Duplicate, m, e.Attempt()); duplicate != nil {
		twin := n.Envelope(m)
		twin.Repeat = kernel.Duplicated
		n.registry.History(e.Saga).Messages++
		n.postpone(twin, trace.Duplicated, duplicate)
	}
	delay := n.faults.Strike(scenarios.Delay, m, e.Attempt())
	if delay != nil {
		n.postpone(*e, trace.Delayed, delay)
	}
	return delay == nil
}

// postpone makes a message late. The network's faults then spare it.
func (n *Network) postpone(e kernel.Entry, kind trace.Kind, hit *fault.Hit) {
	e.At, e.Timed, e.Exempt = n.kernel.After(hit.For), !hit.Holds, true
	if !hit.Recurs {
		e.Background, e.Rounds = false, 0
	}
	if hit.Holds {
		e.At = scenarios.Forever
		n.kernel.Hold(e)
	} else {
		n.kernel.Schedule(e)
	}
	n.emitDue(&e, kind, e.Message.To, hit.Kind)
}
