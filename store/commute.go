package store

import "slices"

// looserThanSum are the operators that would take n + 1 as their operand, and so make n = n + 1 > 2 no addition.
var looserThanSum = []string{
	"&", "|", "<<", ">>", "<", "<=", ">", ">=", "=", "==", "<>", "!=",
	"IS", "IN", "NOT", "AND", "OR", "BETWEEN", "LIKE", "GLOB", "REGEXP", "MATCH", "ISNULL", "NOTNULL",
}

// Commutes says that two runs of the transaction, if neither is refused, leave the same cells in either order, but for the numbers
// that SQLite gives to rows. It only inserts, deletes, or adds to columns, by amounts and in rows that do not depend on what it writes.
// The statements that are aside are known to commute, and do not count.
func (tx *Tx) Commutes(s *Schema, aside func(*Statement) bool) bool {
	// Where a write gives way or pushes aside, it matters which came first.
	if s.hasTriggers || tx.replaces || tx.rowid || s.definitions.has("IGNORE") {
		return false
	}
	if slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return lex(st.sql).has("changes") }) {
		return false
	}
	statements := slices.DeleteFunc(slices.Clone(tx.Statements), aside)
	written := make([]Access, len(s.Tables))
	for _, st := range statements {
		for i, a := range st.Access {
			w := &written[i]
			w.Inserts, w.Deletes, w.Set = w.Inserts || a.Inserts, w.Deletes || a.Deletes, w.Set.Or(a.Set)
		}
	}
	var set []string
	for i, w := range written {
		t := s.Tables[i]
		// The later run would meet the rows that the earlier one inserted, or a column that follows from one that it set.
		if w.Inserts && (w.Deletes || w.Set.Any()) || w.Set.Any() && t.generated.Any() {
			return false
		}
		for column, name := range t.Columns {
			if w.Set.Has(column) {
				set = append(set, name)
			}
		}
	}
	return !slices.ContainsFunc(statements, func(st *Statement) bool {
		ts := lex(st.sql)
		return ts.has("IGNORE", "CONFLICT") || ts.asks(st.Verb) && (len(s.queries) > 0 || st.sees(written)) || !ts.onlyAdds(set)
	})
}

// asks says that a statement looks at rows for more than to choose and change them one by one.
func (ts tokens) asks(verb Verb) bool {
	for i, t := range ts {
		if t.is("SELECT", "RETURNING") || t.is("FROM") && verb != Delete || t.is("IN") && !ts.at(i+1).is("(") {
			return true
		}
	}
	return false
}

// sees says that a statement reads rows that come or go, or cells that are set, other than to add to them.
func (st *Statement) sees(written []Access) bool {
	for i, a := range st.Access {
		w, read := written[i], a.Read.Without(a.Set).Or(a.Returned)
		if a.Reads && (w.Inserts || w.Deletes) || read.And(w.Set).Any() {
			return true
		}
	}
	return false
}

// onlyAdds says that these columns are named only as in n = n + amount, or among those that an INSERT fills.
func (ts tokens) onlyAdds(columns []string) bool {
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		if IndexOfName(columns, t.name()) < 0 || insideColumnList(ts, i) {
			continue
		}
		if !ts.at(i-1).is("SET", ",") || !ts.at(i+1).is("=") || ts.at(i+2).name() != t.name() || !ts.at(i+3).is("+", "-") {
			return false
		}
		if slices.ContainsFunc(ts.term(i+2), func(o token) bool { return o.depth == t.depth && o.is(looserThanSum...) }) {
			return false
		}
		i += 3
	}
	return true
}
