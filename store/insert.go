package store

import (
	"slices"
	"strings"
)

// findOrigin makes a query of the rows that an INSERT is given. Its variables are the first of the statement's.
func (s *Schema) findOrigin(st *Statement, ts tokens) *Error {
	into := ts.outermost("INTO")
	from, end := -1, len(st.sql)
	for i := into; i < len(ts) && end == len(st.sql); i++ {
		switch t := ts[i]; {
		case t.depth != ts[into].depth:
		case from < 0 && t.is("WITH", "SELECT", "VALUES") && !ts[i-1].is("DEFAULT"):
			from = t.offset
		case t.is("RETURNING", ";"), t.is("ON") && ts.at(i+1).is("CONFLICT"):
			end = t.offset
		}
	}
	if from < 0 {
		return nil
	}
	sql := st.sql[:ts[ts.outermost("INSERT", "REPLACE")].offset] + "SELECT * FROM (" + st.sql[from:end] + "\n)"
	prepared, _, err := s.origin.prepare(sql, transactionRights, false)
	if err != nil {
		return err
	}
	defer prepared.close()
	st.origin = &Statement{sql: sql, id: s.statements, Params: prepared.parameters()}
	s.statements++
	return nil
}

// NamesRowid says that the statement may choose a row's rowid itself, and so clash with another row where there is no key.
func (st *Statement) NamesRowid() bool { return lex(st.sql).namesRowid() }

// insideColumnList says whether token i stands in the parentheses of INTO table (...).
func insideColumnList(ts tokens, i int) bool {
	open := i
	for open > 0 && ts[open].depth >= ts[i].depth {
		open--
	}
	return ts.at(open - 2).is("INTO")
}

// columnList is the columns that INSERT INTO table (...) names, or nil.
func columnList(ts tokens) []string {
	open := ts.outermost("INTO") + 2
	for ts.at(open).is("AS", ".") {
		open += 2
	}
	if !ts.at(open).is("(") {
		return nil
	}
	var names []string
	for _, t := range ts.inside(open) {
		if !t.is(",") {
			names = append(names, t.spelling())
		}
	}
	return names
}

// insertedValues lists the expressions that an INSERT gives a column, or else the column's default.
func insertedValues(ts tokens, t *Table, column int) []tokens {
	place := column
	for i := range column {
		if t.generated.Has(i) {
			place--
		}
	}
	if list := columnList(ts); list != nil {
		place = IndexOfName(list, t.Columns[column])
	}
	if place < 0 || ts.has("DEFAULT") {
		return []tokens{t.Schema.defaults[t][column]}
	}
	return ts[max(0, ts.outermost("INTO")):].valuesAt(place)
}

func namesColumn(ts tokens, t *Table, column int) bool {
	if values := insertedValues(ts, t, column); len(values) > 0 && len(values[0]) == 1 && values[0][0].is("NULL") || ts.has("DEFAULT") {
		return false
	}
	if list := columnList(ts); list != nil {
		return IndexOfName(list, t.Columns[column]) >= 0
	}
	return !ts.at(ts.outermost("SELECT", "VALUES") + 1).is("NULL")
}

// insertInto is the first statement that inserts into t, from its INTO on. A trigger may have several statements.
func (ts tokens) insertInto(t *Table) tokens {
	for i := range ts {
		if ts[i].is("INTO") && ts.at(i+1).name() == strings.ToLower(t.Name) {
			if end := ts[i:].outermost(";"); end >= 0 {
				return ts[i : i+end]
			}
			return ts[i:]
		}
	}
	return ts
}

// copiesFrom says whether t is named after a FROM, as against read by a foreign key, a trigger or an upsert.
func copiesFrom(ts tokens, t *Table) bool {
	from := slices.IndexFunc(ts, func(t token) bool { return t.is("FROM") })
	for i := from + 1; from >= 0 && i < len(ts); i++ {
		if ts[i].name() == strings.ToLower(t.Name) && !ts[i-1].is("INTO") {
			return true
		}
	}
	return false
}

func (s *Schema) copiesFromView(ts tokens) bool {
	return slices.ContainsFunc(s.Tables, func(t *Table) bool { return t.View && copiesFrom(ts, t) })
}
