package sim

import (
	"cmp"
	"fmt"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Every subset of up to soloBranches is tried. More are tried in groups that pull the same way, if there are at most maxGroups.
const (
	soloBranches = 4
	maxGroups    = 6
)

// jointly finds prepared branches whose commits would change a newcomer's answer, or with its commit another's,
// though neither one alone nor all together would: two debits, say, without the credit that covers them.
func (w *World) jointly(db *store.DB, base *store.State, b *branch, others []*branch) []*branch {
	if !b.combines() && !slices.ContainsFunc(others, (*branch).combines) {
		return nil
	}
	groups := groupsOf(others)
	if len(groups) > maxGroups {
		return nil
	}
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
	for i := 0; i < len(groups) && reader.combines(); i++ {
		next, _ := w.replay(db, state, partsOf(groups[i]))
		if next.Hash == state.Hash {
			continue
		}
		if _, results := w.replay(db, next, reader.parts()); !slices.EqualFunc(reader.results[:len(reader.dos)], results[:len(reader.dos)], sameResult) {
			return slices.Clip(groups[i])
		}
		if more := w.swayedBy(db, next, reader, groups[i+1:]); more != nil {
			return slices.Concat(groups[i], more)
		}
	}
	return nil
}

func (b *branch) combines() bool {
	return slices.ContainsFunc(b.dos, func(p part) bool { return p.work.SQL != nil && p.work.SQL.Tx.Combines() })
}

func groupsOf(branches []*branch) (groups [][]*branch) {
	if len(branches) <= soloBranches {
		return slices.Collect(slices.Chunk(branches, 1))
	}
	var ways []store.Hash
	for _, b := range branches {
		way := b.way()
		if !slices.Contains(ways, way) {
			ways, groups = append(ways, way), append(groups, nil)
		}
		i := slices.Index(ways, way)
		groups[i] = append(groups[i], b)
	}
	return groups
}

// way is the same for two branches of one step that move each number up or down alike.
func (b *branch) way() store.Hash {
	last := b.dos[len(b.dos)-1].work
	h := store.Hash{}.Mix(uint64(last.Action.Saga.Index)<<32 | uint64(last.Index))
	for _, c := range b.changes() {
		for i := range c.Table.Columns {
			h = h.Mix(uint64(cmp.Compare(numberAt(c.New, i), numberAt(c.Old, i))))
		}
	}
	return h
}

func numberAt(row store.Row, column int) float64 {
	if row == "" {
		return 0
	}
	switch v := row.Cells().At(column); v.Kind() {
	case store.Integer:
		return float64(v.Int())
	case store.Real:
		return v.Float()
	default:
		return 0
	}
}

// missedConflict ends all hope of a verdict: a commit has not done what was prepared, so somebody should have waited.
func (w *World) missedConflict(s *saga, work *plan.Work) {
	w.findings.Incomplete = fmt.Sprintf("so many sagas were prepared at once in %s that it went unseen how some together change the answer of %s's %s; "+
		"spread their starts out", work.Action.Node.Name, s.ID, work.Role)
}
