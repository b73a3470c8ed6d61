package kernel

import (
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

type nodeState struct {
	// outages counts the crashes and outages that keep the node down.
	outages int32
	// stalled are the entries that wait for it to be up.
	stalled []Entry
}

func (n *nodeState) CopyFrom(from *nodeState) {
	n.outages = from.outages
	n.stalled = state.Copy(n.stalled, from.stalled)
}

// Down says whether a node is down.
func (k *Kernel) Down(node plan.NodeID) bool { return k.Outages(node) > 0 }

// Outages counts the crashes and outages that keep a node down.
func (k *Kernel) Outages(node plan.NodeID) int32 { return k.nodes.Get(int32(node)).outages }

// SetOutages changes that count.
func (k *Kernel) SetOutages(node plan.NodeID, count int32) { k.nodes.Edit(int32(node)).outages = count }

// Stall puts an entry aside until a node is up again.
func (k *Kernel) Stall(e *Entry, node plan.NodeID) {
	if e.Message != nil {
		k.Emit(e.Event(trace.Stalled, node))
	}
	n := k.nodes.Edit(int32(node))
	n.stalled = append(n.stalled, *e)
}

// Stalled gives the entries that wait for a node, to read.
func (k *Kernel) Stalled(node plan.NodeID) []Entry { return k.nodes.Get(int32(node)).stalled }

// Unstall puts the entries that have waited for a node back on the agenda.
func (k *Kernel) Unstall(node plan.NodeID) {
	n := k.nodes.Edit(int32(node))
	for _, e := range n.stalled {
		e.At, e.Timed = k.now, false
		k.Schedule(e)
	}
	n.stalled = nil
}
