package txn

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/store"
)

// MaxConnections is how many transactions a service has open at once. Further requests wait for their turn.
const MaxConnections = 32

// Key tells an open transaction from all others.
type Key struct {
	// Pool is the node whose connections it uses.
	Pool plan.NodeID
	// Saga is trace.NoSaga for a job. ID tells a saga's transactions apart, or the jobs.
	Saga, ID int32
}

// session is a transaction that takes time: it runs a statement a move, beside others. It never changes.
type session struct {
	Key
	saga *plan.Saga `hash:"-"`
	// parts are the works that it has run. The last is in hand.
	parts []part
	// opens has its writes and locks in each service. There are several only where all are one database.
	opens []open
	// savepoint is how the service in hand stood before its `wait`, its part or its confirm began.
	savepoint *store.Open
	stage     stage
	// began and snapshot are places in the log: where it began, and from where it does not see. They are hashed as distances from the end.
	began, snapshot int
}

type open struct {
	service plan.NodeID
	*store.Open
}

// stage is what a session's statements belong to.
type stage uint8

const (
	running stage = iota
	// guarding is the `wait`, where that takes locks or sees the transaction's own writes.
	guarding
	// trying is the confirm of a step that is being prepared, and tried the end of that.
	trying
	tried
)

const noSnapshot = -1

func (s *session) inHand() part { return s.parts[len(s.parts)-1] }

func (s *session) service() plan.NodeID { return s.inHand().work.Action.Node.ID }

func (s *session) openIn(service plan.NodeID) *store.Open {
	if i := slices.IndexFunc(s.opens, func(o open) bool { return o.service == service }); i >= 0 {
		return s.opens[i].Open
	}
	return nil
}

// with is the session with other writes and locks in one service.
func (s *session) with(service plan.NodeID, o *store.Open) *session {
	next := *s
	next.opens = append(slices.DeleteFunc(slices.Clone(s.opens), func(o open) bool { return o.service == service }), open{service, o})
	return &next
}

func (s *session) waits() bool {
	return slices.ContainsFunc(s.opens, func(o open) bool { return o.Waits() })
}

// waitsFor says that another session holds a lock that this one wants.
func (s *session) waitsFor(other *session) bool {
	return slices.ContainsFunc(s.opens, func(o open) bool { return o.Waits() && o.WaitsFor(other.openIn(o.service)) })
}

// wanted names the row that it waits for, if it waits.
func (s *session) wanted() string {
	if i := slices.IndexFunc(s.opens, func(o open) bool { return o.Waits() }); i >= 0 {
		return s.opens[i].Wanted()
	}
	return ""
}

var sessionTag = state.Tag("session")

// hash adds a session, given the end of its pool's log.
func (s *session) hash(h *state.Hasher, end int) {
	h.Own = s.Saga
	unseen := noSnapshot
	if s.snapshot != noSnapshot {
		unseen = end - s.snapshot
	}
	sum := sessionTag.Mix(uint64(s.Pool)<<48 | uint64(s.ID)<<8 | uint64(s.stage)).Mix(uint64(end - s.began)).Mix(uint64(unseen))
	for _, p := range s.parts {
		sum = p.hash(sum, h)
	}
	for _, o := range s.opens {
		sum = o.Hash(sum.Mix(uint64(o.service)), h.Row)
	}
	h.Add(s.Saga, s.savepoint.Hash(sum, h.Row))
}
