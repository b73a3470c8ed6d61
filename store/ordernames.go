package store

import (
	"slices"
	"strings"
)

// Names is a set of texts, such as ids, that SQL may only ever store and compare for equality.
type Names struct {
	// Has says whether a text is one of them, and Numeric whether a variable always holds a number.
	Has, Numeric func(string) bool
}

// Anonymous says that the schema would do the same if the names were swapped for each other.
func (s *Schema) Anonymous(names Names) bool { return s.definitions.anonymous(names) }

// Anonymous says that the transaction would do the same if the names were swapped for each other.
func (tx *Tx) Anonymous(names Names) bool {
	return !slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return !lex(st.sql).anonymous(names) })
}

// Anonymous says that the query would do the same if the names were swapped for each other.
func (q *Query) Anonymous(names Names) bool {
	return lex(q.sql).anonymous(names) && !slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.View && !t.Schema.Anonymous(names) })
}

func (ts tokens) anonymous(names Names) bool {
	numeric := func(t token) bool { return t.kind == number || t.kind == parameter && names.Numeric(t.text[1:]) }
	for i, t := range ts {
		before, next := ts.at(i-1), ts.at(i+1)
		call := t.name() != "" && next.is("(") && !t.is(keywords...) && !before.is("INTO", "TABLE", "REFERENCES")
		switch {
		case t.is("||", "->", "->>", "LIKE", "GLOB", "REGEXP", "MATCH", "BETWEEN", "ORDER", "COLLATE"),
			call && !t.is("count", "sum", "total", "avg", "ifnull", "coalesce", "iif", "nullif", "abs", "round"),
			t.is("<", ">", "<=", ">=") && !numeric(before) && !numeric(next) && !next.is("-"),
			t.kind == literal && names.Has(strings.ReplaceAll(strings.Trim(t.text, "'"), "''", "'")):
			return false
		}
	}
	return true
}
