package store

import (
	"slices"
	"strings"
)

// The tests in this file find a time that is only stored. They go by the text, and say no whenever they are in doubt.

// TimeColumns lists the columns to which a transaction gives the time, which it knows as a variable or asks SQLite for.
// Only says that it does nothing else with the time.
func (tx *Tx) TimeColumns(s *Schema, variable string) (columns []Column, only bool) {
	if s.hasTriggers || len(s.queries) > 0 || traitsOf(s.definitions.withoutDefaults()).clock {
		return nil, false
	}
	for t, defaults := range s.defaults {
		for column, value := range defaults {
			if !traitsOf(value).clock {
				continue
			}
			if !isStamp(value, nil) {
				return nil, false
			}
			columns = append(columns, Column{t, column})
		}
	}
	for _, st := range tx.Statements {
		ts := lex(st.sql)
		rest := slices.Clone(ts)
		for _, a := range s.assignments(ts, nil) {
			if isStamp(a.value, []string{variable}) && ts.standsAlone(a.value) {
				columns = append(columns, Column{a.table, a.column})
				rest = slices.DeleteFunc(rest, func(t token) bool { return slices.Contains(a.value, t) })
			}
		}
		takesTime := func(t token) bool { return t.kind == parameter && sameName(t.text[1:], variable) }
		if traitsOf(rest).clock || slices.ContainsFunc(rest, takesTime) {
			return nil, false
		}
	}
	return columns, true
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

// Constrained says that a key, an index or a constraint may look at the column's values.
func (c Column) Constrained() bool {
	s, mentions := c.Table.Schema, 0
	for i, t := range s.definitions {
		if t.name() != c.name() {
			continue
		}
		mentions++
		if s.definitions.term(i).has("REFERENCES") {
			return true
		}
	}
	for _, t := range s.Tables {
		if t.column(c.name()) >= 0 {
			mentions--
		}
	}
	return mentions != 0 || c.Table.Entangled.Has(c.Index)
}

// Reads says that a transaction of the column's schema may look at its values.
func (tx *Tx) Reads(c Column) bool {
	return slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		a, ts := &st.Access[c.Table.Index], lex(st.sql)
		for i := range ts {
			if ts.field(i, "excluded") == c.name() {
				return true
			}
		}
		return a.Read.Or(a.Returned).Has(c.Index)
	})
}

// Reads says that the values of a column may decide whether the query returns a row.
func (q *Query) Reads(c Column) bool {
	if !slices.Contains(q.Tables, c.Table) {
		return false
	}
	ts := lex(q.sql)
	for i, t := range ts {
		star := t.is("*") && ts.at(i-1).is("SELECT", "DISTINCT", "ALL", ",", ".")
		onlyShown := (t.depth == 0 || ts.at(ts.opening(i)-1).is("EXISTS")) && !ts.has("UNION", "EXCEPT", "INTERSECT", "DISTINCT", "GROUP")
		wholeTable := t.is("NATURAL") || t.is("IN") && !ts.at(i+1).is("(")
		if t.spelling() == c.name() || star && !onlyShown || wholeTable {
			return true
		}
	}
	return false
}
