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

// split cuts the tokens at each of these words that is outside their parentheses.
func (ts tokens) split(words ...string) (parts []tokens) {
	if len(ts) == 0 {
		return nil
	}
	start := 0
	for i, t := range ts {
		if t.depth == ts[0].depth && t.is(words...) {
			parts, start = append(parts, ts[start:i]), i+1
		}
	}
	return append(parts, ts[start:])
}

// conjuncts gives terms of a condition that must each hold. It stops at a BETWEEN or a CASE, whose ANDs may be their own.
func (ts tokens) conjuncts() (terms []tokens) {
	if len(ts) == 0 || ts.outermostOf("OR") >= 0 {
		return nil
	}
	for _, term := range ts.split("AND") {
		switch {
		case len(term) == 0 || term.outermostOf("BETWEEN", "CASE") >= 0:
			return terms
		case term[0].is("(") && len(term.inside(0)) == len(term)-2 && !term[1].is("SELECT", "WITH", "VALUES"):
			terms = append(terms, term.inside(0).conjuncts()...)
		default:
			terms = append(terms, term)
		}
	}
	return terms
}

var clauseWords = []string{"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT"}

// section is what follows one of those words in a SELECT, up to the next. It is nil if the SELECT has no such clause.
func (ts tokens) section(word string) tokens {
	start := -1
	for i, t := range ts {
		switch {
		case t.depth != ts[0].depth || !t.is(clauseWords...) || t.is("FROM") && ts.at(i-1).is("DISTINCT"):
		case start >= 0:
			return ts[start:i]
		case t.is(word):
			start = i + 1
		}
	}
	if start < 0 {
		return nil
	}
	return ts[start:]
}

// names is those of a list.
func (ts tokens) names() (names []string) {
	for _, term := range ts.split(",") {
		names = append(names, term.at(0).spelling())
	}
	return names
}

// edit is SQL to put in place of some tokens.
type edit struct {
	tokens
	sql string
}

func (ts tokens) edited(edits []edit) (text tokens) {
	for i := 0; i < len(ts); i++ {
		if j := slices.IndexFunc(edits, func(e edit) bool { return e.tokens[0] == ts[i] }); j >= 0 {
			text, i = append(text, sqlToken(edits[j].sql)), i+len(edits[j].tokens)-1
		} else {
			text = append(text, ts[i])
		}
	}
	return text
}

// without blanks some runs of the tokens out.
func (ts tokens) without(runs []tokens) tokens {
	edits := make([]edit, len(runs))
	for i, run := range runs {
		edits[i].tokens = run
	}
	return ts.edited(edits)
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

// MayReturn says that SQL which has not been compiled could return a column of some name.
func MayReturn(sql, name string) bool {
	ts := lex(sql)
	for i, t := range ts {
		if SameName(t.name(), name) || t.is("*") && ts.at(i-1).is("SELECT", "RETURNING", "DISTINCT", ",", ".") {
			return ts.has("SELECT", "RETURNING")
		}
	}
	return false
}
