package store

import (
	"slices"
	"strings"
)

// Names is a set of texts, such as ids, that SQL may only ever store and compare for equality.
// It knows the variables and the columns that may hold one, so that SQL is free to do as it likes with the others.
type Names struct {
	// Has says whether a text is one of them, and Numeric whether a variable always holds a number.
	Has, Numeric func(string) bool
	// Own is the variable that holds a transaction's own name.
	Own string
	// Variables and Columns may hold one.
	Variables []string
	Columns   []Column
	// made may hold a text that SQL has made.
	made holders
}

// holders are the places to which some kind of value can get.
type holders struct {
	variables []string
	columns   []Column
}

// Follow notes the columns and the variables to which a transaction may pass on a name or a text that it makes, and says whether any is new.
func (n *Names) Follow(tx *Tx, s *Schema) (grown bool) {
	named := holders{n.Variables, n.Columns}
	grown = named.follow(tx, s, func(value, whole tokens) bool { return value == nil || n.mayBeIn(value, whole, s.Tables) })
	n.Variables, n.Columns = named.variables, named.columns
	return n.made.follow(tx, s, func(value, whole tokens) bool { return n.madeIn(value, whole, s.Tables) }) || grown
}

func (h *holders) follow(tx *Tx, s *Schema, holds func(value, whole tokens) bool) (grown bool) {
	known := len(h.columns) + len(h.variables)
	for _, st := range tx.Statements {
		ts := lex(st.sql)
		for _, a := range s.assignments(ts, s.triggers) {
			column := Column{a.table, a.column}
			if !slices.Contains(h.columns, column) && holds(a.value, ts) {
				h.columns = append(h.columns, column)
			}
		}
		for place, name := range st.Columns {
			given := slices.ContainsFunc(ts.resultsAt(place), func(value tokens) bool { return holds(value, ts) })
			if given && IndexOfName(h.variables, name) < 0 {
				h.variables = append(h.variables, name)
			}
		}
	}
	return len(h.columns)+len(h.variables) > known
}

// resultsAt lists what a statement can return in one place. Behind a star that is nil.
func (ts tokens) resultsAt(place int) []tokens {
	if i := ts.outermost("RETURNING"); i >= 0 {
		selects := ts[i]
		selects.text = "SELECT"
		return append(tokens{selects}, ts[i+1:]...).valuesAt(place)
	}
	return ts.valuesAt(place)
}

// mayBeIn says that a part of some SQL may work on one of the names.
func (n *Names) mayBeIn(part, whole tokens, tables []*Table) bool {
	for i, t := range part {
		before := part.at(i - 1)
		switch name := t.name(); {
		case n.inVariable(t) || name != "" && n.inColumn(name, tables):
			return true
		case part.isStar(i) || name != "" && (before.is("IN") || whole.renames(name)):
			if n.reach(whole, tables) {
				return true
			}
		}
	}
	return false
}

// reach says that any of the names can get into some SQL at all.
func (n *Names) reach(ts tokens, tables []*Table) bool {
	return slices.ContainsFunc(ts, n.inVariable) || slices.ContainsFunc(tables, n.inTable)
}

func (n *Names) inVariable(t token) bool {
	return t.kind == parameter && IndexOfName(n.Variables, t.text[1:]) >= 0
}

// isStar says that token i stands for all columns.
func (ts tokens) isStar(i int) bool {
	return ts[i].is("*") && ts.at(i-1).is("SELECT", "DISTINCT", "ALL", ",", ".")
}

func (n *Names) inColumn(name string, tables []*Table) bool {
	return slices.ContainsFunc(tables, func(t *Table) bool {
		column := t.column(name)
		if column < 0 {
			return false
		}
		cascades := t.Schema.definitions.has("CASCADE") && t.Schema.definitions.has("UPDATE")
		unfollowed := t.View || t.generated.Has(column) || cascades
		return unfollowed || slices.Contains(n.Columns, Column{t, column})
	})
}

// renames says that a name may stand for something other than a table's column of that name.
func (ts tokens) renames(name string) bool {
	for i, t := range ts {
		byPlace := t.is("WITH") || t.depth > 0 && t.is("UNION", "VALUES")
		if byPlace {
			return true
		}
		if !t.is("SELECT") {
			continue
		}
		results, _, _ := ts.results(i)
		for _, result := range results {
			if _, alias := result.cutAlias(); alias == name {
				return true
			}
		}
	}
	return false
}

// Anonymous says that the schema would do the same if the names were swapped for each other.
func (s *Schema) Anonymous(names *Names) bool {
	return s.Plain() && s.definitions.anonymous(names, s.Tables) && !names.keyMeetsMade(s)
}

// Anonymous says that the transaction would do the same if the names were swapped for each other.
func (tx *Tx) Anonymous(names *Names, s *Schema) bool {
	return !tx.random && !slices.ContainsFunc(tx.Statements, func(st *Statement) bool {
		return !lex(st.sql).anonymous(names, s.Tables) || !st.orderless(s) && st.sortsByName(names, s)
	})
}

