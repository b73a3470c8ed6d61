package network

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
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
	if n.kernel.Wants(kind) {
		event := e.NewEvent(kind, e.Message.To)
		event.Attempt = e.Attempt()
		n.kernel.Record(event)
	}
	return true
}

// Awaited is the node that is down, and for which a message would have to wait, or plan.Nowhere.
func (n *Network) Awaited(e *kernel.Entry) plan.NodeID {
	m := e.Message
	switch {
	case m.Kind == protocol.Start && !e.Sweep, m.Plain() && !m.Broken:
		// A call does not wait.
	case !e.Local && !e.Sweep && n.kernel.Down(n.plan.Broker):
		return n.plan.Broker
	case n.kernel.Down(m.To):
		return m.To
	}
	return plan.Nowhere
}

// cross stops a message whose broker or receiver is down, or that a fault strikes. It says whether the message gets through.
func (n *Network) cross(e *kernel.Entry) bool {
	switch awaited := n.Awaited(e); {
	case awaited != plan.Nowhere:
		n.thinOut(e, awaited)
		n.kernel.Stall(e, awaited)
	case n.kernel.Down(e.Message.To) && e.Message.Plain():
		n.Lose(e, e.Message.To, scenarios.Outage, "its receiver is down, and a plain call does not wait")
	case n.kernel.Down(e.Message.To):
		n.Lose(e, e.Message.To, scenarios.Outage, "its receiver is down, and a client's call does not wait")
	case e.Exempt:
		return true
	default:
		return n.meetFaults(e)
	}
	return false
}

// thinOut keeps the retries of one call from piling up in an untimed run. The last stands for all, with the first if copies can do anything.
func (n *Network) thinOut(e *kernel.Entry, awaited plan.NodeID) {
	m := e.Message
	if !n.kernel.Untimed() || !m.Call() || m.Work == nil || e.Ordered {
		return
	}
	copies := 0
	if m.Work.Action.Node.Absorbs() {
		copies++
	}
	for i, o := range n.kernel.Stalled(awaited) {
		if o.Message == nil || o.Saga != e.Saga || o.Message.Work != m.Work || o.Message.Attempt > m.Attempt {
			continue
		}
		if copies++; copies == 2 {
			n.kernel.Discard(awaited, i)
			n.Acknowledge(&o)
			return
		}
	}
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
	if !m.Plain() {
		n.meetDuplicate(e)
	}
	delay := n.faults.Strike(scenarios.Delay, m, e.Attempt())
	if delay != nil {
		n.postpone(*e, trace.Delayed, delay)
	}
	return delay == nil
}

func (n *Network) meetDuplicate(e *kernel.Entry) {
	if duplicate := n.faults.Strike(scenarios.Duplicate, e.Message, e.Attempt()); duplicate != nil {
		twin := n.Envelope(e.Message)
		twin.Repeat = kernel.Duplicated
		n.registry.History(e.Saga).Messages++
		n.postpone(twin, trace.Duplicated, duplicate)
	}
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
