package store

import "slices"

// Indivisible says that read committed runs a statement as if nothing could come between its reads and its transaction's commit,
// or else as if that transaction ended with it: it is a plain SELECT, or writes one row and reads no other.
// It may also update every row, if none of the rivals that it can meet adds or deletes one.
func (st *Statement) Indivisible(s *Schema, rivals []*Statement) bool {
	ts := lex(st.sql)
	if st.Verb == Select {
		return st.text == st.sql
	}
	if s.hasTriggers || slices.ContainsFunc(s.Links(), st.checks) || ts.has("SELECT", "REPLACE") || st.rekeys(s) {
		return false
	}
	switch st.Verb {
	case Insert:
		rows, _ := ts.list(ts.outermost("VALUES") + 1)
		return len(rows) == 1
	case Update:
		return ts.oneRow(ts.outermost("UPDATE"), ts, s.Tables) || !ts.has("WHERE", "FROM", "LIMIT") && !slices.ContainsFunc(rivals, st.changesRowsWith)
	}
	return ts.oneRow(ts.outermost("FROM"), ts, s.Tables)
}

// checks says that a statement may have a foreign key looked after, as it adds, deletes or changes either end.
func (st *Statement) checks(link Link) bool {
	return slices.ContainsFunc(slices.Concat(link.From, link.To), func(c Column) bool {
		a := &st.Access[c.Table.Index]
		return a.Inserts || a.Deletes || a.Set.Has(c.Index)
	})
}

// rekeys says that a statement may change a unique key of a row, or replace one that is in its way.
func (st *Statement) rekeys(s *Schema) bool {
	return slices.ContainsFunc(s.Tables, func(t *Table) bool {
		a := &st.Access[t.Index]
		return a.Set.And(t.Entangled).Any() || a.Deletes && st.Verb != Delete
	})
}

// changesRowsWith says that a rival adds or deletes rows in a table that the statement writes.
func (st *Statement) changesRowsWith(rival *Statement) bool {
	for i := range st.Access {
		if theirs := &rival.Access[i]; st.Access[i].Writes() && (theirs.Inserts || theirs.Deletes) {
			return true
		}
	}
	return false
}
