package txn

import (
	"cmp"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// branchID is that of a session which has been prepared.
const branchID = 0

// End closes an open transaction that is Ready or Refused, and gives one Txn for each of its works, to commit, prepare or refuse.
func (d *Databases) End(key Key, progress Progress) []Txn {
	s := d.session(key)
	d.Release(key)
	p, data := s.inHand(), d.committed[s.service()]
	last := Txn{Saga: s.saga, Work: p.work, DB: d.dbs[s.service()], Before: data, Args: p.args, Vars: p.vars, Interleaved: true}
	switch {
	case progress.Status == Refused:
		last.Result = &store.Result{Next: data, Refusal: progress.Why}
	case p.work.Action.Step() && p.work.Action.Node.Prepares:
		prepared := *s
		prepared.ID, prepared.savepoint = branchID, nil
		last.branch, last.Vars = &Branch{Saga: s.Saga, dos: s.parts, session: &prepared}, s.vars()
		if p.work.SQL != nil {
			last.Result = s.openIn(s.service()).Result()
			last.Result.Next = data
		}
	default:
		return d.apply(s)
	}
	return []Txn{last}
}

// apply gives the Txns that make a session's writes the data.
func (d *Databases) apply(s *session) []Txn {
	results, data := map[plan.NodeID][]*store.Result{}, slices.Clone(d.committed)
	for _, o := range s.opens {
		if o.Open == nil {
			continue
		}
		var err error
		if results[o.service], err = d.dbs[o.service].Apply(data[o.service], o.Open); err != nil {
			d.kernel.Fail(err)
		}
	}
	txns := make([]Txn, len(s.parts))
	for i, p := range s.parts {
		id, t := p.work.Action.Node.ID, &txns[i]
		*t = Txn{Saga: s.saga, Work: p.work, DB: d.dbs[id], Before: data[id], Args: p.args, Vars: p.vars, Interleaved: true}
		if p.work.SQL != nil && len(results[id]) > 0 {
			t.Result, results[id] = results[id][0], results[id][1:]
			t.Vars, data[id] = p.vars.With(p.work.SQL, t.Result), t.Result.Next
		}
	}
	txns[len(txns)-1].ends = &ending{s, txns}
	return txns
}

// ending is a session whose last Txn is about to commit.
type ending struct {
	session *session
	txns    []Txn
}

// confirmed runs the confirms of a prepared session at one go, on the latest data. Their rows were locked as they were tried.
func (d *Databases) confirmed(s *session, vars *plan.Vars) (*session, Progress) {
	results := d.apply(s)
	for i := range results {
		confirm := results[i].Work.Action.Confirm
		if confirm.SQL == nil {
			continue
		}
		next, merged := *s, results[i].Vars.Merge(vars)
		p := part{confirm, d.Bind(s.saga, confirm, confirm.SQL, merged), merged}
		next.parts = append(slices.Clip(s.parts), p)
		for s = next.begin(running, confirm.SQL, p.args); !s.done(); {
			s.snapshot = noSnapshot
			var progress Progress
			if s, progress = d.statement(s); progress.Status != Running {
				return s, progress
			}
		}
	}
	return s, Progress{Status: Ready}
}

// commitSession is TryCommit for a branch that was prepared a statement at a time.
func (d *Databases) commitSession(decision *Decision, vars *plan.Vars) *Decision {
	s, progress := d.confirmed(decision.Branch.session, vars)
	if progress.Status == Ready {
		decision.Txns = d.apply(s)
	} else {
		decision.Txns = []Txn{{Result: &store.Result{Refusal: cmp.Or(progress.Why, "its confirm waits for "+progress.Wanted)}}}
	}
	return decision
}

// CommitConflict finds whom the commit of a saga's branch must wait for.
func (d *Databases) CommitConflict(s *plan.Saga, service plan.NodeID, vars *plan.Vars) Conflict {
	locks := d.Locks(service)
	if b := locks.Of(s.Index); b != nil && b.session != nil {
		_, progress := d.confirmed(b.session, vars)
		return progress.Conflict
	}
	return locks.commitConflict(s, vars)
}

// seenBy is the data that a work would begin with: what is committed, with the writes that its saga has prepared there.
func (d *Databases) seenBy(s *plan.Saga, work *plan.Work) *store.State {
	if b := d.branchOf(s, work); b != nil && b.session != nil {
		txns := d.apply(b.session)
		return txns[len(txns)-1].After()
	}
	return d.committed[work.Action.Node.ID]
}
