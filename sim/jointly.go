package sim

import (
	"slices"

	"sagasim/sim/subset"
	"sagasim/store"
)

// jointly finds prepared branches whose commits would change a newcomer's answer, or with its commit another's,
// though neither one alone nor all together would: two debits, say, without the credit that covers them.
func (w *World) jointly(db *store.DB, base *store.State, b *branch, others []*branch) []*branch {
	if !b.combines() && !slices.ContainsFunc(others, (*branch).combines) {
		return nil
	}
	groups := subset.Groups(others, (*branch).way)
	if found := w.swayedBy(db, base, b, groups); found != nil {
		return found
	}
	after, _ := w.replay(db, base, b.parts())
	for i, group := range groups {
		rest := slices.Clone(groups)
		rest[i] = group[1:]
		if found := w.swayedBy(db, after, group[0], rest); found != nil {
			return append(found, group[0])
		}
	}
	return nil
}

// swayedBy gives some groups after whose commits a reader would not answer as it did, or nil.
func (w *World) swayedBy(db *store.DB, state *store.State, reader *branch, groups [][]*branch) []*branch {
	if !reader.combines() {
		return nil
	}
	parts := reader.parts()
	for i, group := range groups {
		next, _ := w.replay(db, state, partsOf(group))
		if next.Hash == state.Hash {
			continue
		}
		if _, results := w.replay(db, next, parts); !sameAnswers(parts, reader.results, results) {
			return slices.Clip(group)
		}
		if more := w.swayedBy(db, next, reader, groups[i+1:]); more != nil {
			return slices.Concat(group, more)
		}
	}
	return nil
}

func (b *branch) combines() bool {
	return slices.ContainsFunc(b.parts(), func(p part) bool { return p.work.SQL != nil && p.work.SQL.Tx.Combines() })
}

// way is the same for two branches of one step that move each number up or down alike.
func (b *branch) way() store.Hash {
	return subset.Way(b.changes()).Mix(b.dos[len(b.dos)-1].work.ID())
}
