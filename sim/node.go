package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// node is what a node holds that belongs to no one saga.
type node struct {
	// down counts the crashes and outages that keep it down.
	down     int32
	relayDue bool
	// waking says that one of its waiting requests is on the agenda.
	waking  bool
	outbox  []item
	stalled []item
	line    line
	waiting []waiter
	// prepared are the 2pc branches that hold locks here.
	prepared []*branch
	// log is an event store's commits since its last snapshot.
	log   []logged
	owner uint64
}

type logged struct {
	tx   *store.Tx
	args store.Args
}

// node gives a node that this world may change.
func (w *World) node(id plan.NodeID) *node {
	n := w.nodes[id]
	if n.owner != w.owner {
		n = &node{
			down: n.down, relayDue: n.relayDue, waking: n.waking, outbox: slices.Clone(n.outbox), stalled: slices.Clone(n.stalled),
			line: slices.Clone(n.line), waiting: slices.Clone(n.waiting), prepared: slices.Clone(n.prepared), owner: w.owner,
		}
		w.nodes[id] = n
	}
	return n
}

// down stops a node, which loses all that it has not committed.
func (w *World) down(id plan.NodeID, fault scenarios.FaultKind, point string, until scenarios.Duration) {
	n := w.node(id)
	w.emit(trace.Event{Kind: trace.Down, Saga: trace.NoSaga, Node: id, Fault: fault, Note: point, Until: until})
	if n.down++; n.down > 1 || id == w.plan.Broker {
		return
	}
	for i := range n.outbox {
		n.outbox[i].flags &^= relayed
	}
	lost := w.agenda.extract(func(it *item) bool { return it.is(local) && it.msg.To == id })
	for len(n.waiting) > 0 {
		lost = append(lost, w.stopWaiting(n, 0))
	}
	n.waking = false
	for _, it := range lost {
		w.miss(it, "")
	}
	if id == w.plan.Coordinator && !w.design.SagaLog {
		w.amnesia()
	}
	if w.sourced(id) {
		w.emit(trace.Event{Kind: trace.Wiped, Saga: trace.NoSaga, Node: id})
	}
}

// amnesia is the crash of a coordinator that has no saga log.
func (w *World) amnesia() {
	for run := range w.underWay() {
		if stage := w.runs[run].live.log.Stage; stage == protocol.Unknown {
			continue
		} else if s := w.edit(run); stage != protocol.Ended {
			at := w.emit(trace.Event{Kind: trace.Forgotten, Saga: run, Node: w.plan.Coordinator})
			w.blame(s, trouble{why: "the coordinator crashed without a saga log, and forgot it", Moment: at, lasting: true})
		}
		s := w.edit(run)
		s.log = protocol.Log{}
		for slot := range s.timers {
			w.cancelTimer(s, slot)
		}
	}
}

// up ends one of the crashes or outages that keep a node down.
func (w *World) up(id plan.NodeID) {
	n := w.node(id)
	if n.down == 0 {
		return
	}
	if n.down--; n.down > 0 {
		return
	}
	w.emit(trace.Event{Kind: trace.Up, Saga: trace.NoSaga, Node: id})
	if w.sourced(id) {
		w.rebuild(id)
	}
	for _, it := range n.stalled {
		it.at, it.flags = w.now, it.flags&^(timed|held)
		w.agenda.push(it)
	}
	n.stalled = nil
	// A log reader catches up before its node takes new work, or a node that keeps crashing would replay ever more.
	if w.plan.Nodes[id].Publish == scenarios.CDC {
		w.relay(id)
	}
	for other := range plan.NodeID(len(w.nodes)) {
		if other == id || id == w.plan.Broker {
			w.wakeRelay(other)
		}
	}
}

// sourced says that a node's tables live on its log alone. In a search a state's name is that log, and is replayed on demand.
func (w *World) sourced(id plan.NodeID) bool {
	n := w.plan.Nodes[id]
	return n.Schema != nil && n.Publish == scenarios.EventStore && !w.quiet
}

// snapshotEvery is the length of log past which a rebuild leaves a snapshot, so that crashes do not make a long run quadratic.
const snapshotEvery = 1000

// rebuild throws an event store's database away, and replays its log into a new one.
func (w *World) rebuild(id plan.NodeID) {
	n, open := w.node(id), w.plan.Nodes[id].Schema.Open
	if snapshot := w.snapshots[id]; snapshot != nil {
		open = snapshot.Copy
	}
	db, err := open()
	if err != nil {
		w.fail(err)
		return
	}
	for _, entry := range n.log {
		res, err := db.Run(db.Root(), entry.tx, entry.args)
		if err == nil {
			err = db.Keep(res.Next)
		}
		if err != nil {
			w.fail(err)
		}
	}
	w.dbs[id].Close()
	w.dbs[id], w.states[id] = db, db.Root()
	w.emit(trace.Event{Kind: trace.Rebuilt, Saga: trace.NoSaga, Node: id, Attempt: int32(len(n.log))})
	if len(n.log) > snapshotEvery {
		if w.snapshots[id] != nil {
			w.snapshots[id].Close()
		}
		if w.snapshots[id], err = db.Copy(); err != nil {
			w.fail(err)
		}
		n.log = nil
	}
}
