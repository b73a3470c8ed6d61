package store

import (
	"fmt"
	"slices"
)

// Selection is the rows of one table or view that a statement's FROM and WHERE select.
type Selection struct {
	Table *Table
	// Rows are the first MaxObserved, and More says that there are others.
	Rows []Row
	More bool
	// Whole says that they are all that the table holds: the clause cannot be asked apart from its statement.
	Whole bool
}

// selections asks the connection, as it stands, for the rows behind each table that a statement names.
func (db *DB) selections(st *Statement, args Row) (all []Selection) {
	ts := lex(st.sql)
	verb := max(0, ts.outermost(verbs...))
	for _, clause := range ts.sourceClauses(verb) {
		for _, item := range clause.items() {
			t := db.Schema.Table(item.name)
			if t == nil || ts.definesWith(item.name) {
				continue
			}
			// A join repeats a row for each of its partners.
			distinct := "DISTINCT"
			if t.View {
				distinct = ""
			}
			query := fmt.Sprintf("%s SELECT %s %s FROM %s", ts[:verb].sql(), distinct, t.fields(quote(item.alias)+"."), clause.sql())
			found, ok := db.selection(t, query, st, args)
			if !ok {
				found, ok = db.selection(t, t.selectAll(), st, args)
				found.Whole = true
			}
			same := func(o Selection) bool { return o.Table == t && slices.Equal(o.Rows, found.Rows) }
			if ok && !slices.ContainsFunc(all, same) {
				all = append(all, found)
			}
		}
	}
	return all
}

// selection fails for a query that does not stand alone, and for one that would take the statement's dice.
func (db *DB) selection(t *Table, query string, st *Statement, args Row) (found Selection, ok bool) {
	if traitsOf(lex(query)).random || t.View && db.Schema.traits.random {
		return found, false
	}
	// One row more tells that there are others, and one may be that of an outer join.
	const asked = MaxObserved + 2
	query += fmt.Sprintf(" LIMIT %d", asked)
	prepared, err := db.conn.statement(query, transactionRights)
	if err != nil {
		return found, false
	}
	var taken []byte
	for _, name := range prepared.parameters() {
		taken = Append(taken, args.At(slices.Index(st.Params, name[1:])))
	}
	db.conn.budget.grant(FreeWork)
	rows, err := db.conn.query(query, Row(taken), transactionRights, asked)
	// An outer join makes up a row of NULLs where it finds no partner, and no table has one: it would have a key or a rowid.
	rows = slices.DeleteFunc(rows, func(row []Value) bool {
		return !t.View && !slices.ContainsFunc(row, func(v Value) bool { return v.Kind() != Null })
	})
	found = Selection{Table: t, More: len(rows) > MaxObserved}
	for _, row := range rows[:min(len(rows), MaxObserved)] {
		found.Rows = append(found.Rows, RowOf(row...))
	}
	return found, err == nil
}

// sourceClauses gives what follows each FROM, up to the end of its WHERE. That of an UPDATE begins with its own table.
func (ts tokens) sourceClauses(verb int) (clauses []tokens) {
	update := ts.at(verb).is("UPDATE")
	if update {
		first := verb + 1
		if ts.at(first).is("OR") {
			first += 2
		}
		set := ts.next(first, len(ts), "SET")
		rest := ts.next(set, len(ts), "FROM", "WHERE", "RETURNING", ";")
		clause := slices.Clone(ts[first:set])
		if ts.at(rest).is("FROM") {
			clause, rest = append(clause, sqlToken(",")), rest+1
		}
		clauses = append(clauses, lex(append(clause, ts.throughWhere(rest)...).sql()))
	}
	for i, t := range ts {
		if t.is("FROM") && !ts.at(i-1).is("DISTINCT") && (!update || t.depth > 0) {
			clauses = append(clauses, lex(ts.throughWhere(i+1).sql()))
		}
	}
	return clauses
}

func (ts tokens) throughWhere(from int) tokens {
	end, depth := from, ts.at(from).depth
	for ; end < len(ts) && ts[end].depth >= depth; end++ {
		closes := ts[end].is("GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "UNION", "EXCEPT", "INTERSECT", "RETURNING", ";")
		if upsert := ts[end].is("ON") && ts.at(end+1).is("CONFLICT"); ts[end].depth == depth && (closes || upsert) {
			break
		}
	}
	return ts[from:end]
}

// items lists what a source clause joins.
func (ts tokens) items() (items []fromItem) {
	end := ts.next(0, len(ts), "WHERE")
	for from := 0; from < end; {
		to := ts.next(from, end, ",", "JOIN")
		items, from = append(items, ts.fromItemAt(span{from, to})), to+1
	}
	return items
}
