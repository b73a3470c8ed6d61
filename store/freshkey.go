package store

import "slices"

// FreshKey gives the table in which the transaction's i-th output is the number that SQLite has just given to a new row, or nil.
func (tx *Tx) FreshKey(i int, s *Schema) *Table {
	statement, place := tx.Source(i)
	st := tx.Statements[statement]
	ts := lex(st.sql)
	t, values := s.target(ts), ts.resultsAt(place)
	if st.Verb != Insert || t == nil || !st.Access[t.Index].Numbered || ts.has("CONFLICT") || len(values) != 1 || len(values[0]) != 1 {
		return nil
	}
	if name := values[0][0].name(); t.column(name) != t.Serial && (t.column(name) >= 0 || !slices.Contains(rowidNames, name)) {
		return nil
	}
	return t
}

// MatchesNull says that the transaction may take a variable's NULL for equal to another.
func (tx *Tx) MatchesNull(variable string) bool {
	return slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		ts := lex(st.sql)
		for i, t := range ts {
			if t.kind == parameter && SameName(t.text[1:], variable) && ts.at(i-1).is("IS") {
				return true
			}
		}
		return false
	})
}
