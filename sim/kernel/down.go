package kernel

import (
	"slices"

	"sagasim/scenarios"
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
func (k *Kernel) Down(node plan.NodeID) bool { return k.AnyDown() && k.Outages(node) > 0 }

// AnyDown says that some node is down.
func (k *Kernel) AnyDown() bool { return k.outages > 0 }

// Outages counts the crashes and outages that keep a node down.
func (k *Kernel) Outages(node plan.NodeID) int32 { return k.nodes.Get(int32(node)).outages }

// SetOutages changes that count.
func (k *Kernel) SetOutages(node plan.NodeID, count int32) {
	n := k.nodes.Edit(int32(node))
	k.outages += count - n.outages
	n.outages = count
}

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

// Discard takes away the i-th of the entries that wait for a node.
func (k *Kernel) Discard(node plan.NodeID, i int) {
	n := k.nodes.Edit(int32(node))
	n.stalled = slices.Delete(n.stalled, i, i+1)
}

// Pending yields the entries that are on the agenda or wait for a node, to read.
func (k *Kernel) Pending(yield func(*Entry) bool) {
	for i := range k.agenda {
		if !yield(&k.agenda[i]) {
			return
		}
	}
	for _, n := range k.nodes.All() {
		for i := range n.stalled {
			if !yield(&n.stalled[i]) {
				return
			}
		}
	}
}

// HashStalled adds an entry as one that waits for a node. Once that is back, those may arrive in any order.
func (k *Kernel) HashStalled(h *state.Hasher, e *Entry, node plan.NodeID) {
	if !k.Neglects(h, e) {
		k.hashAhead(h, e, Place(stalledTag, int32(node), 0), scenarios.Forever)
	}
}

// Unstall puts the entries that have waited for a node back on the agenda.
func (k *Kernel) Unstall(node plan.NodeID) {
	n := k.nodes.Edit(int32(node))
	for _, e := range n.stalled {
		e.At, e.Timed, e.Exempt = k.now, false, e.Exempt || e.Message == nil
		k.Schedule(e)
	}
	n.stalled = n.stalled[:0]
}
