package txn

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/store"
)

// Question is a work that a service tries: a transaction or, where steps are prepared, with a confirm the commit of a branch.
type Question struct {
	Saga *plan.Saga
	Work *plan.Work
	Vars *plan.Vars
}

// Hash is the same for two questions of one saga that must get the same answer.
func (q Question) Hash(n *plan.Namer) store.Hash {
	n.Own = q.Saga.Index
	return n.Vars(store.Hash{}.Mix(q.Work.ID()+1), q.Vars)
}

// Answer is all that a saga learns from a question.
type Answer struct {
	// Pending says that it has to wait.
	Pending bool
	rest    store.Hash
}

// Ask tries a question on the data as it is, and commits nothing.
func (d *Databases) Ask(q Question, n *plan.Namer) Answer {
	service := q.Work.Action.Node.ID
	if q.Work.Action.Node.Prepares && q.Work.Phase == scenarios.Confirm {
		if len(d.Locks(service).CommitConflict(q.Saga, q.Vars).Blockers) > 0 {
			return Answer{Pending: true}
		}
		return Answer{rest: store.Hash{A: state.Bits(d.TryCommit(q.Saga, service, q.Vars).Refusal() != "")}}
	}
	t := d.Try(q.Saga, q.Work, q.Vars)
	if t.Pending() {
		return Answer{Pending: true}
	}
	n.Own = q.Saga.Index
	changes := t.After().Hash != t.Before.Hash
	return Answer{rest: n.Vars(store.Hash{}.Mix(state.Bits(t.Status() == Refused, changes)), t.Vars)}
}

// HashBranches adds what one saga has prepared.
func (d *Databases) HashBranches(h *state.Hasher, saga int32) {
	for id := range d.prepared.All() {
		if b := d.Locks(plan.NodeID(id)).Of(saga); b != nil {
			b.hash(h)
		}
	}
}
