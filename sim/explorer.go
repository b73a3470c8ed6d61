package sim

import (
	"sagasim/sim/check"
	"sagasim/sim/coordinator"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/service"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
	"slices"
)

// MaxExploredSagas is the most sagas whose whole history the checks keep in a snapshot.
const MaxExploredSagas = check.FewSagas

// Snapshot is the state of every part of a world. Any Explorer of the same plan can load it.
type Snapshot struct {
	kernel      kernel.State
	registry    saga.State
	faults      fault.State
	network     network.State
	nodes       node.State
	databases   txn.State
	services    service.State
	coordinator coordinator.State
	checks      check.State
}

// Save copies the world's state into a snapshot, whose memory it reuses.
func (x *Explorer) Save(into *Snapshot) {
	into.kernel.CopyFrom(&x.kernel.State)
	into.registry.CopyFrom(&x.registry.State)
	into.faults.CopyFrom(&x.faults.State)
	into.network.CopyFrom(&x.network.State)
	into.nodes.CopyFrom(&x.nodes.State)
	into.databases.CopyFrom(&x.databases.State)
	into.services.CopyFrom(&x.services.State)
	into.coordinator.CopyFrom(&x.coordinator.State)
	into.checks.CopyFrom(&x.checks.State)
}

// Load takes the world back to a snapshot.
func (x *Explorer) Load(from *Snapshot) {
	x.kernel.CopyFrom(&from.kernel)
	x.registry.CopyFrom(&from.registry)
	x.faults.CopyFrom(&from.faults)
	x.network.CopyFrom(&from.network)
	x.nodes.CopyFrom(&from.nodes)
	x.databases.CopyFrom(&from.databases)
	x.services.CopyFrom(&from.services)
	x.coordinator.CopyFrom(&from.coordinator)
	x.checks.CopyFrom(&from.checks)
	x.steps, x.tables.Over = 0, false
}

// Hash is the same for two worlds that have the same futures, and as far as it can tell only for those.
func (x *Explorer) Hash() store.Hash {
	h := x.hasher
	h.Reset()
	x.kernel.Hash(h)
	x.registry.Hash(h)
	x.faults.Hash(h)
	x.network.Hash(h)
	x.nodes.Hash(h)
	x.databases.Hash(h)
	x.services.Hash(h)
	x.coordinator.Hash(h)
	x.checks.Hash(h)
	return h.Sum()
}

// Abstraction says which worlds a search takes for the same, and what it may remember. It must be sound for the plan.
type Abstraction struct {
	// Remember answers a repeated transaction or invariant from memory.
	Remember bool
	// DeadMessages takes one message that can change nothing for another.
	DeadMessages bool
	// RowOrder takes the same rows in another order for the same data.
	RowOrder bool
	// Symmetry takes sagas that differ only in their ids for each other.
	Symmetry bool
}

// Explorer is a world for a search: it records no events, and can go back to any state that it has saved.
type Explorer struct {
	*World
	hasher *state.Hasher
	// blank is the state before any run.
	blank Snapshot
}

// NewExplorer makes a world at the start of an untimed run. Close it when done.
func NewExplorer(p *plan.Plan, a Abstraction) (*Explorer, error) {
	// Sample changes the plan under all the parts at once, so they get a copy of their own.
	own := *p
	w, err := assemble(&own, Options{}, nil)
	if err != nil {
		return nil, err
	}
	x := &Explorer{World: w, hasher: state.NewHasher(p, a.Symmetry)}
	w.databases.KeepStates(a.Remember)
	if a.Remember {
		w.checks.Invariants.Remember()
	}
	if a.DeadMessages {
		w.kernel.Inert = func(e *kernel.Entry) bool { return w.Dead(e) && w.faults.Over() }
	}
	if a.RowOrder {
		w.databases.IgnoreOrder(p.NewNamer(a.Symmetry))
	}
	x.Save(&x.blank)
	x.Begin()
	return x, nil
}

// Begin starts the untimed run again.
func (x *Explorer) Begin() {
	x.Load(&x.blank)
	x.boot(true, true)
}

// Sample plays the timed run of a plan that differs from the explorer's own in no more than its seed and faults.
func (x *Explorer) Sample(p *plan.Plan, interrupt func() error) {
	*x.plan, x.options.Interrupt = *p, interrupt
	// A budget is for one run, or the verdict would depend on how the runs are shared out.
	x.databases.Budget = store.Budget{}
	x.checks.Findings.Incomplete = ""
	x.tables.Reseed()
	x.Load(&x.blank)
	x.boot(false, false)
	x.Finish()
}

// Moves appends the entries that can happen next. With none, the run is over but for Finish.
func (x *Explorer) Moves(entries []int) []int { return x.kernel.Moves(entries) }

// Agenda gives the entries that moves refer to, to read.
func (x *Explorer) Agenda() []kernel.Entry { return x.kernel.Agenda() }

// Standing says whether the coordinator waits for a command or its reply.
func (x *Explorer) Standing(m *protocol.Message) protocol.Standing { return x.coordinator.Standing(m) }

// Waiting says that one of a saga's requests has been put aside.
func (x *Explorer) Waiting(saga int32) bool { return x.services.Waiting(saga) > 0 }

// Stalls says that a message would only be put aside, as its receiver or the broker is down.
func (x *Explorer) Stalls(e *kernel.Entry) bool {
	return e.Message != nil && x.network.Awaited(e) != plan.Nowhere
}

// RetriesInVain says that an entry is the timer of a call that has begun to use up its retries on a node that is down.
func (x *Explorer) RetriesInVain(e *kernel.Entry) bool {
	return x.coordinator.Retrying(e) != plan.Nowhere
}

// CutsRetriesShort says that an entry brings such a node back.
func (x *Explorer) CutsRetriesShort(e *kernel.Entry) bool {
	return x.kernel.Returns(e) && slices.ContainsFunc(x.Agenda(), func(timer kernel.Entry) bool { return x.coordinator.Retrying(&timer) == e.Node })
}

// ExpiresSoon says that an entry forgets a mark that has lived nearly all of a long life.
func (x *Explorer) ExpiresSoon(e *kernel.Entry) bool { return x.services.ExpiresSoon(e) }

// AnyDown says that some node is down.
func (x *Explorer) AnyDown() bool {
	return slices.ContainsFunc(x.plan.Nodes, func(n *plan.Node) bool { return x.kernel.Down(n.ID) })
}

// FaultsOver says that the scenario's own faults are over for good.
func (x *Explorer) FaultsOver() bool { return x.faults.Over() }

// TakeFindings gives what has been found since it was last called, and why a check stopped short, if one did.
func (x *Explorer) TakeFindings() (keys []trace.Key, incomplete string) {
	return x.checks.Findings.Take(), x.checks.Findings.Incomplete
}
