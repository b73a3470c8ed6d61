package store

import "slices"

// A text that SQL cuts out or puts together may spell a name, and then stays as it is when the names are swapped.
// So such a text must never be compared with one.

// makeNoText are the functions that give a number, a date or one of their arguments.
var makeNoText = slices.Concat(blindToText, []string{
	"min", "max", "length", "instr", "changes", "last_insert_rowid", "CAST", "date", "time", "datetime", "julianday", "unixepoch",
})

func (ts tokens) makesText(i int) bool {
	return ts[i].is("||", "->", "->>") || ts.calls(i) && !ts[i].is(makeNoText...)
}

// madeIn says that a part of some SQL may work on a text that SQL has made. A nil part may be any.
func (n *Names) madeIn(part, whole tokens, tables []*Table) bool {
	if part == nil {
		part = whole
	}
	givesRows := slices.ContainsFunc(whole, token.givesRows)
	for i, t := range part {
		name := t.name()
		stored := slices.ContainsFunc(tables, func(t *Table) bool { return t.column(name) >= 0 })
		ofFunction := givesRows && name != "" && (!stored || t.is("key", "value", "atom")) && !t.is(keywords...) && !part.calls(i)
		ofAnother := part.isStar(i) || name != "" && (part.at(i-1).is("IN") || whole.renames(name))
		if n.madeAt(part, i, tables) || ofFunction || ofAnother && n.madeAnywhere(whole, tables) {
			return true
		}
	}
	return false
}

// madeAt says that token i makes a text, or is a variable or a column that may hold such a one.
func (n *Names) madeAt(ts tokens, i int, tables []*Table) bool {
	if t := ts[i]; t.kind == parameter {
		return IndexOfName(n.made.variables, t.text[1:]) >= 0
	}
	return ts.makesText(i) || slices.ContainsFunc(tables, func(t *Table) bool {
		column := t.column(ts[i].name())
		return column >= 0 && (t.generated.Has(column) || slices.Contains(n.made.columns, Column{t, column}))
	})
}

// madeAnywhere says that some SQL makes a text, or takes a variable or a column that may hold such a one.
func (n *Names) madeAnywhere(ts tokens, tables []*Table) bool {
	inTable := slices.ContainsFunc(n.made.columns, func(c Column) bool { return len(ts.mentions(c.Table)) > 0 })
	for i, t := range ts {
		allColumns := ts.isStar(i) || t.is("NATURAL") || t.is("IN") && !ts.at(i+1).is("(")
		if n.madeAt(ts, i, tables) || allColumns && inTable {
			return true
		}
	}
	return false
}

// meetsMade says that token i may compare a name with a text that SQL has made.
func (n *Names) meetsMade(ts tokens, i int, tables []*Table) bool {
	meet := func(a, b tokens) bool { return n.mayBeIn(a, ts, tables) && n.madeIn(b, ts, tables) }
	switch t := ts[i]; {
	case t.is("=", "==", "!=", "<>", "IS", "IN"):
		operands := ts.around(i)
		place := slices.Index(operands, t)
		left, right := operands[:place], operands[place:]
		return meet(left, right) || meet(right, left)
	case t.is("NATURAL"):
		return slices.ContainsFunc(tables, n.inTable) && n.madeAnywhere(ts, tables)
	case t.is("USING", "UNION", "EXCEPT", "INTERSECT", "DISTINCT", "GROUP", "PARTITION", "nullif"), t.is("CASE") && !ts.at(i+1).is("WHEN"):
		return meet(ts, ts)
	}
	return false
}

// keyMeetsMade says that a key of the schema may compare a name with a text that SQL has made.
func (n *Names) keyMeetsMade(s *Schema) bool {
	return slices.ContainsFunc(n.made.columns, func(c Column) bool {
		if c.Table.Schema != s || !c.Constrained() {
			return false
		}
		return slices.Contains(n.Columns, c) || slices.ContainsFunc(s.Links(), func(link Link) bool { return n.across(link, c) })
	})
}

// across says that a foreign key sets a column against one that may hold a name.
func (n *Names) across(link Link, c Column) bool {
	named := func(o Column) bool { return n.inColumn(o.name(), []*Table{o.Table}) }
	for i, from := range link.From {
		if to := link.To[i]; from == c && named(to) || to == c && named(from) {
			return true
		}
	}
	return false
}