// Anonymous says that the query would do the same if the names were swapped for each other.
func (q *Query) Anonymous(names *Names) bool {
	if q.random || slices.ContainsFunc(q.Tables, func(t *Table) bool { return !t.Schema.Plain() }) {
		return false
	}
	return lex(q.sql).anonymous(names, q.Tables) && (q.Orderless() || !slices.ContainsFunc(q.Tables, names.inTable))
}

func (n *Names) inTable(t *Table) bool {
	return slices.ContainsFunc(t.Columns, func(name string) bool { return n.inColumn(name, []*Table{t}) })
}

// sortsByName says that a statement may meet rows in the order of the names that they hold: through an index, or one that SQLite makes.
func (st *Statement) sortsByName(names *Names, s *Schema) bool {
	ts := lex(st.sql)
	joins := ts.has(".", "JOIN", "WITH") || len(slices.DeleteFunc(slices.Clone(st.Access), func(a Access) bool { return !a.Reads })) > 1
	sorts := ts.has("GROUP", "DISTINCT", "UNION", "EXCEPT", "INTERSECT", "PARTITION")
	for i, t := range s.Tables {
		for column, name := range t.Columns {
			if !st.Access[i].Scans || !names.inColumn(name, []*Table{t}) {
				continue
			}
			// Rows that all have its own name in a column cannot be sorted by that.
			own := slices.ContainsFunc(st.Access[i].Pins, func(p Pin) bool {
				return p.Column == column && p.Param >= 0 && SameName(st.Params[p.Param], names.Own)
			})
			if sorts || !own && (joins || t.indexed(name)) {
				return true
			}
		}
	}
	return false
}

// indexed says that an index may sort by a column.
func (t *Table) indexed(column string) bool {
	return slices.ContainsFunc(t.indexes, func(index string) bool {
		return strings.Contains(index, quote(column)) || strings.Contains(index, "(1)")
	})
}

func (ts tokens) anonymous(names *Names, tables []*Table) bool {
	for i, t := range ts {
		if t.kind == literal && names.Has(strings.ReplaceAll(strings.Trim(t.text, "'"), "''", "'")) {
			return false
		}
		if names.mayBeIn(ts.examined(i, names), ts, tables) || names.meetsMade(ts, i, tables) {
			return false
		}
	}
	return true
}

// blindToText are the functions that tell names apart by no more than equality.
var blindToText = []string{"count", "sum", "total", "avg", "ifnull", "coalesce", "iif", "nullif", "abs", "round"}

// examined gives the tokens whose texts token i could tell apart by more than equality.
func (ts tokens) examined(i int, names *Names) tokens {
	numeric := func(t token) bool { return t.kind == number || t.kind == parameter && names.Numeric(t.text[1:]) }
	t, before, next := ts[i], ts.at(i-1), ts.at(i+1)
	switch {
	case t.is("ORDER"):
		terms, end := ts.list(i + 2)
		// A number stands for a result.
		if slices.ContainsFunc(terms, func(term tokens) bool {
			return slices.ContainsFunc(term, func(t token) bool { return t.kind == number })
		}) {
			return ts
		}
		return ts[i:min(end, len(ts))]
	case t.is("COLLATE"):
		return ts
	case t.is("||", "->", "->>", "LIKE", "GLOB", "REGEXP", "MATCH", "BETWEEN"):
		return ts.around(i)
	case t.is("<", ">", "<=", ">=") && !numeric(before) && !numeric(next) && !next.is("-"):
		return ts.around(i)
	case ts.calls(i) && !t.is(blindToText...):
		return ts.inside(i + 1)
	}
	return nil
}

// calls says that token i may be a function.
func (ts tokens) calls(i int) bool {
	t, before := ts[i], ts.at(i-1)
	namesTable := before.is("INTO", "TABLE", "REFERENCES") || before.is("ON") && ts.at(i-3).is("INDEX")
	return t.name() != "" && ts.at(i+1).is("(") && !t.is(keywords...) && !namesTable
}

// around is the operator at i with all its operands, and perhaps more.
func (ts tokens) around(i int) tokens {
	ends := []string{",", ";"}
	// These two have words among their operands that would otherwise end an expression.
	if !ts.has("CASE", "BETWEEN") {
		ends = append(ends, "AND", "OR", "SELECT", "FROM", "ON", "WHERE", "GROUP", "HAVING", "SET", "UNION", "RETURNING")
	}
	within := func(t token) bool { return t.depth > ts[i].depth || t.depth == ts[i].depth && !t.is(ends...) }
	from, to := i, i+1
	for within(ts.at(from - 1)) {
		from--
	}
	for within(ts.at(to)) {
		to++
	}
	return ts[from:to]
}
