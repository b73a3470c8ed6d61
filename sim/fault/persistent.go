package fault

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
)

// persistentFault hits every attempt at one work of one saga.
type persistentFault struct {
	// kinds has its one kind, or none.
	kinds kindSet
	// onReplies says that it hits the replies, and not the requests.
	onReplies bool
}

// Lift ends the persistent fault on a work that needs no more attempts, if it has one.
func (in *Injector) Lift(saga int32, work *plan.Work) {
	if in.Persists(saga, work) {
		in.sagas.Edit(saga).persistent[work.Index] = persistentFault{}
	}
}

// Persists says that a persistent fault is on at a work.
func (in *Injector) Persists(saga int32, work *plan.Work) bool {
	return in.persistentOn(saga, work).kinds != 0
}

// Quiet says that no fault will strike but those that moves bring: the scenario's own are over, and no persistent one is on.
func (in *Injector) Quiet() bool {
	for _, s := range in.sagas.All() {
		if slices.ContainsFunc(s.persistent, func(f persistentFault) bool { return f.kinds != 0 }) {
			return false
		}
	}
	return in.Over()
}

func (in *Injector) persistentOn(saga int32, work *plan.Work) persistentFault {
	return state.At(in.sagas.Get(saga).persistent, work.Index)
}

// persistentSource has the faults that a move has chosen for every attempt at a work. A move can choose one at the first attempt.
type persistentSource struct{ *Injector }

func (s persistentSource) strike(kind scenarios.FaultKind, m *protocol.Message, attempt int32) *Hit {
	inNetwork := kind == scenarios.Drop || kind == scenarios.Delay
	applies := inNetwork && m.Call() || kind == scenarios.Error
	idle := !s.choosing && len(s.sagas.Get(m.Saga).persistent) == 0
	if idle || !applies || m.Call() && s.kernel.Calls.Standing(m) != protocol.Awaited {
		return nil
	}
	work := m.Subject()
	switch {
	case attempt != 1 || s.persistentOn(m.Saga, work).kinds != 0:
	case !work.Endless():
		s.offerFirst(kind, m)
	case kind == scenarios.Drop && m.Kind == protocol.Reply && (work.Action.Timeout != scenarios.Forever || m.Plain()):
		// A link that is cut one way lets every retry through, and none of their replies. It heals when a retry changes nothing.
		s.offerOne(kind, m, work.Action.Node.Reruns() || s.outlivesMarks(work))
	}
	if s.persistentOn(m.Saga, work) != (persistentFault{setOf(kind), m.Kind == protocol.Reply}) {
		return nil
	}
	return &Hit{Kind: kind, Persistent: true, Holds: kind == scenarios.Delay}
}

// outlivesMarks says that each retry of a work may come after its mark has expired.
func (s persistentSource) outlivesMarks(work *plan.Work) bool {
	a, pause := work.Action, protocol.Backoff(s.plan.Design, work, 1)
	return a.Node.DedupTTL <= pause || a.Timeout != scenarios.Forever && a.Node.DedupTTL-pause <= a.Timeout
}

// offerFirst lets the move choose a persistent fault. It offers only those that do more than a single fault would.
func (s persistentSource) offerFirst(kind scenarios.FaultKind, m *protocol.Message) {
	work := m.Subject()
	retried := work.Retries > 0
	timesOut := work.Action.Timeout != scenarios.Forever && protocol.RetriesTimeout(s.plan, work)
	switch {
	case kind == scenarios.Error:
		s.offerOne(scenarios.Error, m, retried)
	// A drop is the first thing that a message can meet, so both are chosen there.
	case kind == scenarios.Drop && (timesOut || m.Plain()):
		s.offerOne(scenarios.Drop, m, retried || s.plan.Design.Delivery != scenarios.AtMostOnce && !m.Plain())
		if timesOut {
			s.offerOne(scenarios.Delay, m, retried)
		}
	}
}

func (s persistentSource) offerOne(kind scenarios.FaultKind, m *protocol.Message, worthTrying bool) {
	if worthTrying {
		s.offer.always |= setOf(kind)
	}
	if choice := s.take(kind, true, m); choice != nil {
		work, own := m.Subject(), s.sagas.Edit(m.Saga)
		own.persistent = state.Filled(own.persistent, len(work.Action.Definition.Works))
		own.persistent[work.Index] = persistentFault{setOf(kind), m.Kind == protocol.Reply}
	}
}
