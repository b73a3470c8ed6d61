// Package txn has the services' data, and the local transactions that change it. A transaction is a value: it is tried, and then it
// waits, is refused, is prepared or commits. Prepared transactions hold locks.
// Below serializable it is first a session, which stays open from move to move.
package txn

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// State is all of the databases that a move can change.
type State struct {
	// committed names each service's data.
	committed []*store.State
	prepared  state.Table[branches, *branches]
	// pools has the open transactions, where they take time.
	pools  state.Table[pool, *pool]
	rows   rowSums
	stamps []scenarios.Duration
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.committed = state.Copy(s.committed, from.committed)
	s.prepared.CopyFrom(&from.prepared)
	s.pools.CopyFrom(&from.pools)
	s.rows.CopyFrom(&from.rows)
	s.stamps = state.Copy(s.stamps, from.stamps)
}

var dataTag = state.Tag("data")

// Hash adds the databases' state.
func (d *Databases) Hash(h *state.Hasher) {
	for service, s := range d.committed {
		name := s.Hash
		if d.rowNamer != nil {
			name = s.Sequences()
		}
		if name != (store.Hash{}) {
			h.Add(trace.NoSaga, dataTag.Mix(uint64(service)).Then(name))
		}
	}
	d.rows.hash(h)
	d.hashPools(h)
	d.hashStamps(h)
	for _, held := range d.prepared.All() {
		for _, b := range held.list {
			b.hash(h)
		}
	}
}

// Observer is told what transactions do.
type Observer interface {
	// Answered takes a transaction that is about to commit, to be prepared, or to be refused by its own SQL.
	Answered(*Txn)
	// Committed takes a commit, before the database keeps it.
	Committed(*Txn)
	Prepared(*Txn)
	// Redone takes a branch whose transactions have been run again for its commit.
	Redone(*Decision)
	// Released takes a branch that holds its locks no longer.
	Released(*Decision)
	// Stepped takes an open transaction that has made a move, or has been closed.
	Stepped(key Key, work *plan.Work, closed bool)
	// Raced takes a commit that has been kept, and those that others made while it was open.
	Raced(own *Commit, rivals []*Commit)
}

// Databases has a database for each service. It serves one goroutine.
type Databases struct {
	State
	// Observer must be set before the first move.
	Observer Observer
	// Whole marks the nodes whose transactions a search runs at one go, though they take time. It may be empty.
	Whole []bool
	// Private is that of the saga in hand, where one is searched alone.
	Private *Private
	// KeepsStamps is for how long a search must know when the time was stored.
	KeepsStamps scenarios.Duration

	runner
	apart []bool
	// rowNamer is nil unless the data is named row by row.
	rowNamer *rowNamer
	stores   []eventStore
	// ran has, by definition and then by work, the works whose SQL has committed in any run.
	ran [][]*plan.Work
	// changed says that the move in hand has changed data, or released a lock.
	changed bool
}

// Open opens a plan's databases, in their first states. Close them when done.
func Open(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry) (*Databases, error) {
	d := &Databases{runner: runner{plan: p, kernel: k, registry: registry}, stores: make([]eventStore, p.Services)}
	for _, def := range p.AllDefinitions() {
		d.ran = append(d.ran, make([]*plan.Work, len(def.Works)))
	}
	for _, n := range p.Nodes[:p.Services] {
		db, err := n.Schema.Open()
		if err != nil {
			d.Close()
			return nil, err
		}
		db.Charge(&d.Budget)
		d.dbs, d.committed = append(d.dbs, db), append(d.committed, db.Root())
	}
	return d, nil
}

// KeepStates keeps every state within reach, as a search needs. With remember, a repeated transaction is answered from memory.
func (d *Databases) KeepStates(remember bool) {
	for _, db := range d.dbs {
		db.Branch()
		if remember {
			db.Remember()
		}
	}
}

// Close frees the databases.
func (d *Databases) Close() {
	all := append(slices.Clone(d.dbs), d.pure)
	for _, s := range d.stores {
		all = append(all, s.snapshot)
	}
	for _, db := range all {
		if db != nil {
			db.Close()
		}
	}
}

// DB is a service's database.
func (d *Databases) DB(service plan.NodeID) *store.DB { return d.dbs[service] }

// Data names what a service has committed.
func (d *Databases) Data(service plan.NodeID) *store.State {
	if d.Private != nil && d.Private.data[service] != nil {
		return d.Private.data[service]
	}
	return d.committed[service]
}

// Changed says that the move in hand has changed data, or released a lock.
func (d *Databases) Changed() bool { return d.changed }

// EndMove says that later changes belong to another move.
func (d *Databases) EndMove() {
	if d.changed = false; d.log != nil {
		clear(d.log.fresh)
	}
}

// Ran lists the works whose SQL has committed in any run.
func (d *Databases) Ran() []*plan.Work {
	return slices.DeleteFunc(slices.Concat(d.ran...), func(w *plan.Work) bool { return w == nil })
}
