package sim

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// fewBranches is the most prepared branches that are each tried against a newcomer, besides all of them together.
const fewBranches = 8

// conflict is why a transaction must wait under 2pc. Without blockers it need not.
type conflict struct {
	// blockers are the prepared sagas whose rows it needs, or else those where it matters who commits first.
	blockers []int32
	// rows says that it is their rows, which stay locked whatever else commits.
	rows bool
}

// conflictOf finds which of a service's prepared branches a transaction must wait for.
func (w *World) conflictOf(id plan.NodeID, b *branch, others []*branch) conflict {
	db, base := w.dbs[id], w.states[id]
	var runs []int32
	for _, o := range others {
		if writeSameRow(b, o) || w.selectsWritten(db, base, b, o) || w.selectsWritten(db, base, o, b) {
			runs = append(runs, o.run)
		}
	}
	if len(runs) > 0 || len(others) == 0 {
		return conflict{runs, len(runs) > 0}
	}
	together := w.orderMatters(db, base, b, others)
	if len(others) > 1 && (together || len(others) <= fewBranches) {
		for i, o := range others {
			if w.orderMatters(db, base, b, others[i:i+1]) {
				runs = append(runs, o.run)
			}
		}
	}
	switch {
	case len(runs) > 0:
	case together:
		runs = runsOf(others)
	case len(others) > 1:
		runs = runsOf(w.jointly(db, base, b, others))
	}
	return conflict{blockers: runs}
}

func runsOf(branches []*branch) (runs []int32) {
	for _, b := range branches {
		runs = append(runs, b.run)
	}
	return runs
}

func sameRow(a, b store.Change) bool { return a.Table == b.Table && a.Key() == b.Key() }

func writeSameRow(a, b *branch) bool {
	theirs := b.locked()
	return len(theirs) > 0 && slices.ContainsFunc(a.locked(), func(c store.Change) bool {
		return slices.ContainsFunc(theirs, func(o store.Change) bool { return sameRow(c, o) })
	})
}

// selectsWritten says that a row which the writer has locked decides one of the reader's SELECTs.
func (w *World) selectsWritten(db *store.DB, base *store.State, reader, writer *branch) bool {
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
			state, args := w.stateBefore(db, base, reader, i, j), p.args
			args.Values = res.Replies[j].Args
			if slices.ContainsFunc(inSight, func(c store.Change) bool {
				return db.Decides(state, st, args, store.Change{Table: c.Table, New: c.Old})
			}) {
				return true
			}
		}
	}
	return false
}

// orderMatters says that a transaction, or the others, would not do the same whichever of them commits first.
func (w *World) orderMatters(db *store.DB, base *store.State, b *branch, others []*branch) bool {
	mine, theirs := b.parts(), partsOf(others)
	afterMine, _ := w.replay(db, base, mine)
	_, theirsSecond := w.replay(db, afterMine, theirs)
	afterTheirs, theirsFirst := w.replay(db, base, theirs)
	_, mineSecond := w.replay(db, afterTheirs, mine)
	return !sameAnswers(mine, b.results, mineSecond) || !sameAnswers(theirs, theirsFirst, theirsSecond)
}
