package txn

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Decision is the commit or the rollback of a saga's branch in one service, which has been tried and has not yet taken effect.
type Decision struct {
	Saga    *plan.Saga
	Service plan.NodeID
	// Branch is nil if the saga has nothing prepared there.
	Branch *Branch
	// Txns are the parts of a branch that commits, up to the first that is refused.
	Txns []Txn
}

// Refusal says why a commit cannot go through, if it cannot.
func (d *Decision) Refusal() string {
	if n := len(d.Txns); n > 0 && d.Txns[n-1].Status() == Refused {
		return d.Txns[n-1].Result.Refusal
	}
	return ""
}

// TryRollback gives the decision to roll a saga's branch back.
func (d *Databases) TryRollback(s *plan.Saga, service plan.NodeID) *Decision {
	return &Decision{Saga: s, Service: service, Branch: d.Locks(service).Of(s.Index)}
}

// TryCommit runs a saga's branch again, for its commit. Its confirms also get the variables that the commit came with.
func (d *Databases) TryCommit(s *plan.Saga, service plan.NodeID, vars *plan.Vars) *Decision {
	decision := d.TryRollback(s, service)
	if decision.Branch == nil {
		return decision
	}
	if decision.Branch.session != nil {
		return d.commitSession(decision, vars)
	}
	db, data := d.dbs[service], d.committed[service]
	for _, p := range decision.Branch.parts() {
		t := Txn{Saga: s, Work: p.work, DB: db, Before: data, Args: p.args, Vars: p.vars}
		switch {
		case p.work.Phase == scenarios.Confirm:
			t = d.run(s, p.work, data, p.vars.Merge(vars))
		case p.work.SQL != nil:
			t.Result = d.executeFor(s, p.work.Action, db, data, p.work.SQL, p.args)
		}
		decision.Txns, data = append(decision.Txns, t), t.After()
		if t.Status() == Refused {
			break
		}
	}
	d.Observer.Redone(decision)
	return decision
}

// Decide carries a decision out, and releases the branch's locks with that event.
func (d *Databases) Decide(decision *Decision, released trace.Event) {
	for i := range decision.Txns {
		d.announce(&decision.Txns[i])
		d.keep(&decision.Txns[i])
	}
	d.kernel.Emit(released)
	if decision.Branch == nil {
		return
	}
	held := d.prepared.Edit(int32(decision.Service))
	held.list = slices.DeleteFunc(held.list, func(b *Branch) bool { return b == decision.Branch })
	d.changed = true
	if n := len(decision.Txns); n > 0 {
		d.endSession(&decision.Txns[n-1])
	}
	d.Observer.Released(decision)
}

// AsPrepared says that a commit has done what its branch promised. A confirm that has since been given other arguments promised nothing.
func (d *Decision) AsPrepared() bool {
	parts := d.Branch.parts()
	var results []*store.Result
	for i := 0; i < len(d.Txns) && d.Txns[i].Args == parts[i].args; i++ {
		results = append(results, d.Txns[i].Result)
	}
	return sameAnswers(parts, d.Branch.results[:len(results)], results)
}

// sameAnswers says that parts have done the same in two runs, as far as a prepare promises it.
func sameAnswers(parts []part, a, b []*store.Result) bool {
	return slices.Equal(a, b) || promiseOf(parts, a) == promiseOf(parts, b)
}

// promiseOf hashes the answers of parts, all that they return, and what they do to rows that others can see.
// It leaves out what their own new rows hold, which may be a rowid that only the commit settles.
func promiseOf(parts []part, results []*store.Result) (h store.Hash) {
	own := map[store.RowID]bool{}
	for i, res := range results {
		empty := res == nil || res.Refused()
		h = h.Mix(state.Bits(empty))
		if empty {
			continue
		}
		for j, st := range parts[i].work.SQL.Tx.Statements {
			reply := &res.Replies[j]
			var written store.Hash
			for _, c := range reply.Changes {
				if r := c.RowID(); c.Old == "" || own[r] {
					own[r], written = true, written.Plus(store.Hash{}.Mix(uint64(c.Table.Index)+1))
				} else {
					written = written.Plus(c.Delta())
				}
			}
			h = h.Then(written).Mix(state.Bits(reply.Matched))
			if st.Verb == store.Insert && st.FromTable {
				h = h.Then(res.Copied(j))
			}
			if !st.Guard {
				h = h.Then(reply.All)
			}
		}
	}
	return h
}
