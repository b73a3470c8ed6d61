package sim

import (
	"sagasim/sim/check"
	"sagasim/sim/coordinator"
	"sagasim/sim/fault"
	"sagasim/sim/job"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/node"
	"sagasim/sim/saga"
	"sagasim/sim/service"
	"sagasim/sim/state"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Snapshot is the state of every part of a world. Any Explorer of the same plan can load it.
type Snapshot struct {
	Common
	traffic traffic
}

// Common is the parts of a world through which sagas meet.
type Common struct {
	registry  saga.State
	databases txn.State
	checks    check.State
}

// traffic is the rest: messages and timers, and what the nodes know of each saga.
type traffic struct {
	kernel      kernel.State
	faults      fault.State
	network     network.State
	nodes       node.State
	services    service.State
	coordinator coordinator.State
	// jobs follows from the agenda and the data.
	jobs job.State `hash:"-"`
}

// Save copies the world's state into a snapshot, whose memory it reuses.
func (x *Explorer) Save(into *Snapshot) {
	x.SaveCommon(&into.Common)
	x.saveTraffic(&into.traffic)
}

// Load takes the world back to a snapshot.
func (x *Explorer) Load(from *Snapshot) {
	x.LoadCommon(&from.Common)
	x.loadTraffic(&from.traffic)
}

// Hash is the same for two worlds that have the same futures, and as far as it can tell only for those.
// Spent says that no move will bring another fault.
func (x *Explorer) Hash(spent bool) store.Hash {
	h := x.hasher
	h.Reset()
	h.Spent = spent && x.Quiet()
	x.registry.Hash(h)
	x.databases.Hash(h)
	if x.watched == nil {
		x.checks.Hash(h)
	}
	x.hashTraffic(h)
	return h.Sum()
}

// Alike says that it is all one which of two entries happens.
func (x *Explorer) Alike(a, b *kernel.Entry) bool {
	if a.Message == nil || b.Message == nil || a.Message.Work != b.Message.Work || a.Likeness() != b.Likeness() {
		return false
	}
	if now := x.kernel.Now(); max(a.At, now) != max(b.At, now) {
		return false
	}
	if work := a.Message.Work; work != nil && work.Action.ByMessage() && a.Message.ID != b.Message.ID {
		return false
	}
	x.hasher.Reset()
	return x.kernel.Identity(x.hasher, a, store.Hash{}) == x.kernel.Identity(x.hasher, b, store.Hash{})
}

// SaveCommon is Save for the common parts alone.
func (x *Explorer) SaveCommon(into *Common) {
	into.registry.CopyFrom(&x.registry.State)
	into.databases.CopyFrom(&x.databases.State)
	into.checks.CopyFrom(&x.checks.State)
}

// LoadCommon is Load for the common parts alone.
func (x *Explorer) LoadCommon(from *Common) {
	x.registry.CopyFrom(&from.registry)
	x.databases.CopyFrom(&from.databases)
	x.checks.CopyFrom(&from.checks)
	x.steps, x.tables.Over = 0, false
}

func (x *Explorer) saveTraffic(into *traffic) {
	into.kernel.CopyFrom(&x.kernel.State)
	into.faults.CopyFrom(&x.faults.State)
	into.network.CopyFrom(&x.network.State)
	into.nodes.CopyFrom(&x.nodes.State)
	into.services.CopyFrom(&x.services.State)
	into.coordinator.CopyFrom(&x.coordinator.State)
	into.jobs.CopyFrom(&x.jobs.State)
}

func (x *Explorer) loadTraffic(from *traffic) {
	x.kernel.CopyFrom(&from.kernel)
	x.faults.CopyFrom(&from.faults)
	x.network.CopyFrom(&from.network)
	x.nodes.CopyFrom(&from.nodes)
	x.services.CopyFrom(&from.services)
	x.coordinator.CopyFrom(&from.coordinator)
	x.jobs.CopyFrom(&from.jobs)
}

func (x *Explorer) hashTraffic(h *state.Hasher) {
	x.kernel.Hash(h)
	x.faults.Hash(h)
	x.network.Hash(h)
	x.nodes.Hash(h)
	x.services.Hash(h)
	x.coordinator.Hash(h)
	x.services.HashCopies(h)
}
