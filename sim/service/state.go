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
	// rare goes by rank too. It stands apart as few models need it, and a search copies works often.
	rare     []rareState
	deadline deadline
	// participants has an entry for each step, of which those of the leads are used.
	participants []participant
	// opened has the requests whose transactions are open.
	opened []opened
	// waits follows from the queues.
	waits waitCount `hash:"-"`
}

func (s *sagaState) CopyFrom(from *sagaState) {
	s.works = state.Copy(s.works, from.works)
	s.rare = state.Copy(s.rare, from.rare)
	s.participants = state.Copy(s.participants, from.participants)
	s.opened = state.Copy(s.opened, from.opened)
	s.deadline, s.waits = from.deadline, from.waits
}

// workState is what a service holds for one work of one saga.
type workState struct {
	marks *mark
	// kept is the variables of a do, which the barrier keeps for its undo.
	kept *plan.Vars
	// caught says that the saga has gone on past its refusal.
	caught bool
	// answered says that it has had an answer of yes or no, committed that its SQL has run, and skipped that its `when` was not true.
	answered, committed, skipped bool
	// barred says that the barrier refuses it.
	barred bool
	// dismissed says that a handler was given up, which is all the answer that it has had.
	dismissed bool
}

// rareState is the rest of that.
type rareState struct {
	await     await
	occasions occasions
	join      *join
	// ticket is the request, while the service has it parked.
	ticket *protocol.Message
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
	workTag, rareTag                    = state.Tag("work"), state.Tag("rare")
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
	for i := range s.rare {
		if r := &s.rare[i]; *r != (rareState{}) {
			sum = sum.Plus(r.hash(rareTag.Mix(uint64(i)), h.Namer))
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
	if n.ByCopies(work.Action) {
		return sum
	}
	return sum.Then(w.marks.hash(n))
}

func (r *rareState) hash(sum store.Hash, n *plan.Namer) store.Hash {
	sum = r.await.hash(sum, n)
	sum = r.occasions.parked.Hash(r.occasions.decided.Hash(sum.Mix(0)).Mix(0))
	if j := r.join; j != nil {
		sum = n.Vars(sum.Mix(j.arrived).Mix(j.skipped), j.vars)
	}
	if r.ticket != nil {
		sum = r.ticket.Hash(sum.Mix(0), n)
	}
	return sum
}

var (
	untouched workState
	unneeded  rareState
)

// work gives what a service holds for a saga's work, to read. It is out of date once that has been edited.
func (s *Services) work(saga int32, work *plan.Work) *workState {
	return state.Peek(s.sagas.Get(saga).works, work.Rank, &untouched)
}

// editWork gives the same, to change. It is good until another work is edited.
func (s *Services) editWork(saga int32, work *plan.Work) *workState {
	return state.Edit(&s.sagas.Edit(saga).works, work.Rank)
}

// rare and editRare are the same for the rest.
func (s *Services) rare(saga int32, work *plan.Work) *rareState {
	return state.Peek(s.sagas.Get(saga).rare, work.Rank, &unneeded)
}

func (s *Services) editRare(saga int32, work *plan.Work) *rareState {
	return state.Edit(&s.sagas.Edit(saga).rare, work.Rank)
}
