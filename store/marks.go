package store

import (
	"fmt"
	"slices"
	"strings"
)

// A statement's Access cannot say which cells of a row were set where a trigger or a foreign key updates the table too:
// it may not have fired, or not for that row. There each column has a TEMP trigger, which repeats the change as a mark.

// marked lists the tables that need marks.
func (s *Schema) marked() []*Table {
	assigned := s.assignments(nil, s.triggers)
	return slices.DeleteFunc(slices.Clone(s.Tables), func(t *Table) bool {
		return t.View || !slices.Contains(s.cascading, t) && !slices.ContainsFunc(assigned, func(a assignment) bool { return a.table == t && !a.inserted })
	})
}

// markTriggers is the SQL that makes a connection log marks. A mark has a negative number where a change has its table.
func (s *Schema) markTriggers() string {
	var sql strings.Builder
	for _, t := range s.marked() {
		for column, name := range t.Columns {
			fmt.Fprintf(&sql, "CREATE TEMP TRIGGER %[1]smark_%[2]d AFTER UPDATE OF %[3]s ON main.%[4]s BEGIN SELECT %[1]schange(-1 - %[2]d, %[5]d, %[6]s, %[7]s); END;",
				ownPrefix, t.Index*MaxColumns+column, quote(name), quote(t.Name), len(t.Columns)+1, t.fields("old."), t.fields("new."))
		}
	}
	return sql.String()
}

// mark notes that an update set a column, given the number in the log.
func (r *Reply) mark(s *Schema, number int64, old, fresh Row) {
	if r.set == nil {
		r.set = map[Change]Columns{}
	}
	place := int(-1 - number)
	c := Change{Table: s.Tables[place/MaxColumns], Old: old, New: fresh}
	set := r.set[c]
	set.Add(place % MaxColumns)
	r.set[c] = set
}

// Set is the cells that an update among the changes of statement i assigned, even to the values that they had.
func (r *Result) Set(i int, c Change) Columns {
	if set, ok := r.Replies[i].set[c]; ok {
		return set
	}
	return r.tx.Statements[i].Access[c.Table.Index].Set
}
