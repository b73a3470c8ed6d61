// Package saga keeps track of a run's sagas: which are under way, what each still has pending or parked, and how it ends.
package saga

import (
	"iter"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// State is all of the registry that a move can change.
type State struct {
	records []Record
	// told has the variables that each saga was last told, where those are more than its input. No node and no invariant reads them.
	told []*plan.Vars `hash:"-"`
	live state.Table[liveSaga, *liveSaga]
	// underWay and launched count sagas, and so follow from the records.
	underWay, launched int `hash:"-"`
	// degraded counts, for each definition, the parked works that keep new sagas out. It follows from those works.
	degraded []int32 `hash:"-"`
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.underWay, s.launched = from.underWay, from.launched
	s.records = state.Copy(s.records, from.records)
	s.told = state.Copy(s.told, from.told)
	s.degraded = state.Copy(s.degraded, from.degraded)
	s.live.CopyFrom(&from.live)
}

// Adopt takes one saga from another state. It is for a search, in which the counts of sagas mean nothing.
func (s *State) Adopt(from *State, index int32) {
	s.records[index] = from.records[index]
	if live := from.live.Get(index); live.saga != nil {
		s.live.Edit(index).CopyFrom(live)
	} else {
		s.live.Delete(index)
	}
}

// Record is what stays of a saga for the whole of a run. There may be millions, so it is small, and has no pointer for the collector to follow.
type Record struct {
	History `hash:"-"`
	// pending counts its messages and timers, which are hashed wherever they are.
	pending int32 `hash:"-"`
	// outcome is an index into outcomes.
	outcome uint8
}

// History is what a run measures of a saga. No node and no invariant reads it.
type History struct {
	// Started is when its client called, and Ended when it was first ended, or Forever.
	Started, Ended scenarios.Duration
	Waited         scenarios.Duration
	Messages       int32
}

// liveSaga is a saga to which something can still happen.
type liveSaga struct {
	// saga is the same in every world of a search.
	saga  *plan.Saga `hash:"-"`
	works []workState
	// published has, for each handler, the events that it is owed: by id if it repeats, and else by slot, if they come from outside the saga.
	// Most models leave it empty.
	published []state.IDs
	// parked counts its parked works, and so follows from them.
	parked int32 `hash:"-"`
	// started says that its start has committed. Both of the other two hold if it was ended both ways.
	started, completed, aborted bool
}

type workState struct {
	// requests counts the messages that have asked for the work.
	requests int32
	parked   bool
}

func (s *liveSaga) CopyFrom(from *liveSaga) {
	works, published := state.Copy(s.works, from.works), state.Copy(s.published, from.published)
	*s = *from
	s.works, s.published = works, published
}

var outcomeTag, liveTag = state.Tag("outcome"), state.Tag("live saga")

// Hash adds the registry's state.
func (r *Registry) Hash(h *state.Hasher) {
	for i := range r.records {
		h.Add(int32(i), outcomeTag.Mix(uint64(r.records[i].outcome)))
	}
	r.live.HashSagas(h, hashLive)
}

func hashLive(h *state.Hasher, _ int32, s *liveSaga) store.Hash {
	sum := liveTag.Mix(state.Bits(s.started, s.completed, s.aborted))
	for i, work := range s.works {
		// Only marks by message and dice go by how often a work has been asked for.
		if !h.Plan.Random && !h.ByMessage(s.saga.Definition.Works[i].Action) {
			work.requests = 0
		}
		if published := state.At(s.published, i); work != (workState{}) || published != "" {
			sum = sum.Mix(uint64(i)<<48 | uint64(work.requests)<<1 | state.Bits(work.parked))
			sum = published.Hash(sum)
		}
	}
	return sum
}

// Observer is told how sagas go.
type Observer interface {
	// Skipped takes a step that has been passed over, and the variables that decided it.
	Skipped(s *plan.Saga, step *plan.Action, vars *plan.Vars)
	// Unused takes the rows of a `for_each` that the saga does not have.
	Unused(s *plan.Saga, steps uint64)
	// Caught takes a step past whose refusal the saga goes on, and the variables that it does so with.
	Caught(s *plan.Saga, step *plan.Action, vars *plan.Vars)
	// Ended takes an outcome that some node has given a saga. Final says that no undo of a step can follow it.
	Ended(s *plan.Saga, outcome scenarios.Outcome, at trace.Moment, final bool)
}

// Registry has a run's sagas.
type Registry struct {
	State
	// Observer must be set before the first move.
	Observer Observer

	plan   *plan.Plan
	kernel *kernel.Kernel
	// idle lists the sagas that the move in hand may have left with nothing to do.
	idle []int32
	// version changes whenever an outcome does.
	version uint64
	// changed has the saga of each of the last changes, at its version modulo the length.
	changed [1024]int32
}

// New makes a registry in which no saga has been launched.
func New(p *plan.Plan, k *kernel.Kernel) *Registry {
	r := &Registry{plan: p, kernel: k}
	r.records, r.degraded = make([]Record, p.Sagas), make([]int32, len(p.Definitions))
	return r
}

// Launch notes that a saga's client has called.
func (r *Registry) Launch(index int32) *plan.Saga {
	s := r.live.Edit(index)
	s.saga = r.plan.NewSaga(index)
	s.works = state.Filled(s.works, len(s.saga.Definition.Works))
	r.records[index].History = History{Started: r.kernel.Now(), Ended: scenarios.Forever}
	r.underWay++
	r.launched++
	r.setOutcome(index, scenarios.Running)
	return s.saga
}

// Retire gives a saga its last outcome, and lets go of all but its record.
func (r *Registry) Retire(index int32, outcome scenarios.Outcome) {
	r.setOutcome(index, outcome)
	r.live.Delete(index)
	r.underWay--
}

// Get gives a saga that is under way, or nil.
func (r *Registry) Get(index int32) *plan.Saga { return r.live.Get(index).saga }

// Retired says that a saga has been launched, and that nothing more can happen to it.
func (r *Registry) Retired(index int32) bool {
	return r.records[index].outcome != 0 && r.Get(index) == nil
}

// All yields the sagas that are under way.
func (r *Registry) All() iter.Seq[*plan.Saga] {
	return func(yield func(*plan.Saga) bool) {
		for _, s := range r.live.All() {
			if !yield(s.saga) {
				return
			}
		}
	}
}

// UnderWay counts the sagas that have been launched and not retired.
func (r *Registry) UnderWay() int { return r.underWay }

// Launched counts the sagas whose clients have called.
func (r *Registry) Launched() int { return r.launched }

// Records has an entry for each of the plan's sagas.
func (s *State) Records() []Record { return s.records }

// History gives a saga's measures, to add to.
func (r *Registry) History(index int32) *History { return &r.records[index].History }

// Tell notes variables that a saga has come to know. Only a run that records has a use for them.
func (r *Registry) Tell(index int32, vars *plan.Vars) {
	if vars.Told() && r.kernel.Recording() {
		told := state.Edit(&r.told, int(index))
		*told = (*told).Merge(vars)
	}
}

// Told gives the variables that a saga was last told.
func (r *Registry) Told(index int32) *plan.Vars {
	return r.plan.Input(index).Merge(state.At(r.told, int(index)))
}

// Number gives a saga's new messages their ids.
func (r *Registry) Number(messages []*protocol.Message) {
	for _, m := range messages {
		if m.Work != nil && m.Kind != protocol.Signal {
			work := &r.live.Edit(m.Saga).works[m.Work.Index]
			work.requests++
			m.ID = work.requests
		}
	}
}

// Requests counts the messages that have asked for a saga's work.
func (r *Registry) Requests(index int32, work *plan.Work) int32 {
	return r.live.Get(index).works[work.Index].requests
}

// Publish notes the events among a commit's messages that cannot be told from what has committed.
func (r *Registry) Publish(messages []*protocol.Message) {
	for _, m := range messages {
		if m.Event == "" || m.Kind != protocol.Request {
			continue
		}
		id := int32(m.Slot)
		if m.Work.Action.Repeats() {
			id = m.ID
		} else if m.Cause != nil || !r.Get(m.Saga).Definition.FromOutside(m.Event) {
			continue
		}
		s := r.live.Edit(m.Saga)
		s.published = state.Filled(s.published, len(s.works))
		s.published[m.Work.Index] = s.published[m.Work.Index].With(id)
	}
}

// Published gives those for one handler: by id if it repeats, and else by slot.
func (r *Registry) Published(index int32, handler *plan.Action) state.IDs {
	return state.At(r.live.Get(index).published, handler.Do.Index)
}

// Summons has a listener for each event that a job has published for a saga.
func (r *Registry) Summons(s *plan.Saga) (all []plan.Listener) {
	for _, l := range s.Definition.JobListeners() {
		switch ids := r.Published(s.Index, l.Handler); {
		case l.Handler.Repeats():
			all = append(all, slices.Repeat([]plan.Listener{l}, ids.Len())...)
		case ids.Has(int32(l.Slot)):
			all = append(all, l)
		}
	}
	return all
}
