package store

import (
	"slices"
	"strconv"
)

// narrowView gives a view's query, and its log in the outline once the columns that nobody asks for are left out.
func (s *Schema) narrowView(view *Table, asked Columns) (tokens, []entry) {
	query := s.queries[view]
	if log, ok := s.narrowQuery(query, len(view.Columns), asked); ok {
		return query, log
	}
	log, _, _ := s.outlined(query.sql())
	return query, log
}

// narrowQuery narrows each SELECT of a UNION ALL on its own. It fails where rows are compared whole.
func (s *Schema) narrowQuery(query tokens, width int, asked Columns) (log []entry, ok bool) {
	first := query.outermost("SELECT")
	for i, t := range query {
		switch {
		case t.depth > 0:
		case t.is("INTERSECT", "EXCEPT", "VALUES"), t.is("UNION") && (!query.at(i+1).is("ALL") || query.outermost("ORDER") >= 0):
			return nil, false
		case t.is("SELECT"):
			with, core := query[:first], query.core(i)
			if core, ok = s.expandStars(with, core, width); !ok || core.at(1).is("DISTINCT") {
				return nil, false
			}
			more, _, ok := s.outlined(slices.Concat(with, core.narrow(asked, s.Tables)).sql())
			if !ok {
				return nil, false
			}
			log = append(log, more...)
		}
	}
	return log, true
}

// expandStars writes out the columns that each * of a SELECT stands for.
func (s *Schema) expandStars(with, core tokens, width int) (tokens, bool) {
	terms, start, end := core.results(0)
	var list tokens
	for _, term := range terms {
		if !term.star() {
			list = append(append(list, term...), sqlToken(","))
			continue
		}
		// Added at the end, it disturbs no ORDER BY 2.
		_, names, ok := s.outlined(slices.Concat(with, core[:end], tokens{sqlToken(",")}, term, core[end:]).sql())
		if !ok {
			return nil, false
		}
		for _, name := range names[width:] {
			list = append(append(list, term[:len(term)-1]...), sqlToken(quote(name)), sqlToken(","))
		}
	}
	return lex(slices.Concat(core[:start], list[:len(list)-1], core[end:]).sql()), true
}

// narrow puts NULL for each result of a SELECT that is not asked for, and has no say in the other results.
func (ts tokens) narrow(asked Columns, tables []*Table) tokens {
	terms, start, end := ts.results(0)
	// Beside min() or max(), a bare column comes from the row that has it.
	picks := ts.hasBareColumn(end, ts.outermost("GROUP"), tables)
	text := slices.Clone(ts[:start])
	for i, term := range terms {
		if !asked.Has(i) && !ts[end:].refersTo(term, i) && (!picks || !term.has("min", "max")) {
			term = tokens{sqlToken("NULL")}
		}
		text = append(append(text, term...), sqlToken(","))
	}
	return append(text[:len(text)-1], ts[end:]...)
}

// refersTo says that the clauses of a SELECT may mean its i-th result, by alias or by number.
func (ts tokens) refersTo(result tokens, i int) bool {
	_, alias := result.cutAlias()
	by := ts.outermost("BY")
	for j, t := range ts {
		named := alias != "" && t.name() == alias && !ts.at(j-1).is(".") && !ts.at(j+1).is(".", "(")
		numbered := by >= 0 && j > by && t.depth == 0 && ts[j-1].is("BY", ",") && t.text == strconv.Itoa(i+1)
		if named || numbered {
			return true
		}
	}
	return false
}
