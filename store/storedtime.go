package store

import (
	"slices"
	"strings"
)

// The tests in this file find a time that is only stored. They go by the text, and say no whenever they are in doubt.

// TimeColumns lists the columns to which a transaction gives the time, which it knows as a variable or asks SQLite for.
// Only says that it does nothing else with the time.
func (tx *Tx) TimeColumns(s *Schema, variable string) (columns []Column, only bool) {
	columns, only = s.timeColumns()
	for _, st := range tx.Statements {
		more, alone := s.stamped(lex(st.sql), variable)
		columns, only = append(columns, more...), only && alone
	}
	return columns, only
}

// timeColumns does the same for the schema's defaults, views and triggers.
func (s *Schema) timeColumns() (columns []Column, only bool) {
	only = !traitsOf(s.structure.withoutDefaults()).clock
	for _, t := range s.Tables {
		only = only && !traitsOf(s.queries[t]).clock
		for column, value := range s.defaults[t] {
			if traitsOf(value).clock {
				columns, only = append(columns, Column{t, column}), only && isStamp(value, nil)
			}
		}
	}
	for _, g := range s.triggers {
		if len(g.statements) == 0 {
			return nil, false
		}
		head := g.text[:slices.Index(g.text, g.statements[0][0])]
		only = only && !traitsOf(head).clock
		for _, statement := range g.statements {
			more, alone := s.stamped(statement, "")
			columns, only = append(columns, more...), only && alone
		}
	}
	return columns, only
}

// stamped does the same for one statement.
func (s *Schema) stamped(ts tokens, variable string) (columns []Column, only bool) {
	rest := slices.Clone(ts)
	for _, a := range s.assignments(ts, nil) {
		if !a.table.View && isStamp(a.value, []string{variable}) && ts.standsAlone(a.value) {
			columns = append(columns, Column{a.table, a.column})
			rest = slices.DeleteFunc(rest, func(t token) bool { return slices.Contains(a.value, t) })
		}
	}
	takesTime := func(t token) bool { return t.kind == parameter && SameName(t.text[1:], variable) }
	return columns, !traitsOf(rest).clock && !slices.ContainsFunc(rest, takesTime)
}

// standsAlone says that a value is part of the SQL, and has neither a name nor a place by which the rest could use it.
func (ts tokens) standsAlone(value tokens) bool {
	last := slices.Index(ts, value[len(value)-1])
	next := ts.at(last + 1)
	ends := last+1 == len(ts) || next.is(")") || next.is(afterTerm...)
	return last >= 0 && ends && !ts.has("UNION", "EXCEPT", "INTERSECT", "ORDER", "GROUP")
}

// withoutDefaults leaves the columns' defaults out of a schema's definitions.
func (ts tokens) withoutDefaults() (rest tokens) {
	for i := 0; i < len(ts); i++ {
		switch {
		case !ts[i].is("DEFAULT"):
			rest = append(rest, ts[i])
		case ts.at(i + 1).is("("):
			i += len(ts.inside(i+1)) + 2
		default:
			i++
		}
	}
	return rest
}

func (c Column) name() string { return strings.ToLower(c.Table.Columns[c.Index]) }

// Constrained says that a key, an index or a constraint may look at the column's values, or a trigger at those of its own row.
func (c Column) Constrained() bool { return c.Table.Entangled.Has(c.Index) || c.Mentioned() }

// Constrained has the table's columns that are.
func (t *Table) Constrained() (columns Columns) {
	for i := range t.Columns {
		if (Column{Table: t, Index: i}).Constrained() {
			columns.Add(i)
		}
	}
	return columns
}

// Mentioned says that the schema may name the column other than to declare it.
func (c Column) Mentioned() bool {
	s, mentions := c.Table.Schema, 0
	for i, t := range s.structure {
		if t.name() != c.name() {
			continue
		}
		mentions++
		if s.structure.term(i).has("REFERENCES") {
			return true
		}
	}
	for _, t := range s.Tables {
		if !t.View && t.column(c.name()) >= 0 {
			mentions--
		}
	}
	return mentions != 0 || s.definitions.takesField(c.name(), "new", "old", "excluded")
}

// takesField says that the tokens have a column of one of these rows, as in new.seats.
func (ts tokens) takesField(column string, rows ...string) bool {
	for i := range ts {
		if slices.ContainsFunc(rows, func(row string) bool { return ts.field(i, row) == column }) {
			return true
		}
	}
	return false
}

