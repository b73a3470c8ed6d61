package txn

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// fewBranches is the most prepared branches that are each tried against a newcomer, besides all of them together.
const fewBranches = 8

// Conflict is why a transaction must wait for locks. Without Blockers it need not.
type Conflict struct {
	// Blockers are the prepared sagas whose rows it needs, or else those where it matters who commits first.
	Blockers []int32
	// Rows says that it is their rows, which stay locked whatever else commits.
	Rows bool
	// Wanted names what it waits for, where transactions interleave. It follows from who holds what.
	Wanted string `hash:"-"`
}

// Locks is a view of one service's prepared branches. It is good until the service next commits or prepares.
type Locks struct {
	Branches []*Branch

	*runner
	db   *store.DB
	base *store.State
}

// Locks gives those of a service.
func (d *Databases) Locks(service plan.NodeID) Locks {
	return Locks{d.prepared.Get(int32(service)).list, &d.runner, d.dbs[service], d.committed[service]}
}

// Of gives a saga's branch, or nil.
func (l Locks) Of(saga int32) *Branch {
	if i := slices.IndexFunc(l.Branches, func(b *Branch) bool { return b.Saga == saga }); i >= 0 {
		return l.Branches[i]
	}
	return nil
}

// Prepared says whether a saga's do is part of its branch.
func (l Locks) Prepared(saga int32, do *plan.Work) bool {
	b := l.Of(saga)
	return b != nil && slices.ContainsFunc(b.dos, func(p part) bool { return p.work == do })
}

// besides lists the branches of all sagas but one.
func (l Locks) besides(saga int32) []*Branch {
	return slices.DeleteFunc(slices.Clone(l.Branches), func(b *Branch) bool { return b.Saga == saga })
}

// Conflict finds which of some prepared branches another must wait for.
func (l Locks) Conflict(b *Branch, others []*Branch) Conflict {
	var blockers []int32
	for _, o := range others {
		if writeSameRow(b, o) || l.selectsWritten(b, o) || l.selectsWritten(o, b) {
			blockers = append(blockers, o.Saga)
		}
	}
	if len(blockers) > 0 || len(others) == 0 {
		return Conflict{Blockers: blockers, Rows: len(blockers) > 0}
	}
	together := l.orderMatters(b, others)
	if len(others) > 1 && (together || len(others) <= fewBranches) {
		for i, o := range others {
			if l.orderMatters(b, others[i:i+1]) {
				blockers = append(blockers, o.Saga)
			}
		}
	}
	switch {
	case len(blockers) > 0:
	case together:
		blockers = SagasOf(others)
	case len(others) > 1:
		blockers = SagasOf(l.jointly(b, others))
	}
	return Conflict{Blockers: blockers}
}

func writeSameRow(a, b *Branch) bool {
	theirs := b.locked()
	return len(theirs) > 0 && slices.ContainsFunc(a.locked(), func(c store.Change) bool {
		return slices.ContainsFunc(theirs, func(o store.Change) bool { return sameRow(c, o) })
	})
}

// selectsWritten says that a row which the writer has locked decides one of the reader's SELECTs.
func (l Locks) selectsWritten(reader, writer *Branch) bool {
	for i, res := range reader.results {
		if res == nil || res.Refused() {
			continue
		}
		p := reader.parts()[i]
		for j, st := range p.work.SQL.Tx.Statements {
			if st.Verb != store.Select || st.Guard {
				continue
			}
			inSight := slices.DeleteFunc(writer.locked(), func(c store.Change) bool { return !st.Access[c.Table.Index].Reads })
			if len(inSight) == 0 {
				continue
			}
			data, args := l.dataBefore(reader, i, j), p.args
			args.Values = res.Replies[j].Args
			if slices.ContainsFunc(inSight, func(c store.Change) bool {
				return l.db.Decides(data, st, args, store.Change{Table: c.Table, New: c.Old})
			}) {
				return true
			}
		}
	}
	return false
}

// dataBefore is what statement j of a branch's part i sees: the committed data, with the branch's own writes so far.
func (l Locks) dataBefore(b *Branch, i, j int) *store.State {
	parts := b.parts()
	data, _ := l.replay(l.db, l.base, parts[:i])
	if !slices.ContainsFunc(b.results[i].Replies[:j], func(r store.Reply) bool { return len(r.Changes) > 0 }) {
		return data
	}
	// The rowids that it got when it was prepared may since have gone to others.
	res := l.execute(l.db, data, parts[i].work.SQL, parts[i].args)
	if res.Refused() {
		return data
	}
	for _, reply := range res.Replies[:j] {
		data = l.db.Patch(data, reply.Changes...)
	}
	return data
}

// orderMatters says that a branch, or the others, would not do the same whichever of them commits first.
func (l Locks) orderMatters(b *Branch, others []*Branch) bool {
	mine, theirs := b.parts(), partsOf(others)
	afterMine, _ := l.replay(l.db, l.base, mine)
	_, theirsSecond := l.replay(l.db, afterMine, theirs)
	afterTheirs, theirsFirst := l.replay(l.db, l.base, theirs)
	_, mineSecond := l.replay(l.db, afterTheirs, mine)
	return !sameAnswers(mine, b.results, mineSecond) || !sameAnswers(theirs, theirsFirst, theirsSecond)
}
