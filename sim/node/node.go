// Package node is what services and coordinators share: a turn that commits, publishes and acknowledges in the order of the design,
// an outbox with its relay, and crashes.
package node

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// State is all of the nodes that a move can change.
type State struct {
	outboxes state.Table[outbox, *outbox]
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) { s.outboxes.CopyFrom(&from.outboxes) }

var outboxTag = state.Tag("outbox")

// Hash adds the nodes' state.
func (n *Nodes) Hash(h *state.Hasher) {
	unordered := n.plan.Design.Ordering == scenarios.Unordered
	for id, box := range n.outboxes.All() {
		// It is all one whether a message waits for the broker in an outbox or on its way, unless its sender goes down too.
		onItsWay := h.Spent && unordered && !n.kernel.Down(plan.NodeID(id))
		var ahead kernel.Lanes
		for i := range box.entries {
			e := &box.entries[i]
			prompt := e.late == 0 && e.Message.Delay() == 0
			switch {
			case onItsWay && prompt && !e.sent:
				n.kernel.HashStalled(h, &e.Entry, n.plan.Broker)
			case !prompt || !n.kernel.Neglects(h, &e.Entry):
				position := 0
				if !unordered {
					position = ahead.Join(e.Message.To)
				}
				n.kernel.HashEntry(h, &e.Entry, kernel.Place(outboxTag, id, position).Mix(uint64(e.late)<<1|state.Bits(e.sent)))
			}
		}
	}
}

// Nodes runs the nodes of a world.
type Nodes struct {
	State
	// OnStop and OnRestart are called, in order, when a node loses its memory and when it is back.
	OnStop, OnRestart []func(plan.NodeID)
	// TurnsAway says that no new saga of a definition may begin.
	TurnsAway func(*plan.Definition) bool

	plan                                  *plan.Plan
	kernel                                *kernel.Kernel
	registry                              *saga.Registry
	faults                                *fault.Injector
	network                               *network.Network
	relayTimer, restartTimer, returnTimer kernel.TimerKind
}

// New makes nodes that are all up.
func New(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry, faults *fault.Injector, net *network.Network) *Nodes {
	n := &Nodes{TurnsAway: registry.Degraded, plan: p, kernel: k, registry: registry, faults: faults, network: net}
	n.relayTimer = k.Define(kernel.TimerType{Fire: n.poll})
	n.restartTimer = k.Define(kernel.TimerType{Fire: func(timer *kernel.Entry) { n.Restart(timer.Node) }})
	n.returnTimer = k.Define(kernel.TimerType{
		Class: kernel.Return, Verb: scenarios.RestartVerb,
		Fire:      func(timer *kernel.Entry) { n.Restart(timer.Node) },
		Cancelled: func(timer *kernel.Entry) bool { return !k.Down(timer.Node) },
	})
	return n
}

// Suspend takes a node down until a move restarts it, or the moves end. It does nothing to plan.Nowhere.
func (n *Nodes) Suspend(id plan.NodeID) {
	if id != plan.Nowhere {
		n.Stop(id, &fault.Hit{Kind: scenarios.Outage, For: scenarios.Forever})
		n.awaitReturn(id)
	}
}

func (n *Nodes) awaitReturn(id plan.NodeID) {
	timer := n.kernel.NewTimer(kernel.Timer{Kind: n.returnTimer, Node: id}, trace.NoSaga, scenarios.Forever)
	timer.Background, timer.Rounds = false, 0
	n.kernel.Hold(timer)
}

// Stop takes a node down, and it loses all that it has not committed. It stays down until Restart has been called as often.
func (n *Nodes) Stop(id plan.NodeID, cause *fault.Hit) {
	n.kernel.Emit(trace.Event{
		Kind: trace.Down, Saga: trace.NoSaga, Node: id, Fault: cause.Kind, Note: string(cause.Point), Until: n.kernel.After(cause.For),
	})
	outages := n.kernel.Outages(id)
	n.kernel.SetOutages(id, outages+1)
	if outages > 0 || id == n.plan.Broker {
		return
	}
	n.forgetSent(id)
	for _, stopped := range n.OnStop {
		stopped(id)
	}
}

// Restart ends one of the crashes or outages that keep a node down.
func (n *Nodes) Restart(id plan.NodeID) {
	outages := n.kernel.Outages(id)
	n.kernel.SetOutages(id, max(0, outages-1))
	if outages != 1 {
		return
	}
	n.kernel.Emit(trace.Event{Kind: trace.Up, Saga: trace.NoSaga, Node: id})
	for _, restarted := range n.OnRestart {
		restarted(id)
	}
	n.kernel.Unstall(id)
	// A log reader catches up before its node takes new work, or a node that keeps crashing would replay ever more.
	if n.plan.Nodes[id].Publish == scenarios.CDC {
		n.relay(id)
	}
	for _, other := range n.plan.Nodes {
		if other.ID == id || id == n.plan.Broker {
			n.wakeRelay(other.ID)
		}
	}
}

// Revive brings a node back, however many crashes and outages keep it down.
func (n *Nodes) Revive(id plan.NodeID) {
	n.kernel.SetOutages(id, 1)
	n.Restart(id)
}

// Die is the crash of a node that has not acknowledged the message of its turn.
func (n *Nodes) Die(t *Turn) {
	id, downtime := t.Node.ID, t.Crash.For
	n.Stop(id, t.Crash)
	if t.replied {
		n.network.Acknowledge(t.Entry)
	} else {
		n.network.Miss(*t.Entry)
	}
	switch {
	case t.Crash.Holds:
		n.awaitReturn(id)
	case downtime == 0:
		n.Restart(id)
	case downtime != scenarios.Forever:
		timer := n.kernel.NewTimer(kernel.Timer{Kind: n.restartTimer, Node: id}, trace.NoSaga, n.kernel.After(downtime))
		timer.Background = timer.Background && t.Crash.Recurs
		n.kernel.Schedule(timer)
	}
}
