package store

import (
	"fmt"
	"slices"
)

// Other databases number a key such as `id bigserial PRIMARY KEY` or refuse the row. SQLite does neither, and stores NULL.

// checkChanges refuses a statement that has left a new row with NULL for its key, of one column. A trigger may have filled it in.
func checkChanges(changes []Change) *Error {
	for i, c := range changes {
		if c.Old == "" && len(c.Table.Key) == 1 && !c.Table.Keyed(c.New) && !slices.Contains(changes[i:], Change{c.Table, c.New, ""}) {
			return c.Table.nullKey()
		}
	}
	return nil
}

// checkFirstRows refuses the same in a schema.
func (s *Schema) checkFirstRows() *Error {
	for _, t := range s.Tables {
		if err := s.checkFirstCounters(t); err != nil {
			return err
		}
		if t.View || len(t.Key) != 1 || t.Serial >= 0 {
			continue
		}
		rows, err := s.ask(fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS NULL LIMIT 1", quote(t.Name), quote(t.Columns[t.Key[0]])))
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return t.nullKey()
		}
	}
	return nil
}

func (t *Table) nullKey() *Error {
	key := t.Columns[t.Key[0]]
	return &Error{Message: fmt.Sprintf("the primary key %s.%s would be NULL; give it a value or, to have SQLite number the rows, "+
		"declare it as `%[2]s INTEGER PRIMARY KEY`", t.Name, key)}
}

// checkKey refuses an INSERT whose text shows that it leaves the key NULL.
func (s *Schema) checkKey(ts tokens) *Error {
	t := s.target(ts)
	if err := s.checkCounters(ts, t); err != nil {
		return err
	}
	if t == nil || s.hasTriggers || t.View || len(t.Key) != 1 || t.Serial >= 0 || ts.outermost("INTO") < 0 || ts.has("IGNORE") {
		return nil
	}
	for _, value := range insertedValues(ts, t, t.Key[0]) {
		if len(value) == 1 && value[0].is("NULL") {
			return t.nullKey()
		}
	}
	return nil
}
