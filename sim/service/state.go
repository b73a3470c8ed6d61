package service

import (
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/store"
)

// State is all of the services that a move can change.
type State struct {
	sagas state.Table[sagaState, *sagaState]
	// queues has the waiting requests of each service.
	queues state.Table[waitQueue, *waitQueue]
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.sagas.CopyFrom(&from.sagas)
	s.queues.CopyFrom(&from.queues)
}

// sagaState is what the services hold for one saga. Each touches only the works that are its own.
type sagaState struct {
	// works goes by rank, and so is short.
	works []workState
	// awaits and occasions go by rank too. They stand apart as few models need them, and a search copies works often.
	awaits    []await
	occasions []occasions
	deadline  deadline
	// participants has an entry for each step, of which those of the leads are used.
	participants []participant
	// opened has the requests whose transactions are open.
	opened []opened
	// waits follows from the queues.
	waits waitCount `hash:"-"`
}

func (s *sagaState) CopyFrom(from *sagaState) {
	s.works = state.Copy(s.works, from.works)
	s.awaits = state.Copy(s.awaits, from.awaits)
	s.occasions = state.Copy(s.occasions, from.occasions)
	s.participants = state.Copy(s.participants, from.participants)
	s.opened = state.Copy(s.opened, from.opened)
	s.deadline, s.waits = from.deadline, from.waits
}

// workState is what a service holds for one work of one saga.
type workState struct {
	marks *mark
	join  *join
	// kept is the variables of a do, which the barrier keeps for its undo.
	kept *plan.Vars
	// ticket is the request, while the service has it parked.
	ticket *protocol.Message
	// caught says that the saga has gone on past its refusal.
	caught bool
	// answered says that it has had an answer of yes or no, committed that its SQL has run, and skipped that its `when` was not true.
	answered, committed, skipped bool
	// barred says that the barrier refuses it.
	barred bool
	// dismissed says that a handler was given up, which is all the answer that it has had.
	dismissed bool
}

// occasions has the ids of the events of a handler that repeats.
type occasions struct{ decided, parked state.IDs }

// deadline is a saga's, where no coordinator keeps it.
type deadline struct {
	// timer is hashed on the agenda.
	timer saga.TimerID `hash:"-"`
	// begun says that the time has begun to run, and expired that it is up.
	begun, expired bool
}

var (
	workTag, awaitTag, occasionsTag     = state.Tag("work"), state.Tag("await"), state.Tag("occasions")
	deadlineTag, waitingTag, blockerTag = state.Tag("deadline"), state.Tag("waiting"), state.Tag("blocker")
)

// Hash adds the services' state.
func (s *Services) Hash(h *state.Hasher) {
	s.sagas.HashSagas(h, hashSaga)
	for id, q := range s.queues.All() {
		for i := range q.waiters {
			w := &q.waiters[i]
			s.kernel.HashEntry(h, &w.Entry, kernel.Place(waitingTag, id, i))
			// Who is known to hold it up, and how, decides when it is tried again.
			for _, blocker := range w.Blockers {
				h.Add(blocker, kernel.Place(blockerTag, id, i).Mix(state.Bits(w.Rows)))
			}
		}
	}
}

// HashCopies adds the requests that the parts have set aside, each with its mark.
func (s *Services) HashCopies(h *state.Hasher) {
	for _, c := range h.Copies {
		h.Own = c.Saga
		h.Add(c.Saga, c.Sum.Mix(0).Then(s.work(c.Saga, c.Work).marks.find(c.ID).hashAnswer(h.Namer)))
	}
}

func hashSaga(h *state.Hasher, saga int32, s *sagaState) (sum store.Hash) {
	if bits := state.Bits(s.deadline.begun, s.deadline.expired); bits != 0 {
		sum = deadlineTag.Mix(bits)
	}
	for i := range s.opened {
		sum = sum.Plus(s.opened[i].hash(h.Namer))
	}
	for lead, p := range s.participants {
		sum = sum.Plus(p.hash(lead, h.Namer))
	}
	for i, a := range s.awaits {
		if a != (await{}) {
			sum = sum.Plus(a.hash(awaitTag.Mix(uint64(i)), h.Namer))
		}
	}
	for i, o := range s.occasions {
		if o != (occasions{}) {
			sum = sum.Plus(o.parked.Hash(o.decided.Hash(occasionsTag.Mix(uint64(i))).Mix(0)))
		}
	}
	for i := range s.works {
		if w := &s.works[i]; *w != (workState{}) {
			sum = sum.Plus(w.hash(h.Plan.Group(saga).Definition.ByRank[i], h.Namer))
		}
	}
	return sum
}

func (w *workState) hash(work *plan.Work, n *plan.Namer) store.Hash {
	sum := workTag.Mix(uint64(work.Rank)<<8 | state.Bits(w.answered, w.committed, w.skipped, w.barred, w.dismissed, w.caught))
	sum = n.Vars(sum, w.kept)
	if j := w.join; j != nil {
		sum = n.Vars(sum.Mix(j.arrived).Mix(j.skipped), j.vars)
	}
	if w.ticket != nil {
		sum = w.ticket.Hash(sum, n)
	}
	if n.ByCopies(work.Action) {
		return sum
	}
	return sum.Then(w.marks.hash(n))
}

var untouched workState

// work gives what a service holds for a saga's work, to read. It is out of date once that has been edited.
func (s *Services) work(saga int32, work *plan.Work) *workState {
	if works := s.sagas.Get(saga).works; work.Rank < len(works) {
		return &works[work.Rank]
	}
	return &untouched
}

// editWork gives the same, to change. It is good until another work is edited.
func (s *Services) editWork(saga int32, work *plan.Work) *workState {
	return state.Edit(&s.sagas.Edit(saga).works, work.Rank)
}

func (s *Services) occasions(saga int32, work *plan.Work) occasions {
	return state.At(s.sagas.Get(saga).occasions, work.Rank)
}

func (s *Services) editOccasions(saga int32, work *plan.Work) *occasions {
	return state.Edit(&s.sagas.Edit(saga).occasions, work.Rank)
}
