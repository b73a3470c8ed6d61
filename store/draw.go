package store

import (
	"maps"
	"slices"
)

// noteDrawn finds the counters that the statement has moved on. After a refusal only its rows still tell.
func (s *step) noteDrawn(t trial, floor counters) *Error {
	s.drawn, s.floor = nil, nil
	if len(floor) == 0 {
		return nil
	}
	after, err := s.db.counters()
	if err != nil {
		return err
	}
	for _, a := range t.attempts {
		if _, counted := after[a.Table]; counted && a.landed && a.Old == "" {
			after[a.Table] = max(after[a.Table], a.New.At(0).Int())
		}
	}
	for table, n := range after {
		if n > floor[table] {
			s.drawn = s.drawn.raised(counters{table: n})
			s.floor = s.floor.raised(counters{table: floor[table]})
		}
	}
	return nil
}

// canKeepIDs says that a statement which has waited should run again, to get the ids that it drew before the wait, as in PostgreSQL.
// SQLite numbers past every row, so the newer ones must then go. That takes a statement which has no use for them.
func (s *step) canKeepIDs(t trial) (newer []Change, ok bool) {
	w := s.open.wait
	if w == nil || t.refusal != "" || maps.Equal(s.floor, w.floor) || len(s.drawn) == 0 {
		return nil, false
	}
	for table, n := range s.drawn {
		if n-s.floor[table] > w.drawn[table]-w.floor[table] {
			return nil, false
		}
	}
	for _, h := range s.unseen.all {
		if s.Repeatable || h.New == "" || w.drawn[h.Table] == 0 || h.New.At(0).Int() <= w.floor[h.Table] {
			continue
		}
		if !t.onlyAddsTo(h.Table) {
			return nil, false
		}
		newer = append(newer, Change{Table: h.Table, Old: h.New})
	}
	return newer, true
}

// onlyAddsTo says that no row which a table had has played a part in the run, leaving aside the statement's plain reads.
func (t trial) onlyAddsTo(table *Table) bool {
	s := table.Schema
	meets := func(a attempt) bool { return a.Table == table && (!a.landed || a.Old != "") }
	reads := func(g *trigger) bool { return copiesFrom(g.text, table) || s.copiesFromView(g.text) }
	return !slices.ContainsFunc(t.attempts, meets) && !slices.ContainsFunc(s.triggers, reads) && !t.refersTo(table)
}

func (t trial) refersTo(table *Table) bool {
	return slices.ContainsFunc(table.constraints().children, func(k *foreignKey) bool {
		return slices.ContainsFunc(t.attempts, func(a attempt) bool { return a.Table == k.child })
	})
}
