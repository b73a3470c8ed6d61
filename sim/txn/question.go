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
	// Session is the id of its transaction, where they interleave. The question is then for its next statement.
	Session int32
}

// Hash is the same for two questions of one saga that must get the same answer.
func (q Question) Hash(n *plan.Namer) store.Hash {
	n.Own = q.Saga.Index
	return n.Vars(store.Hash{}.Mix(q.Work.ID()+1).Mix(uint64(q.Session)), q.Vars)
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
		if len(d.CommitConflict(q.Saga, service, q.Vars).Blockers) > 0 {
			return Answer{Pending: true}
		}
		return Answer{rest: store.Hash{A: state.Bits(d.TryCommit(q.Saga, service, q.Vars).Refusal() != "")}}
	}
	if q.Session != 0 {
		return d.askSession(q, n)
	}
	t := d.Try(q.Saga, q.Work, q.Vars)
	if t.Pending() {
		return Answer{Pending: true}
	}
	n.Own = q.Saga.Index
	changes := t.After().Hash != t.Before.Hash
	return Answer{rest: n.Vars(store.Hash{}.Mix(state.Bits(t.Status() == Refused, changes)), t.Vars)}
}

func (d *Databases) askSession(q Question, n *plan.Namer) Answer {
	key := Key{d.PoolOf(q.Work.Action.Node.ID), q.Saga.Index, q.Session}
	before := d.session(key)
	if before == nil {
		if d.Waits(q.Saga, q.Work, q.Vars) {
			return Answer{Pending: true}
		}
		before = d.entered(key, q.Saga, q.Work, q.Vars)
	}
	s, progress := d.advance(before)
	if progress.Status == Blocked && s == before {
		return Answer{Pending: true}
	}
	rest := store.Hash{}.Mix(uint64(progress.Status))
	if progress.Status == Ready {
		txns := d.apply(s)
		last := &txns[len(txns)-1]
		n.Own = q.Saga.Index
		rest = n.Vars(rest.Mix(state.Bits(last.After().Hash != last.Before.Hash)), last.Vars)
	}
	return Answer{rest: rest}
}

// HashBranches adds what one saga has prepared.
func (d *Databases) HashBranches(h *state.Hasher, saga int32) {
	for id := range d.prepared.All() {
		if b := d.Locks(plan.NodeID(id)).Of(saga); b != nil {
			b.hash(h)
		}
	}
}
