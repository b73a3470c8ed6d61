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

// Renumberable says that the transaction would do the same if the new rows of a table had other numbers, and these keys with them.
// So it lets SQLite number the rows, and only ever returns a number as one of the keys, or finds a row by one.
func (tx *Tx) Renumberable(t *Table, keys []string) bool {
	returned := make([]int, len(tx.Statements))
	for i, name := range tx.Outputs {
		if IndexOfName(keys, name) >= 0 {
			returned[tx.outputs[i].statement]++
		}
	}
	for i, st := range tx.Statements {
		if !st.renumberable(t, keys, returned[i]) {
			return false
		}
	}
	return !tx.rowid
}

// renumberable takes how many keys the statement returns.
func (st *Statement) renumberable(t *Table, keys []string, returned int) bool {
	ts, a, serial := lex(st.sql), &st.Access[t.Index], Column{t, t.Serial}
	if a.Inserts && !a.Numbered || a.Set.Has(t.Serial) || ts.namesRowid() {
		return false
	}
	lookups := 0
	if slices.ContainsFunc(a.Pins, func(p Pin) bool {
		return p.Column == t.Serial && p.Param >= 0 && IndexOfName(keys, st.Params[p.Param]) >= 0
	}) {
		lookups = len(ts.mentions(t))
	}
	taken, named := 0, 0
	for i, word := range ts {
		switch {
		case word.kind == parameter && IndexOfName(keys, word.text[1:]) >= 0:
			taken++
		case word.spelling() == serial.name():
			named++
		case ts.takesWhole(i) && a.Read.Or(a.Returned).Has(t.Serial):
			return false
		}
	}
	return taken == lookups && (named == lookups+returned || !a.Read.Or(a.Returned).Has(t.Serial) && !ts.takesField(serial.name(), "excluded"))
}

// takesWhole says that token i may stand for all the columns of a table.
func (ts tokens) takesWhole(i int) bool {
	return ts.isStar(i) || ts[i].is("NATURAL") || ts[i].is("IN") && !ts.at(i+1).is("(") || ts[i].is("*") && ts.at(i-1).is("RETURNING")
}

// Renumberable says that the query would return a row, or none, whatever numbers the rows of a table had.
func (q *Query) Renumberable(t *Table) bool {
	return !q.Reads(Column{t, t.Serial}) && (!slices.Contains(q.Tables, t) || !lex(q.sql).namesRowid())
}
