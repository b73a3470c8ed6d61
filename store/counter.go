package store

import (
	"fmt"
	"slices"
	"strings"
)

// A counter is a column of a type such as `serial` or `int AUTO_INCREMENT`, which SQLite takes for a plain number.
// That does no harm while each row gives it a value. Otherwise it is NULL or, with NOT NULL, the step seems to be refused.

const counterTypes = "serial|bigserial|smallserial|serial2|serial4|serial8|AUTO_INCREMENT"

func (t *Table) counters() (columns []int) {
	if t.View {
		return nil
	}
	for i, copied := range t.types {
		declared := lex(strings.ReplaceAll(copied, `"`, " "))
		if slices.ContainsFunc(declared, func(word token) bool { return word.among(counterTypes) }) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (t *Table) uncounted(column int) *Error {
	if slices.Equal(t.Key, []int{column}) {
		return t.nullKey()
	}
	return &Error{Message: fmt.Sprintf("%s.%s would be NULL, as SQLite numbers only an `INTEGER PRIMARY KEY`; declare it so, "+
		"or give it the value `(SELECT coalesce(max(%[2]s), 0) + 1 FROM %[1]s)`", t.Name, t.Columns[column])}
}

// checkCounters refuses an INSERT into t whose text shows that it leaves a counter NULL.
func (s *Schema) checkCounters(ts tokens, t *Table) *Error {
	if t == nil || ts.outermost("INTO") < 0 {
		return nil
	}
	mayFill := func(g *trigger) bool { return g.table == t && g.event.is("INSERT") && g.text.has("UPDATE") }
	if slices.ContainsFunc(s.triggers, mayFill) {
		return nil
	}
	for _, column := range t.counters() {
		for _, value := range insertedValues(ts, t, column) {
			if len(value) == 1 && value[0].is("NULL") {
				return t.uncounted(column)
			}
		}
	}
	return nil
}

// checkFirstCounters refuses the same in a schema.
func (s *Schema) checkFirstCounters(t *Table) *Error {
	for _, column := range t.counters() {
		rows, err := s.ask(fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS NULL LIMIT 1", quote(t.Name), quote(t.Columns[column])))
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return t.uncounted(column)
		}
	}
	return nil
}
