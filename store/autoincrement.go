package store

import (
	"slices"
	"strings"
)

const autoincrement = " AUTOINCREMENT"

// withAutoincrement gives a counter to each INTEGER PRIMARY KEY of a script that can have one.
func withAutoincrement(sql string) string {
	var text strings.Builder
	from := 0
	for _, place := range autoincrementPlaces(sql) {
		text.WriteString(sql[from:place] + autoincrement)
		from = place
	}
	return text.String() + sql[from:]
}

// offsetWithoutAutoincrement finds in the user's script an offset of the edited one.
func offsetWithoutAutoincrement(sql string, offset int) int {
	for _, place := range autoincrementPlaces(sql) {
		if offset > place {
			offset = max(place, offset-len(autoincrement))
		}
	}
	return offset
}

func autoincrementPlaces(sql string) (places []int) {
	for _, ts := range lex(sql).split(";") {
		open := ts.outermost("(")
		if !ts.spells(0, "CREATE", "TABLE") || open < 0 || ts.outermost("AS", "WITHOUT") >= 0 || ts.has("AUTOINCREMENT") {
			continue
		}
		if last, ok := endOfIntegerKey(ts.inside(open).split(",")); ok {
			places = append(places, last.end())
		}
	}
	return places
}

// endOfIntegerKey is the token after which AUTOINCREMENT may stand, among a table's columns and constraints.
func endOfIntegerKey(definitions []tokens) (last token, ok bool) {
	for _, ts := range definitions {
		end := ts.outermostOf("PRIMARY") + 2
		if !ts.spells(end-2, "PRIMARY", "KEY") {
			continue
		}
		if ts.at(end).is("(") {
			key := ts.inside(end)
			declares := func(column tokens) bool {
				return column.at(0).spelling() == key.at(0).spelling() && column.declaresInteger()
			}
			return key.at(len(key) - 1), !key.has(",", "COLLATE") && slices.ContainsFunc(definitions, declares)
		}
		if ts.at(end).is("ASC") {
			end++
		}
		if ts.spells(end, "ON", "CONFLICT") {
			end += 3
		}
		return ts.at(end - 1), end <= len(ts) && ts.declaresInteger() && !ts.at(end).is("DESC")
	}
	return token{}, false
}

// declaresInteger says that the type in a column's definition is INTEGER and no more, which alone makes a key the rowid.
func (ts tokens) declaresInteger() bool {
	ends := len(ts) == 2 || ts.at(2).is("CONSTRAINT", "PRIMARY", "NOT", "NULL", "UNIQUE", "CHECK", "DEFAULT", "COLLATE", "REFERENCES")
	return ts.at(1).name() == "integer" && ends
}

// NamesCounters says that a transaction may read or set the counters of AUTOINCREMENT by name, which no Access shows.
func (tx *Tx) NamesCounters(s *Schema) bool {
	names := func(ts tokens) bool {
		return slices.ContainsFunc(ts, func(t token) bool { return t.spelling() == "sqlite_sequence" })
	}
	// The schema's definitions have that table's own, so only its views and triggers are asked.
	return slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return names(lex(st.sql)) }) ||
		slices.ContainsFunc(s.Tables, func(t *Table) bool { return names(s.queries[t]) }) ||
		slices.ContainsFunc(s.triggers, func(g *trigger) bool { return names(g.text) })
}
