package store

import (
	"slices"
)

// stamped finds the columns of t that are set to nothing but a fixed variable or the time.
func stamped(ts tokens, t *Table, fixed []string) Columns {
	var columns Columns
	for i := range ts {
		column := t.column(ts[i].name())
		if column < 0 || !ts.at(i-1).is("SET", ",") || !ts.at(i+1).is("=") {
			continue
		}
		value := ts.term(i + 2)
		if len(value) == 3 && value[0].is("excluded") {
			value = insertedValue(ts, t, t.column(value[2].name()))
		}
		if isStamp(value, fixed) {
			columns.Add(column)
		}
	}
	return columns
}

// term is the expression that begins at i, in a list of them.
func (ts tokens) term(i int) tokens {
	depth, end := ts.at(i).depth, i
	for t := ts.at(end); end < len(ts) && t.depth >= depth; t = ts.at(end) {
		if t.depth == depth && t.is(",", ";", "WHERE", "FROM", "RETURNING", "ON") {
			break
		}
		end++
	}
	return ts[min(i, len(ts)):min(end, len(ts))]
}

// insertedValue is the expression that INSERT ... VALUES gives a column.
func insertedValue(ts tokens, t *Table, column int) tokens {
	values, place := ts.outermost("VALUES"), column
	if list := columnList(ts); list != nil && column >= 0 {
		place = IndexOfName(list, t.Columns[column])
	}
	if values < 0 || place < 0 {
		return nil
	}
	i := values + 2
	for range place {
		i += len(ts.term(i)) + 1
	}
	return ts.term(i)
}

func isStamp(value tokens, fixed []string) bool {
	if len(value) == 1 && value[0].kind == parameter {
		return IndexOfName(fixed, value[0].text[1:]) >= 0
	}
	return traitsOf(value).clock && !slices.ContainsFunc(value, func(t token) bool { return t.kind == parameter })
}
