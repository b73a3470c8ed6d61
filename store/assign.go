package store

import "slices"

// assignment is a value that a SET or an INSERT gives a column of a table or view.
type assignment struct {
	table  *Table
	column int
	// value is nil if the text does not tell.
	value    tokens
	inserted bool
	// by is the trigger that makes it, or nil for the statement itself.
	by *trigger
	// statement tells that trigger's statements apart.
	statement int
}

// assignments lists those of a statement, and of the triggers that it can set off.
func (s *Schema) assignments(ts tokens, triggers []*trigger) []assignment {
	all := s.assignmentsOf(ts, assignment{})
	for _, g := range triggers {
		for i, statement := range g.statements {
			all = append(all, s.assignmentsOf(statement, assignment{by: g, statement: i})...)
		}
	}
	return all
}

// assignmentsOf lists those of one statement, as copies of a.
func (s *Schema) assignmentsOf(ts tokens, a assignment) (all []assignment) {
	if a.table = s.target(ts); a.table == nil {
		return nil
	}
	add := func(column int, inserted bool, values ...tokens) {
		for _, value := range values {
			if a.column, a.inserted, a.value = column, inserted, value; column >= 0 {
				all = append(all, a)
			}
		}
	}
	if ts.outermost("INTO") >= 0 {
		for column := range a.table.Columns {
			add(column, true, insertedValues(ts, a.table, column)...)
		}
	}
	for i, t := range ts {
		if !t.is("SET") {
			continue
		}
		terms, _ := ts.list(i + 1)
		for _, term := range terms {
			if !term.at(0).is("(") {
				add(a.table.column(term.at(0).spelling()), false, term[min(2, len(term)):])
				continue
			}
			names, end := term.list(1)
			for place, name := range names {
				add(a.table.column(name.at(0).spelling()), false, term[min(end+2, len(term)):].rowValuesAt(place)...)
			}
		}
	}
	return all
}

// rowValuesAt lists what (a, b) or (SELECT a, b) can have in one place.
func (ts tokens) rowValuesAt(place int) []tokens {
	if ts.at(0).is("(") && len(ts.inside(0)) == len(ts)-2 {
		if values := ts.inside(0).valuesAt(place); values != nil {
			return values
		}
		if row, _ := ts.list(1); place < len(row) {
			return row[place : place+1]
		}
	}
	return []tokens{ts}
}

// target is the table that an INSERT or UPDATE writes, or nil.
func (s *Schema) target(ts tokens) *Table {
	i := ts.outermost("INTO", "UPDATE")
	if i < 0 {
		return nil
	}
	if ts.at(i + 1).is("OR") {
		i += 2
	}
	if ts.at(i + 2).is(".") {
		i += 2
	}
	return s.Table(ts.at(i + 1).spelling())
}

// feeds says that an assignment can be what new.column holds in a trigger.
func (a assignment) feeds(g *trigger, column int) bool {
	return a.table == g.table && a.column == column && a.by != g && a.inserted == g.event.is("INSERT")
}

// keeps says that in a trigger on UPDATE, new.column is the stored value, since nothing has given it another.
func keeps(g *trigger, column int, all []assignment) bool {
	return g.event.is("UPDATE") && !slices.ContainsFunc(all, func(a assignment) bool {
		return a.feeds(g, column) && (a.by == nil || a.by.table != g.table || !a.value.takesNew(g.table, column))
	})
}
