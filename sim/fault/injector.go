package fault

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
	"slices"
)

// State is all of the injector that a move can change.
type State struct {
	// counters has an entry for each of the scenario's faults.
	counters []counter
	sagas    state.Table[sagaState, *sagaState]
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.counters = state.Copy(s.counters, from.counters)
	s.sagas.CopyFrom(&from.sagas)
}

// counter is how far one of the scenario's faults has got.
type counter struct {
	// seen counts its occurrences, for as long as that matters.
	seen int32
	// active says that an outage or a partition is on.
	active bool
	// struck is asked only of the timed run.
	struck bool `hash:"-"`
}

type sagaState struct {
	// draws counts, for each fault with a chance and each role, the dice thrown so far.
	draws []uint16
	// persistent has, for each work, the fault that hits all its attempts.
	persistent []persistentFault
}

func (s *sagaState) CopyFrom(from *sagaState) {
	s.draws = state.Copy(s.draws, from.draws)
	s.persistent = state.Copy(s.persistent, from.persistent)
}

var counterTag, drawTag, persistentTag = state.Tag("fault counter"), state.Tag("draws"), state.Tag("persistent fault")

// Hash adds the injector's state.
func (in *Injector) Hash(h *state.Hasher) {
	for i, c := range in.counters {
		h.Add(trace.NoSaga, counterTag.Mix(uint64(i)<<40|uint64(c.seen)<<1|state.Bits(c.active)))
	}
	in.sagas.HashSagas(h, hashSaga)
}

func hashSaga(_ *state.Hasher, _ int32, s *sagaState) (sum store.Hash) {
	for i, count := range s.draws {
		if count > 0 {
			sum = sum.Plus(drawTag.Mix(uint64(i)<<16 | uint64(count)))
		}
	}
	for i, f := range s.persistent {
		if f.kinds != 0 {
			sum = sum.Plus(persistentTag.Mix(uint64(i)<<32 | uint64(f.kinds)<<1 | state.Bits(f.onReplies)))
		}
	}
	return sum
}

// Hit is a fault that strikes. Where none does, a *Hit is nil.
type Hit struct {
	// Kind is that of the fault. What drops a message may be a partition.
	Kind scenarios.FaultKind
	// For is how late it makes a message, how long a node stays down, or how soon a redelivery is worth playing.
	For   scenarios.Duration
	Point scenarios.CrashPoint
	// Holds says that a late message, or a node that is down, waits for a move, and not for a time.
	Holds bool
	// Persistent says that it will hit every delivery of the message.
	Persistent bool
	// Recurs says that the fault never runs out. A retry that it holds up must then stay background work, or the run would never end.
	Recurs bool
}

// source is where faults come from.
type source interface {
	// strike takes an occurrence at which a kind of fault could strike, and the number of that attempt at the message's work.
	strike(kind scenarios.FaultKind, m *protocol.Message, attempt int32) *Hit
}

// Nodes is what outages act on.
type Nodes interface {
	Stop(node plan.NodeID, cause *Hit)
	Restart(node plan.NodeID)
}

// Injector decides which faults strike.
type Injector struct {
	State
	// Nodes must be set before Boot.
	Nodes Nodes
	// Draws are the hits of the faults that have a chance, if KeepDraws says so.
	Draws     []Draw
	KeepDraws bool

	plan     *plan.Plan
	kernel   *kernel.Kernel
	registry *saga.Registry
	sources  []source
	// byKind lists the scenario's faults by the index of their kind.
	byKind                 [][]int
	beginWindow, endWindow kernel.TimerKind
	// choosing says that the move in hand brings faults, or asks which it could.
	choosing bool
	// brokerMatters and requestsWait say which outages are worth trying.
	brokerMatters, requestsWait bool
	// chosen are the faults of the move in hand. struck counts those that have struck, and offer has those that could have.
	chosen Chosen
	struck int
	offer  Offer
}

// New makes an injector.
func New(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry) *Injector {
	in := &Injector{plan: p, kernel: k, registry: registry}
	in.brokerMatters = brokerMatters(p)
	in.requestsWait = p.Prepares || slices.ContainsFunc(p.Nodes, p.Waits)
	in.defineWindows()
	return in
}

// Boot takes up the scenario's faults at the start of a run. Moves says that moves may bring faults of their own.
func (in *Injector) Boot(moves bool) {
	faults := in.plan.Scenario.Faults
	in.counters, in.byKind = make([]counter, len(faults)), make([][]int, len(scenarios.FaultKinds))
	for i, f := range faults {
		in.byKind[indexOf(f.Kind)] = append(in.byKind[indexOf(f.Kind)], i)
	}
	switch {
	case moves && len(faults) > 0:
		in.sources = []source{persistentSource{in}, scenarioSource{in}, moveSource{in}}
	case moves:
		in.sources = []source{persistentSource{in}, moveSource{in}}
	case len(faults) > 0:
		in.sources = []source{scenarioSource{in}}
	default:
		in.sources = nil
	}
	in.scheduleWindows()
}

// Strike gives the fault of one kind that hits a message now: that of the first source which has one.
// Delays overlap, so every source is asked for those, and one that holds the message wins.
func (in *Injector) Strike(kind scenarios.FaultKind, m *protocol.Message, attempt int32) (hit *Hit) {
	if len(in.counters) == 0 && !in.choosing && len(in.sagas.Get(m.Saga).persistent) == 0 {
		return nil
	}
	for _, s := range in.sources {
		if next := s.strike(kind, m, attempt); next != nil && (hit == nil || !hit.Holds) {
			hit = next
		}
		if hit != nil && kind != scenarios.Delay {
			break
		}
	}
	return hit
}

// Failure gives the error or reject that hits a request which is about to run, or "".
func (in *Injector) Failure(m *protocol.Message, attempt int32) scenarios.FaultKind {
	if !ReachesWork(scenarios.Error, m.Work) {
		return ""
	}
	for _, kind := range [...]scenarios.FaultKind{scenarios.Error, scenarios.Reject} {
		if hit := in.Strike(kind, m, attempt); hit != nil {
			return kind
		}
	}
	return ""
}

// Forget lets go of a saga that has retired.
func (in *Injector) Forget(saga int32) { in.sagas.Delete(saga) }
