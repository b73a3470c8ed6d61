package store

import (
	"slices"
	"strings"
)

// The tests in this file go by the text alone, and say no whenever they are in doubt.

var aggregates = []string{"count", "sum", "total", "avg", "min", "max"}

// keywords may stand among expressions, or before a parenthesis, without being a column or a function.
var keywords = []string{
	"AS", "AND", "OR", "NOT", "IS", "IN", "NULL", "CASE", "WHEN", "THEN", "ELSE", "END", "DISTINCT", "ALL", "EXISTS", "SELECT", "FROM", "JOIN",
	"ON", "USING", "WHERE", "HAVING", "BY", "UNION", "EXCEPT", "INTERSECT", "VALUES", "SET", "CHECK", "KEY", "UNIQUE", "CONFLICT", "DEFAULT",
}

// Orderless says that nothing in the schema depends on the order in which a table's rows are stored.
func (s *Schema) Orderless() bool {
	return len(s.queries) == 0 && !s.hasTriggers && !s.hasSequences && !s.collates()
}

// Orderless says that the transaction does the same in whatever order the rows are stored.
func (tx *Tx) Orderless(s *Schema) bool {
	return !slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		ts := lex(st.sql)
		if st.Verb == Insert && ts.has("FROM") || !ts.orderless(s) || ts.breaksTies(s.Tables) {
			return true
		}
		// A write to several rows can show their order through what it returns, reads back or collides with.
		shows := ts.has("RETURNING", "SELECT", "FROM") && st.Verb == Update || ts.has("RETURNING") && st.Verb == Delete
		for i, a := range st.Access {
			shows = shows || a.Set.And(s.Tables[i].Entangled).Any()
		}
		return shows && (st.Verb == Insert || !ts.oneRow(s, ts.outermost("UPDATE", "FROM")))
	})
}

// Orderless says that whether the query returns a row does not depend on the order in which the rows are stored.
// Dice fall on the rows in that order.
func (q *Query) Orderless() bool {
	ts := lex("EXISTS (" + q.sql + "\n)")
	return !q.random && ts.orderless(nil) && !ts.breaksTies(q.Tables) &&
		!slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.Schema.collates() })
}

func (ts tokens) orderless(s *Schema) bool {
	if ts.has("rowid", "oid", "_rowid_", "last_insert_rowid", "LIMIT", "OVER", "WITH", "COLLATE", "group_concat", "string_agg",
		"json_group_array", "json_group_object", "jsonb_group_array", "jsonb_group_object") {
		return false
	}
	for i, t := range ts {
		if !t.is("SELECT") {
			continue
		}
		core := ts.core(i)
		from, group := core.outermostOf("FROM"), core.outermostOf("GROUP")
		if core.at(from - 1).is("DISTINCT") {
			return false // This FROM is an operator's.
		}
		if from < 0 {
			continue
		}
		aggregate := core.aggregates()
		if (aggregate || group >= 0) && core.hasBareColumn(from, group) {
			return false
		}
		// Where one row is taken for the value, there must be only one.
		if !ts.takesAllRows(i) && (ts.compound(i) || (!aggregate || group >= 0) && !core.oneRow(s, from)) {
			return false
		}
	}
	return true
}

// core is the SELECT that begins at i, up to its end or the next of a compound.
func (ts tokens) core(i int) tokens {
	end := i + 1
	for t := ts.at(end); t.depth > ts[i].depth || t.depth == ts[i].depth && !t.is("UNION", "EXCEPT", "INTERSECT", ";"); t = ts.at(end) {
		end++
	}
	return ts[i:end]
}

func (ts tokens) compound(i int) bool {
	return ts.at(i-1).is("UNION", "ALL", "EXCEPT", "INTERSECT") || ts.at(i+len(ts.core(i))).is("UNION", "EXCEPT", "INTERSECT")
}

// outermostOf is outermost for tokens that lie inside parentheses.
func (ts tokens) outermostOf(words ...string) int {
	return slices.IndexFunc(ts, func(t token) bool { return t.depth == ts[0].depth && t.is(words...) })
}

// opening is the innermost parenthesis that is open around token i, or -1.
func (ts tokens) opening(i int) int {
	open := i
	for open >= 0 && ts[open].depth >= ts[i].depth {
		open--
	}
	return open
}

