package store

import "slices"

// trigger is one of the user's triggers.
type trigger struct {
	name  string
	table *Table
	// event is the INSERT, UPDATE or DELETE that sets it off.
	event token
	// text is its whole definition, and statements those of its body.
	text       tokens
	statements []tokens
}

func newTrigger(name string, table *Table, text tokens) *trigger {
	g := &trigger{name: name, table: table, event: text.at(text.outermost("INSERT", "UPDATE", "DELETE")), text: text}
	start := 0
	for i, t := range text {
		switch {
		case start == 0 && t.is("BEGIN") && text.at(i+1).is("WITH", "SELECT", "VALUES", "INSERT", "REPLACE", "UPDATE", "DELETE"):
			start = i + 1
		case t.is(";"):
			g.statements, start = append(g.statements, text[start:i]), i+1
		}
	}
	return g
}

// triggersIn lists the triggers that an authorizer's log shows at work.
func (s *Schema) triggersIn(log []entry) []*trigger {
	return slices.DeleteFunc(slices.Clone(s.triggers), func(g *trigger) bool {
		// One that only joins tables by their common columns leaves nothing in the log.
		silent := g.text.has("USING", "NATURAL")
		return !slices.ContainsFunc(log, func(e entry) bool {
			return e.inside == g.name || silent && e.table == g.table && g.event.is(e.action)
		})
	})
}

// field is the name after row and a dot at i, as in new.seats, or empty.
func (ts tokens) field(i int, row string) string {
	if ts.at(i).name() != row || !ts.at(i+1).is(".") || ts.at(i-1).is(".") {
		return ""
	}
	return ts.at(i + 2).spelling()
}

// takesNew says that the tokens have new.column.
func (ts tokens) takesNew(t *Table, column int) bool {
	for i := range ts {
		if name := ts.field(i, "new"); name != "" && t.column(name) == column {
			return true
		}
	}
	return false
}
