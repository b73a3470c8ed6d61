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
func (s *Schema) Orderless() bool { return s.Plain() && !s.hasSequences }

// Plain says that no statement does more, or goes by more, than its own text says.
func (s *Schema) Plain() bool {
	// A foreign key's RESTRICT or SET acts row by row, and can fail on a row that the statement was about to delete.
	return len(s.queries) == 0 && !s.hasTriggers && !s.collates() && !s.definitions.has("RESTRICT", "SET")
}

// Orderless says that the transaction does the same in whatever order the rows are stored.
func (tx *Tx) Orderless(s *Schema) bool {
	return !tx.random && !slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return !st.orderless(s) })
}

// OrderedTables lists those in which the order of the rows may change what the transaction does.
func (tx *Tx) OrderedTables(s *Schema) (tables []*Table) {
	for _, st := range tx.Statements {
		// The number of the last row, and the dice, go from one statement to the next.
		if !tx.rowid && !tx.random && st.orderless(s) {
			continue
		}
		for i, a := range st.Access {
			if a.Reads || a.Writes() {
				tables = append(tables, s.Tables[i])
			}
		}
	}
	return tables
}

func (st *Statement) orderless(s *Schema) bool {
	ts := lex(st.sql)
	if st.anyOrder && st.Verb == Select {
		ts = lex("IN (" + strings.TrimRight(st.sql, "; \t\n") + "\n)")
	}
	// Its rows come from its variables alone, as through json_each.
	if st.Verb == Insert && !st.FromTable && ts.has("FROM") && !ts.has("CONFLICT", "last_insert_rowid") && !ts.namesRowid() {
		return !slices.ContainsFunc(st.Access, func(a Access) bool { return a.Read.Any() })
	}
	if st.Verb == Insert && ts.has("FROM") || !ts.orderless(s.Tables) || ts.breaksTies(s.Tables) {
		return false
	}
	// Of several rows that join one which is updated, any may count.
	if from := ts.outermost("FROM"); st.Verb == Update && from >= 0 && !ts.oneRow(from, ts, s.Tables) {
		return false
	}
	// A write to several rows can show their order through what it returns, reads back or collides with.
	shows := st.Verb == Update && ts.readsBack(s) || st.Verb != Insert && ts.has("RETURNING") && !st.anyOrder
	for i, a := range st.Access {
		shows = shows || a.Set.And(s.Tables[i].Entangled).Any()
	}
	return !shows || st.Verb != Insert && ts.oneRow(ts.outermost("UPDATE", "FROM"), ts, s.Tables)
}

func (ts tokens) namesRowid() bool {
	for i, t := range ts {
		if slices.Contains(rowidNames, t.name()) || ts.at(i-1).is(".") && slices.Contains(rowidNames, t.spelling()) {
			return true
		}
	}
	return false
}

// Orderless says that whether the query returns a row does not depend on the order in which the rows are stored.
// Dice fall on the rows in that order.
func (q *Query) Orderless() bool {
	ts := lex("EXISTS (" + q.sql + "\n)")
	return !q.random && ts.orderless(q.Tables) && !ts.breaksTies(q.Tables) &&
		!slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.Schema.collates() })
}

// readsBack says that an UPDATE may look at the rows of its table for more than to choose and change them one by one.
func (ts tokens) readsBack(s *Schema) bool {
	t := s.target(ts)
	return t == nil || len(ts.mentions(t)) > 1
}

func (ts tokens) orderless(tables []*Table) bool {
	if ts.has("last_insert_rowid", "LIMIT", "OVER", "WITH", "COLLATE", "group_concat", "string_agg",
		"json_group_array", "json_group_object", "jsonb_group_array", "jsonb_group_object") {
		return false
	}
	for i, t := range ts {
		// Quotes would hide a function from the tests for its name.
		if slices.Contains(rowidNames, t.name()) || t.kind == quotedName && ts.at(i+1).is("(") && !ts.at(i-1).is("INTO") {
			return false
		}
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
		if (aggregate || group >= 0) && core.hasBareColumn(from, group, tables) {
			return false
		}
		valuesShow := !ts.at(ts.opening(i)-1).is("EXISTS") || ts.compound(i)
		if !aggregate && group < 0 && valuesShow && core.mayAggregate(from) && !core.oneRow(from, ts, tables) {
			return false
		}
		// Where one row is taken for the value, there must be only one.
		if !ts.takesAllRows(i) && (ts.compound(i) || (!aggregate || group >= 0) && !core.oneRow(from, ts, tables)) {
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

// mayAggregate says that a subquery among a core's results has an aggregate. If that names only the core's columns, it is the core's own.
func (ts tokens) mayAggregate(from int) bool {
	for i := range from {
		if ts.isAggregate(i) && !ts.at(i+2).is("*") {
			return true
		}
	}
	return false
}

// hasBareColumn says that an aggregate query names a column that is neither grouped nor aggregated, and so comes from any one row.
func (ts tokens) hasBareColumn(from, group int, tables []*Table) bool {
	having := ts.outermostOf("HAVING")
	if having < 0 {
		having = len(ts)
	}
	var groups []tokens
	if group >= 0 {
		groups, _ = ts.list(group + 2)
	}
	mayBeColumn := func(name string) bool { return ts[from:max(from, having)].mayGive(name, tables) }
	for i := range ts.own {
		t, before := ts[i], ts[i-1]
		switch name := t.name(); {
		case i >= from && i <= having:
		case t.is("*") && before.is("SELECT", "DISTINCT", "ALL", ",", "."), t.is("(") && ts.at(i+1).is("SELECT"):
			return true
		case name == "", before.is("AS") && i < from, ts.at(i+1).is("(", "."):
		case t.is(keywords...) && !t.is("KEY", "CONFLICT", "BY", "END"), t.is("END") && ts.has("CASE") && !mayBeColumn(name):
		// An alias hides no column of the same name.
		case i > having && ts[:from].aliases(name) && !mayBeColumn(name):
		case !slices.ContainsFunc(groups, func(term tokens) bool { return ts.isColumn(i, term) }):
			return true
		}
	}
	return false
}

// mayGive says that a FROM clause may have a column of this name. VALUES and functions name their columns themselves.
func (ts tokens) mayGive(name string, tables []*Table) bool {
	return slices.ContainsFunc(tables, func(t *Table) bool { return t.column(name) >= 0 }) ||
		slices.ContainsFunc(ts, func(t token) bool { return t.spelling() == name || t.is("VALUES") || t.givesRows() })
}

// isColumn says that a term is just the column that token i names.
func (ts tokens) isColumn(i int, term tokens) bool {
	last := len(term) - 1
	if last != 0 && (last != 2 || !term[1].is(".")) || term[last].name() != ts[i].name() {
		return false
	}
	// Only USING and NATURAL let a name stand alone that two tables have.
	a, b := ts.qualifier(i), term.qualifier(last)
	return a == b || (a == "" || b == "") && !ts.has("USING", "NATURAL")
}

// qualifier is the table that is written before the column at i, or empty.
func (ts tokens) qualifier(i int) string {
	if !ts.at(i - 1).is(".") {
		return ""
	}
	return ts.at(i - 2).spelling()
}