// takesAllRows says that the SELECT at i is a set of rows, and not a value.
func (ts tokens) takesAllRows(i int) bool {
	open := ts.opening(i)
	return open >= 0 && ts.at(open-1).is("EXISTS", "IN", "FROM", "JOIN") && !ts.at(open-2).is("DISTINCT")
}

// own yields the places of a core's tokens, but for its subqueries and what is inside its aggregates.
func (ts tokens) own(yield func(int) bool) {
	for i := 1; i < len(ts) && yield(i); i++ {
		if ts[i].is("(") && (ts.at(i+1).is("SELECT") || ts.isAggregate(i-1)) {
			i += len(ts.inside(i)) + 1
		}
	}
}

// isAggregate tells max(a) from max(a, b).
func (ts tokens) isAggregate(i int) bool {
	return ts.at(i).is(aggregates...) && ts.at(i+1).is("(") &&
		!slices.ContainsFunc(ts.inside(i+1), func(t token) bool { return t.is(",") && t.depth == ts[i].depth+1 })
}

func (ts tokens) aggregates() bool {
	for i := range ts.own {
		if ts.isAggregate(i) {
			return true
		}
	}
	return false
}

// hasBareColumn says that an aggregate query names a column that is neither grouped nor aggregated, and so comes from any one row.
func (ts tokens) hasBareColumn(from, group int) bool {
	having := ts.outermostOf("HAVING")
	if having < 0 {
		having = len(ts)
	}
	known := func(at int) bool {
		name := ts[at].name()
		for i, t := range ts {
			// Among the results an alias hides no column of the same name.
			alias := i < from && ts.at(i-1).is("AS") && (i == at || at > having)
			grouped := group >= 0 && i > group && i < having && t.depth == ts[0].depth && ts[i-1].is("BY", ",", ".") && (i+1 == having || ts.at(i+1).is(","))
			if (alias || grouped) && t.name() == name {
				return true
			}
		}
		return false
	}
	for i := range ts.own {
		t := ts[i]
		column := t.name() != "" && (!t.is(keywords...) || t.is("KEY", "CONFLICT")) && !ts.at(i+1).is("(", ".")
		if (i < from || i > having) && (column && !known(i) || t.is("*") && ts[i-1].is("SELECT", ",", ".") || t.is("(") && ts.at(i+1).is("SELECT")) {
			return true
		}
	}
	return false
}

// oneRow says that the table after token i is looked up by its whole primary key.
func (ts tokens) oneRow(s *Schema, i int) bool {
	where := ts.outermostOf("WHERE")
	if s == nil || where < 0 || ts[where:].has("OR", "BETWEEN", "CASE") || ts[i+1:where].has("JOIN", "FROM") ||
		ts[i].is("FROM") && ts[i:where].has(",") {
		return false
	}
	t := s.Table(ts.at(i + 1).name())
	return t != nil && len(t.Key) > 0 && !slices.ContainsFunc(t.Key, func(column int) bool {
		for j := where + 1; j < len(ts); j++ {
			value, ends := ts.at(j+2).kind, j+3 >= len(ts) || ts[j+3].is("AND", "RETURNING", ";")
			if ts[j].depth == ts[0].depth && t.column(ts[j].name()) == column && ts[j-1].is("WHERE", "AND") && ts.at(j+1).is("=") &&
				(value == parameter || value == literal || value == number) && ends {
				return false
			}
		}
		return true
	})
}

// Commutes says that two runs of the transaction leave the same cells in either order: it only adds to and subtracts from
// columns, by amounts and in rows that do not depend on what it sets.
func (tx *Tx) Commutes(s *Schema) bool {
	set := map[string]bool{}
	for _, st := range tx.Statements {
		for i, a := range st.Access {
			for column, name := range s.Tables[i].Columns {
				set[strings.ToLower(name)] = set[strings.ToLower(name)] || a.Set.Has(column)
			}
		}
	}
	return !s.hasTriggers && !slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		ts := lex(st.sql)
		for i := 0; i < len(ts); i++ {
			if !set[ts[i].name()] || st.Verb == Insert && insideColumnList(ts, i) {
				continue
			}
			if !ts.at(i-1).is("SET", ",") || !ts.at(i+1).is("=") || ts.at(i+2).name() != ts[i].name() || !ts.at(i+3).is("+", "-") {
				return true
			}
			i += 3
		}
		return false
	})
}