// Reads says that a transaction of the column's schema may look at its values.
func (tx *Tx) Reads(c Column) bool {
	return slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		a := &st.Access[c.Table.Index]
		return a.Read.Or(a.Returned).Has(c.Index) || lex(st.sql).takesField(c.name(), "excluded")
	})
}

// Overwrites says that a transaction of the column's schema may put something other than the time in the place of a stored one.
// It leaves out what Clears finds.
func (tx *Tx) Overwrites(c Column, variable string) bool {
	deletes := slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return st.Access[c.Table.Index].Deletes })
	return slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		return st.assigns(c, func(a assignment) bool {
			return (!a.inserted || deletes) && !a.clears() && !isStamp(a.value, []string{variable})
		})
	})
}

// Clears says that a statement of the column's schema may update it to NULL, which is a change whatever time it has held.
func (st *Statement) Clears(c Column) bool { return st.assigns(c, assignment.clears) }

func (a assignment) clears() bool { return !a.inserted && len(a.value) == 1 && a.value[0].is("NULL") }

func (st *Statement) assigns(c Column, match func(assignment) bool) bool {
	s := c.Table.Schema
	return slices.ContainsFunc(s.assignments(lex(st.sql), s.triggers), func(a assignment) bool { return Column{a.table, a.column} == c && match(a) })
}

// Reads says that the values of a column may decide whether the query returns a row.
func (q *Query) Reads(c Column) bool {
	return q.readsBut(c, func(int) bool { return false })
}

// readsBut leaves out the tokens that name the column to no harm.
func (q *Query) readsBut(c Column, harmless func(i int) bool) bool {
	s := c.Table.Schema
	for _, view := range s.queries {
		mayShow := view.has("*", "NATURAL", "IN") || slices.ContainsFunc(view, func(t token) bool { return t.spelling() == c.name() })
		if mayShow && slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.View && t.Schema == s }) {
			return true
		}
	}
	if !slices.Contains(q.Tables, c.Table) {
		return false
	}
	ts := lex(q.sql)
	for i, t := range ts {
		onlyShown := (t.depth == 0 || ts.at(ts.opening(i)-1).is("EXISTS")) && !ts.has("UNION", "EXCEPT", "INTERSECT", "DISTINCT", "GROUP")
		named := t.spelling() == c.name() && ts.mayBeOf(i, c.Table, q.Tables) && (!onlyShown || !ts.isResult(i)) && !harmless(i)
		if named || ts.isStar(i) && !onlyShown || ts.comparesWhole(i) {
			return true
		}
	}
	return false
}

// comparesWhole says that token i compares columns without naming them: a NATURAL join, or IN with a table.
func (ts tokens) comparesWhole(i int) bool {
	return ts[i].is("NATURAL") || ts[i].is("IN") && !ts.at(i+1).is("(")
}

// isResult says that token i ends a reference which is all of one result of the outermost SELECT.
func (ts tokens) isResult(i int) bool {
	first := ts.outermost("SELECT")
	if first < 0 {
		return false
	}
	results, _, _ := ts.results(first)
	return slices.ContainsFunc(results, func(result tokens) bool { return result.isReference() && result[len(result)-1] == ts[i] })
}

// mayBeOf says that the column at token i of a query may be one of a table.
func (ts tokens) mayBeOf(i int, table *Table, tables []*Table) bool {
	known := ts.tablesOf(i, tables)
	return known == nil || slices.Contains(known, table)
}

// tablesOf lists the tables of a query that go by the name in front of the column at token i.
// It gives nil if there is no such name, or if that may stand for something else.
func (ts tokens) tablesOf(i int, tables []*Table) (found []*Table) {
	if !ts.at(i - 1).is(".") {
		return nil
	}
	for j, t := range ts {
		if t.spelling() != ts[i-2].spelling() || ts.at(j+1).is(".") {
			continue
		}
		table := ts.at(j - 1)
		switch {
		case table.is("AS"):
			table = ts.at(j - 2)
		case table.is("FROM", "JOIN", ",", "("):
			table = t
		}
		place := slices.IndexFunc(tables, func(o *Table) bool { return SameName(o.String(), table.name()) })
		if place < 0 {
			return nil
		}
		found = append(found, tables[place])
	}
	return found
}
