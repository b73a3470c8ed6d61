package store

import (
	"slices"
	"strconv"
	"strings"
)

// result is a column of a table, or of a SELECT's result.
type result struct {
	// name is empty where SQLite works one out from text.
	name string
	text tokens
	// column is the input's column that it passes on, if it is just that.
	column column
}

// column is one of an input. The zero column stands for any other value, and for one that is not known for sure.
type column struct {
	input *input
	index int
}

func named(names []string) []result {
	results := make([]result, len(names))
	for i, name := range names {
		results[i].name = strings.ToLower(name)
	}
	return results
}

// mayBeCalled errs towards yes, which leads to no column rather than to a wrong one.
func (r result) mayBeCalled(name string) bool {
	if r.name != "" {
		return r.name == name
	}
	return slices.ContainsFunc(r.text, func(t token) bool { return t.spelling() == name })
}

// isReference says that an expression is a name, with or without its table's.
func (ts tokens) isReference() bool {
	return (len(ts) == 1 || len(ts) == 3 && ts[1].is(".")) && ts[0].name() != "" && ts[len(ts)-1].name() != ""
}

// addResults adds a term of the SELECT's list, which is several for a star.
func (s *selection) addResults(term tokens) {
	if term.star() {
		s.addStar(term)
		return
	}
	r, value := result{text: term}, term
	switch n := len(term); {
	case term.isReference():
		r.name = term[n-1].name()
	case term.at(n - 2).is("AS"):
		r.name, value = term[n-1].spelling(), term[:n-2]
	case term[:n-1].isReference() && term[n-1].name() != "" && !term[n-1].is("ISNULL", "NOTNULL"):
		r.name, value = term[n-1].spelling(), term[:n-1]
	}
	if value.isReference() {
		r.column, _ = s.find(value)
	}
	s.results = append(s.results, r)
}

func (s *selection) addStar(term tokens) {
	for _, in := range s.inputs {
		for i, r := range in.columns {
			if len(term) == 1 && !slices.Contains(in.using, r.name) || len(term) > 1 && term[0].spelling() == in.alias {
				s.results = append(s.results, result{r.name, r.text, column{in, i}})
			}
		}
	}
}

// find looks a reference up among the SELECT's own inputs, and says whether one of them may have it.
func (s *selection) find(reference tokens) (c column, found bool) {
	name := reference[len(reference)-1].name()
	for _, in := range s.inputs {
		if len(reference) > 1 && reference[0].name() != in.alias {
			continue
		}
		if c, found = in.find(name); found {
			return c, true
		}
	}
	return column{}, slices.Contains(rowidNames, name)
}

func (in *input) find(name string) (c column, found bool) {
	i := slices.IndexFunc(in.columns, func(r result) bool { return r.mayBeCalled(name) })
	if i < 0 {
		// The functions have these two as well, which a star leaves out.
		return column{}, in.mention == nil && in.query == nil && (name == "json" || name == "root")
	}
	if in.columns[i].name == "" {
		return column{}, true
	}
	return column{in, i}, true
}

// resolve gives the column that an expression is: one of the inputs, or else further out, unless an alias may hide that.
func (s *selection) resolve(expression tokens) column {
	for ; s != nil && expression.isReference(); s = s.outer {
		if c, found := s.find(expression); found {
			return c
		}
		if s.aliased(expression) >= 0 {
			break
		}
	}
	return column{}
}

// aliased is the place of the result that a reference may mean, or -1.
func (s *selection) aliased(reference tokens) int {
	return slices.IndexFunc(s.results, func(r result) bool { return len(reference) == 1 && r.mayBeCalled(reference[0].name()) })
}

// grouped lists the columns among the terms of the GROUP BY.
func (s *selection) grouped() (columns []column) {
	for _, term := range s.groups {
		if c := s.groupColumn(term); c.input != nil {
			columns = append(columns, c)
		}
	}
	return columns
}

// groupColumn finds a term by its number, among the inputs, or by its alias.
func (s *selection) groupColumn(term tokens) column {
	if n, err := strconv.Atoi(term[0].text); err == nil && len(term) == 1 && n <= len(s.results) {
		return s.results[n-1].column
	}
	if !term.isReference() {
		return column{}
	}
	c, found := s.find(term)
	if i := s.aliased(term); !found && i >= 0 {
		return s.results[i].column
	}
	return c
}

// gathers says that the SELECT makes one row of many.
func (s *selection) gathers() bool { return len(s.groups) > 0 || len(s.aggregates) > 0 }

// references lists all in an expression that may name a column.
func (ts tokens) references() (found []tokens) {
	for i, t := range ts {
		switch {
		case t.name() == "", ts.at(i+1).is("(", "."):
		case ts.at(i - 1).is("."):
			found = append(found, ts[i-2:i+1])
		default:
			found = append(found, ts[i:i+1])
		}
	}
	return found
}

// mayBeOuters says that the aggregate at i may name only columns of an outer SELECT, and so be that one's.
func (s *selection) mayBeOuters(ts tokens, i int) bool {
	arguments := ts.inside(i + 1)
	if ts.at(i+len(arguments)+3).is("FILTER") || arguments.has("SELECT") {
		return true
	}
	references := arguments.references()
	return len(references) > 0 && !slices.ContainsFunc(references, func(reference tokens) bool {
		c, _ := s.find(reference)
		return c.input != nil
	})
}

// equalities gives the pairs of columns that are equal in each row to which an input contributes. The first of each is the input's own.
func (in *input) equalities() (pairs [][2]column) {
	s, conditions := in.in, in.on
	if !in.optional {
		conditions = s.conditions
	}
	add := func(a, b column) {
		if b.input == in {
			a, b = b, a
		}
		if a.input == in && b.input != nil && b.input != in {
			pairs = append(pairs, [2]column{a, b})
		}
	}
	for _, condition := range conditions {
		if sides := condition.split("=", "=="); len(sides) == 2 {
			add(s.resolve(sides[0]), s.resolve(sides[1]))
		}
	}
	for _, joined := range s.inputs {
		if joined != in && (joined.optional || in.optional) {
			continue
		}
		for _, name := range joined.using {
			left, _ := s.find(lex(quote(name)))
			right, _ := joined.find(name)
			add(left, right)
		}
	}
	return pairs
}

// neverNull says that the conditions of the column's SELECT leave out the rows in which it is NULL.
func (c column) neverNull() bool {
	s := c.input.in
	return slices.ContainsFunc(s.conditions, func(ts tokens) bool {
		n := len(ts)
		return n > 3 && ts[n-3].is("IS") && ts[n-2].is("NOT") && ts[n-1].is("NULL") && s.resolve(ts[:n-3]) == c
	})
}
