// Package kernel is the clock, the agenda of what is yet to happen, the nodes that are down, and the moves that are possible.
// It knows nothing of what a message or a timer does.
package kernel

import (
	"math"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// State is all of the kernel that a move can change.
type State struct {
	now    scenarios.Duration
	agenda agenda
	nodes  state.Table[nodeState, *nodeState]
	// outages adds up those of the nodes.
	outages int32 `hash:"-"`
	// lastProgress is when something other than background work last happened.
	lastProgress scenarios.Duration
	// nextProgress is when something next will, if that has been worked out.
	nextProgress scenarios.Duration `hash:"-"`
	// lastSeq is history: a search tries entries that are due together in every order.
	lastSeq uint64 `hash:"-"`
	// untimed says that messages take no time, and arrive in whatever order the moves say. It holds throughout a search.
	untimed bool `hash:"-"`
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.now, s.lastProgress, s.nextProgress = from.now, from.lastProgress, from.nextProgress
	s.outages, s.lastSeq, s.untimed = from.outages, from.lastSeq, from.untimed
	s.agenda = state.Copy(s.agenda, from.agenda)
	s.nodes.CopyFrom(&from.nodes)
}

var (
	clockTag   = state.Tag("clock")
	agendaTag  = state.Tag("agenda")
	downTag    = state.Tag("down")
	stalledTag = state.Tag("stalled")
)

// Hash adds the kernel's state. The time itself matters only to SQL that reads it, to starts that are planned, and to sweeps.
func (k *Kernel) Hash(h *state.Hasher) {
	switch {
	case k.showsTime():
		h.Add(trace.NoSaga, clockTag.Mix(uint64(k.now)).Mix(uint64(k.lastProgress)))
	case k.Frozen && k.agenda.has(func(e *Entry) bool { return k.classOf(e) == Planned }):
		h.Add(trace.NoSaga, clockTag.Mix(uint64(k.now)))
	case k.sweeps:
		h.Add(trace.NoSaga, clockTag.Mix(uint64(k.now%k.plan.Design.Reconcile)))
	}
	k.hashed = k.hashed[:0]
	for i := range k.agenda {
		if e := &k.agenda[i]; !k.forestalled(h, e) {
			k.hashed = append(k.hashed, e)
		}
	}
	k.rankFar(k.hashed)
	for _, e := range k.hashed {
		if k.Ahead(e) {
			k.hashAhead(h, e, agendaTag, e.At)
		} else {
			k.HashEntry(h, e, agendaTag)
		}
	}
	for id, n := range k.nodes.All() {
		if n.outages > 0 {
			h.Add(trace.NoSaga, downTag.Mix(uint64(id)<<32|uint64(n.outages)))
		}
		for i := range n.stalled {
			k.HashStalled(h, &n.stalled[i], plan.NodeID(id))
		}
	}
}

// Place is the hash of a position in one of a node's queues.
func Place(queue store.Hash, node int32, position int) store.Hash {
	return queue.Mix(uint64(node)<<32 | uint64(position))
}

// Lanes counts the messages of a queue by their receivers, as only those for one receiver keep their order. A model has fewer nodes than it has room for.
type Lanes [math.MaxUint8 + 1]uint16

// Join gives the position of the next for a receiver.
func (l *Lanes) Join(to plan.NodeID) int {
	l[uint8(to)]++
	return int(l[uint8(to)])
}

// Calls knows how a command or a reply stands with the coordinator.
type Calls interface {
	Standing(*protocol.Message) protocol.Standing
	Outlook(*protocol.Message) protocol.Standing
}

// Kernel is what every other part of a world runs on.
type Kernel struct {
	State
	// Calls must be set before the first move.
	Calls Calls
	// NextLimit gives the next moment at which some SQL would behave otherwise, or Forever. It must be set too.
	NextLimit func() scenarios.Duration
	// Inert may say that a message can change nothing, so that its contents are left out of the hash.
	Inert func(*Entry) bool
	// Negligible may say that a search delivers a message as soon as it can, and to no effect. While it waits for a node, it is then left out.
	Negligible func(e *Entry, spent bool) bool
	// Idempotent may say that a message does no more if a copy arrives in the same instant, and no fault strikes either.
	Idempotent func(*Entry) bool
	// Forestalled may say that a delayed message will only meet the mark of an earlier copy, if no fault strikes. It is then left out.
	Forestalled func(*Entry) bool
	// Busy may say that something is in flight which is not on this agenda, so that no time can pass.
	Busy func() bool
	// Frozen keeps the time at zero for SQL, which must only store it. RanksFar knows a far timer by its order among the others.
	Frozen, RanksFar bool
	// Leads must be set with RanksFar. It has, in order, each time before the end of a timer at which there may be a tie.
	Leads []scenarios.Duration
	// Loosens lets Loosen work. It must then be called on each state, as the hash then leaves out the order of far timers that are close together.
	Loosens bool

	plan *plan.Plan
	// recorder is nil in a search, which wants no events.
	recorder *trace.Recorder
	timers   []TimerType
	// classes has that of each kind of timer. A delivery has the kind 0.
	classes       [math.MaxUint8 + 1]Class
	leap, toLimit TimerKind
	horizon       scenarios.Duration
	// sweeps says that a timer may be set for the next multiple of `reconcile`.
	sweeps bool
	// hashed is room for Hash, and remainders for rankFar.
	hashed     []*Entry
	remainders []scenarios.Duration
	// background and rounds are what the move in hand hands down to the entries that it makes.
	background bool
	rounds     uint8
	err        error
}

// New makes a kernel with an empty agenda. The recorder may be nil.
func New(p *plan.Plan, recorder *trace.Recorder) *Kernel {
	k := &Kernel{plan: p, recorder: recorder, horizon: horizonOf(p), sweeps: protocol.Sweeps(p)}
	k.defineLeaps()
	return k
}

// Boot begins a run, from a state that is zero.
func (k *Kernel) Boot(untimed bool) { k.untimed, k.background, k.rounds = untimed, false, 0 }

// Now is the time.
func (k *Kernel) Now() scenarios.Duration { return k.now }

// SQLTime is the time as SQL gets it.
func (k *Kernel) SQLTime() scenarios.Duration {
	if k.Frozen {
		return 0
	}
	return k.now
}

// AdvanceTo moves the clock on to a time, unless that has passed.
func (k *Kernel) AdvanceTo(at scenarios.Duration) { k.now = max(k.now, at) }

// After is the time d from now.
func (k *Kernel) After(d scenarios.Duration) scenarios.Duration {
	if d >= scenarios.Forever-k.now {
		return scenarios.Forever
	}
	return k.now + d
}

// NextStatement is when an open transaction goes on.
func (k *Kernel) NextStatement() scenarios.Duration {
	if k.untimed {
		return k.now
	}
	return k.After(scenarios.Millisecond)
}

// NextMultiple is the first multiple of d that is strictly later than now.
func (k *Kernel) NextMultiple(d scenarios.Duration) scenarios.Duration {
	if d == scenarios.Forever {
		return d
	}
	return k.After(d - k.now%d)
}

// Recording says that somebody wants the events.
func (k *Kernel) Recording() bool { return k.recorder != nil }

// Wants says that an event of some kind must be made and recorded. If not, it has been counted.
func (k *Kernel) Wants(kind trace.Kind) bool { return k.recorder != nil && !k.recorder.Skips(kind) }

// Emit records an event that happens now.
func (k *Kernel) Emit(e trace.Event) trace.Moment { return k.Record(&e) }

// Record is Emit without a copy, for the events that every message has.
func (k *Kernel) Record(e *trace.Event) trace.Moment {
	if k.recorder == nil {
		return trace.Moment{At: k.now}
	}
	return k.recorder.Record(k.now, e)
}

// Moment is now, with the last event.
func (k *Kernel) Moment() trace.Moment {
	if k.recorder == nil {
		return trace.Moment{At: k.now}
	}
	return k.recorder.Moment(k.now)
}

// Fail stops the run, unless an earlier error has.
func (k *Kernel) Fail(err error) {
	if k.err == nil {
		k.err = err
	}
}

// Err is what has stopped the run, if anything has.
func (k *Kernel) Err() error { return k.err }
