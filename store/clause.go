package store

import (
	"slices"
	"strings"
)

var afterTerm = []string{",", ";", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "RETURNING", "ON"}

// term is the expression that begins at i, in a list of them.
func (ts tokens) term(i int) tokens {
	depth, end := ts.at(i).depth, i
	for t := ts.at(end); end < len(ts) && t.depth >= depth; t = ts.at(end) {
		if t.depth == depth && t.is(afterTerm...) && !ts.at(end-1).is("DISTINCT") {
			break
		}
		end++
	}
	return ts[min(i, len(ts)):min(end, len(ts))]
}

// list is the terms from i on that commas join, and the place after the last.
func (ts tokens) list(i int) (terms []tokens, end int) {
	for depth := ts.at(i).depth; ; i++ {
		term := ts.term(i)
		terms, i = append(terms, term), i+len(term)
		if !ts.at(i).is(",") || ts[i].depth != depth {
			return terms, i
		}
	}
}

// results is the list after the SELECT at i, and the places where it begins and ends.
func (ts tokens) results(i int) (terms []tokens, start, end int) {
	if start = i + 1; ts.at(start).is("DISTINCT", "ALL") {
		start++
	}
	terms, end = ts.list(start)
	return terms, start, end
}

// star says that a result is * or table.*.
func (ts tokens) star() bool { return ts.at(len(ts) - 1).is("*") }

// cutAlias splits a result into its expression and the name that it is given, if any.
func (ts tokens) cutAlias() (value tokens, alias string) {
	n := len(ts)
	switch before, last := ts.at(n-2), ts.at(n-1); {
	case before.is("AS"):
		return ts[:n-2], last.spelling()
	case last.name() != "" && !last.is(keywords...) && (before.kind != symbol || before.is(")")):
		return ts[:n-1], last.name()
	}
	return ts, ""
}

// valuesAt lists what each SELECT of a query, and each row of its VALUES, has in one place. Behind a star that is nil.
func (ts tokens) valuesAt(place int) []tokens {
	var values []tokens
	take := func(row []tokens) {
		var value tokens
		if place < len(row) && !slices.ContainsFunc(row[:place+1], tokens.star) {
			value, _ = row[place].cutAlias()
		}
		values = append(values, value)
	}
	for i, t := range ts {
		switch {
		case t.depth != ts[0].depth:
		case t.is("SELECT"):
			row, _, _ := ts.results(i)
			take(row)
		case t.is("VALUES") && ts.at(i+1).is("("):
			rows, _ := ts.list(i + 1)
			for _, parenthesized := range rows {
				row, _ := parenthesized.list(1)
				take(row)
			}
		}
	}
	return values
}

// sqlToken is a piece of SQL to put among tokens.
func sqlToken(sql string) token { return token{text: " " + sql + " "} }

// sql spells the tokens. Those that touched stay together, since x'00' and 1e+3 are several.
func (ts tokens) sql() string {
	var sql strings.Builder
	for i, t := range ts {
		if ts.at(i-1).end() != t.offset {
			sql.WriteByte(' ')
		}
		sql.WriteString(t.text)
	}
	return sql.String()
}
