package txn

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// eventStore is the log from which a service's tables can be rebuilt. A search keeps none: there the name of a state is that log.
type eventStore struct {
	// snapshot is the database from which the log goes on, or nil for the first state.
	snapshot *store.DB
	log      []logged
}

type logged struct {
	tx   *store.Tx
	args store.Args
}

// snapshotEvery is the length of log past which a rebuild leaves a snapshot, so that crashes do not make a long run quadratic.
const snapshotEvery = 1000

// sourced says that a node's tables live on its log alone.
func (d *Databases) sourced(id plan.NodeID) bool {
	n := d.plan.Nodes[id]
	return n.Schema != nil && n.Publish == scenarios.EventStore && d.kernel.Recording()
}

// Wipe is the crash of a node, in which an event store loses its tables.
func (d *Databases) Wipe(id plan.NodeID) {
	if d.sourced(id) {
		d.kernel.Emit(trace.Event{Kind: trace.Wiped, Saga: trace.NoSaga, Node: id})
	}
}

// Rebuild is the restart of a node, in which an event store replays its log into a new database.
func (d *Databases) Rebuild(id plan.NodeID) {
	if !d.sourced(id) {
		return
	}
	events := len(d.stores[id].log)
	db, err := d.stores[id].rebuild(d.plan.Nodes[id].Schema)
	if err != nil {
		d.kernel.Fail(err)
		return
	}
	d.dbs[id].Close()
	d.dbs[id], d.committed[id] = db, db.Root()
	d.kernel.Emit(trace.Event{Kind: trace.Rebuilt, Saga: trace.NoSaga, Node: id, Attempt: int32(events)})
}

func (s *eventStore) rebuild(schema *store.Schema) (*store.DB, error) {
	open := schema.Open
	if s.snapshot != nil {
		open = s.snapshot.Copy
	}
	db, err := open()
	if err != nil {
		return nil, err
	}
	if err := s.replayInto(db); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (s *eventStore) replayInto(db *store.DB) error {
	for _, event := range s.log {
		res, err := db.Run(db.Root(), event.tx, event.args)
		if err != nil {
			return err
		}
		if err := db.Keep(res.Next); err != nil {
			return err
		}
	}
	if len(s.log) <= snapshotEvery {
		return nil
	}
	snapshot, err := db.Copy()
	if err != nil {
		return err
	}
	if s.snapshot != nil {
		s.snapshot.Close()
	}
	s.snapshot, s.log = snapshot, nil
	return nil
}
