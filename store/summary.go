package store

import (
	"fmt"
	"slices"
	"strings"
)

// summary is a table's rows merged wherever a SELECT only counts them or adds them up. It spares that SELECT a pass over all of them.
type summary struct {
	alias string
	// kept are the columns that the SELECT names outside of those aggregates. Rows that agree in all of them are merged.
	kept []int
	// sums are the expressions that are added up, and edits make the SELECT add up their subtotals instead.
	sums  []string
	edits []edit
}

// summarize gives a summary to the one table whose columns the SELECT adds up, if that leaves its answer as it is.
func (s *selection) summarize() {
	if !s.gathers() || s.windowed || s.text.has("FILTER") || s.hasBareColumn() {
		return
	}
	calls := slices.DeleteFunc(slices.Clone(s.aggregates), func(call tokens) bool {
		return call[0].is("min", "max") || call[0].is("count") && call[2].is("DISTINCT")
	})
	for _, in := range slices.Backward(s.inputs) {
		if in.mention != nil && !slices.ContainsFunc(calls, func(call tokens) bool { return !in.adds(call) }) {
			in.mention.summary = in.summary(calls)
			return
		}
	}
}

// hasBareColumn says that a value may come from any one row of a group.
func (s *selection) hasBareColumn() bool {
	grouped := s.grouped()
	settled := func(c column) bool {
		if slices.Contains(grouped, c) {
			return true
		}
		if c.input == nil || c.input.mention == nil {
			return false
		}
		key := c.input.mention.table.Key
		return len(key) > 0 && !slices.ContainsFunc(key, func(i int) bool { return !slices.Contains(grouped, column{c.input, i}) })
	}
	for _, clause := range s.afterGrouping {
		for _, reference := range clause.without(s.aggregates).references() {
			if c, found := s.find(reference); found && !settled(c) && !s.isAlias(reference[0]) {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.text.section("SELECT").split(","), tokens.star)
}

// isAlias says that a token gives a result its name.
func (s *selection) isAlias(t token) bool {
	return s.text.at(slices.Index(s.text, t) - 1).is("AS")
}

// adds says that an aggregate counts or adds up values of this input alone.
func (in *input) adds(call tokens) bool {
	argument := call.inside(1)
	if !call[0].is("count", "sum", "total", "avg") || len(argument) == 0 || argument.has("SELECT", "DISTINCT", "ALL", "ORDER") {
		return false
	}
	// Where a LEFT JOIN finds no row, an expression may still have a value.
	if in.optional && !argument.star() {
		return in.in.resolve(argument).input == in
	}
	return !slices.ContainsFunc(argument.references(), func(reference tokens) bool {
		c := in.in.resolve(reference)
		return c.input != nil && c.input != in
	})
}

// summary is nil where no rows would be merged.
func (in *input) summary(calls []tokens) *summary {
	foreign := slices.DeleteFunc(in.in.text.references(), func(reference tokens) bool { return len(reference) == 1 || reference[0].name() == in.alias })
	t, others := in.mention.table, in.in.text.without(slices.Concat(calls, foreign))
	y := &summary{alias: in.alias, kept: others.columnsNamed(t)}
	unique := len(t.Key) > 0 && !slices.ContainsFunc(t.Key, func(i int) bool { return !slices.Contains(y.kept, i) })
	if unique || others.namesRowid() {
		return nil
	}
	for _, call := range calls {
		y.add(call)
	}
	return y
}

// columnsNamed lists the columns of a table whose names stand among the tokens, other than as aliases.
func (ts tokens) columnsNamed(table *Table) (columns []int) {
	for i, name := range table.Columns {
		for j, t := range ts {
			if strings.EqualFold(t.spelling(), name) && !ts.at(j-1).is("AS") {
				columns = append(columns, i)
				break
			}
		}
	}
	return columns
}

// subtotals has the SQL that stands for each aggregate, given the columns with its sum, its count of values and its count of reals.
var subtotals = map[string]string{
	"count": "ifnull(sum(%[2]s), 0)",
	"total": "total(%[1]s)",
	"avg":   "(total(%[1]s) / sum(%[2]s))",
	"sum":   "(CASE WHEN sum(%[3]s) > 0 THEN total(%[1]s) WHEN sum(%[2]s) > 0 THEN sum(%[1]s) END)",
}

func (y *summary) add(call tokens) {
	argument := call.inside(1)
	if argument.star() {
		// The row that a LEFT JOIN makes up counts too.
		y.edits = append(y.edits, edit{call, `ifnull(sum(ifnull("#rows", 1)), 0)`})
		return
	}
	sum := argument.sql()
	if call[0].is("count") {
		sum = fmt.Sprintf("iif((%s) IS NULL, NULL, 0)", sum)
	}
	names := subtotalNames(len(y.sums))
	y.sums = append(y.sums, sum)
	y.edits = append(y.edits, edit{call, fmt.Sprintf(subtotals[call[0].name()], names[0], names[1], names[2])})
}

func subtotalNames(i int) []string {
	return quoteAll([]string{fmt.Sprint("#sum ", i), fmt.Sprint("#values ", i), fmt.Sprint("#reals ", i)})
}

// definitions lists the columns of the summary's table, as SQL.
func (y *summary) definitions(t *Table) []string {
	columns := []string{`"#key"`}
	for _, i := range y.kept {
		columns = append(columns, t.definition(i))
	}
	for _, name := range y.counters() {
		columns = append(columns, name+" NOT NULL")
	}
	return columns
}

func (y *summary) counters() []string {
	names := []string{`"#rows"`}
	for i := range y.sums {
		names = append(names, subtotalNames(i)...)
	}
	return names
}

// wholeNumber is a value that adds up alike in any order, and cannot overflow. Any other becomes NULL, which the summary's table refuses.
const wholeNumber = `CASE WHEN %[1]s IS NULL THEN 0
	WHEN typeof(%[1]s) IN ('integer', 'real') AND %[1]s = CAST(%[1]s AS INTEGER) AND %[1]s BETWEEN -1e11 AND 1e11 THEN CAST(%[1]s AS INTEGER) END`

// merge is SQL that adds some rows of t to the summary in the table called into, or with sign -1 takes them out.
func (y *summary) merge(t *Table, into, rows string, sign int) string {
	kept, key := quoteAll(t.names(y.kept)), []string{"''"}
	for _, name := range kept {
		key = append(key, "quote("+name+")")
	}
	values := slices.Concat([]string{strings.Join(key, " || ',' || ")}, kept, []string{fmt.Sprint(sign)})
	for _, sum := range y.sums {
		for _, counter := range []string{wholeNumber, "%s IS NOT NULL", "typeof(%s) = 'real'"} {
			values = append(values, fmt.Sprintf("%d * (%s)", sign, fmt.Sprintf(counter, "("+sum+")")))
		}
	}
	var additions []string
	for _, name := range y.counters() {
		additions = append(additions, fmt.Sprintf("%s = %[1]s + excluded.%[1]s", name))
	}
	return fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s AS %s WHERE 1 ON CONFLICT DO UPDATE SET %s;",
		into, strings.Join(values, ", "), rows, quote(y.alias), strings.Join(additions, ", "))
}
