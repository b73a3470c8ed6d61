package store

import (
	"slices"
	"strings"
)

// Query is a SELECT over several schemas, whose tables it calls service.table. Any Mirror can run it.
type Query struct {
	// Tables are those that it names.
	Tables  []*Table
	Columns []string

	sql string
	// byIndex are the Tables that it reads through an index of their own.
	byIndex []*Table
	// traits include those of the views that it names.
	traits
}

// Clock says that the query may ask for the time, itself or through a view.
func (q *Query) Clock() bool { return q.clock }

// Version is the same whenever the query's answer is.
func (q *Query) Version(now int64, source func(*Table) Source) (version Hash) {
	for _, t := range q.Tables {
		version = version.Then(source(t).version())
	}
	if q.clock {
		version = version.Mix(uint64(now))
	}
	return version
}

// text is the SQL for a mirror, from its first word on.
func (q *Query) text() string { return q.sql[leadingBlank(q.sql):] }

// refuseWrites goes by the verb, since SQLite would first miss the table: only those that a query reads have a copy.
func refuseWrites(sql string) *Error {
	for _, ts := range lex(quoteDotted(sql)).split(";") {
		verb := ts.at(0)
		if verb.is("WITH") {
			verb = ts.at(ts.outermost(verbs...))
		}
		if verb.is("INSERT", "REPLACE", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP", "TRUNCATE", "MERGE", "REINDEX") {
			return &Error{Message: strings.ToUpper(verb.text) + " is not allowed: a query only selects, and cannot write", Offset: verb.offset}
		}
	}
	return nil
}

// Words that can follow a table's name and are not its alias.
var afterTable = []string{
	"WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT",
	"JOIN", "NATURAL", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "ON", "USING", "NOT", "INDEXED",
}

// rewrite points a query at the mirror's tables, each of which has "service.table" as its one name.
// SQLite's own way, ATTACH, stops at ten databases.
func rewrite(sql string, schemas []*Schema) *Query {
	sql = quoteDotted(sql)
	q, ts := &Query{}, lex(sql)
	q.traits = traitsOf(ts)
	var out strings.Builder
	done := 0
	replace := func(from, to int, t *Table, alias string) {
		out.WriteString(sql[done:ts[from].offset] + quote(t.String()) + alias)
		done = ts[to].end()
		if !slices.Contains(q.Tables, t) {
			q.Tables = append(q.Tables, t)
		}
		// A view can stand on any other of its schema.
		if t.View {
			q.traits = q.or(t.Schema.traits)
		}
	}
	// A table that some column names in full keeps its full name.
	var inFull []*Table
	for i := range ts {
		if t := qualified(ts, i, schemas); t != nil && ts.at(i+3).is(".") {
			inFull = append(inFull, t)
		}
	}
	inFrom := map[int]bool{}
	for i, tok := range ts {
		switch {
		case tok.is("FROM") && !ts.at(i-1).is("DISTINCT"):
			inFrom[tok.depth] = true
		case tok.is("("):
			inFrom[tok.depth+1] = ts.at(i-1).is("FROM", "JOIN") || ts.at(i-1).is(",", "(") && inFrom[tok.depth]
		case tok.is("SELECT", "VALUES", "WITH", "WHERE", "GROUP", "ORDER", "LIMIT", "WINDOW"):
			inFrom[tok.depth] = false
		}
		t, last := qualified(ts, i, schemas), i+2
		if t != nil && ts.at(i+3).is(".") {
			replace(i, last, t, "")
			continue
		}
		before := ts.at(i - 1)
		if !before.is("IN") && (!inFrom[tok.depth] || !before.is("FROM", "JOIN", ",", "(")) {
			continue
		}
		if t == nil {
			t, last = unqualified(ts, i, schemas), i
		}
		if t == nil {
			continue
		}
		next := ts.at(last + 1)
		if aliased := next.name() != "" && !next.is(afterTable...); aliased || before.is("IN") || slices.Contains(inFull, t) {
			replace(i, last, t, "")
		} else {
			replace(i, last, t, " AS "+quote(t.Name))
		}
	}
	q.sql = out.String() + sql[done:]
	return q
}

func qualified(ts tokens, i int, schemas []*Schema) *Table {
	if ts.at(i+1).is(".") && !ts.at(i-1).is(".") {
		for _, s := range schemas {
			if SameName(s.Name, ts[i].name()) {
				return s.Table(ts.at(i + 2).name())
			}
		}
	}
	return nil
}

// unqualified finds the table that a bare name means, if only one service has it and no WITH defines it.
func unqualified(ts tokens, i int, schemas []*Schema) *Table {
	name := ts[i].name()
	if name == "" || ts.at(i+1).is(".", "(") {
		return nil
	}
	for j := range ts {
		defined := ts.at(j+1).is("(") || ts.at(j+1).is("AS") && ts.at(j+2).is("(", "NOT", "MATERIALIZED")
		if ts[j].name() == name && ts.at(j-1).is("WITH", "RECURSIVE", ",") && defined {
			return nil
		}
	}
	var found *Table
	for _, s := range schemas {
		if t := s.Table(name); t != nil {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

// Spans says that the query names a table or a view of a schema.
func (q *Query) Spans(s *Schema) bool {
	return slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.Schema == s })
}
