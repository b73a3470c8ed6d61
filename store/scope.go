package store

import (
	"slices"
	"strconv"
	"strings"
)

// Scope is the rows and columns of one table on which a statement's outcome can depend. It may be too wide, and is never too narrow.
type Scope struct {
	// Scans says that it looks at the rows that are there, which a plain INSERT does not.
	Scans bool
	// Adds is the columns that it only adds to, and Depends the others that it reads or sets.
	Depends, Adds Columns
	// Pins are values that all of its rows have, before it sets them.
	Pins []Pin
}

// Pin ties a column to one of the statement's Params or, with Param -1, to a constant.
type Pin struct {
	Column, Param int
	Constant      Value
}

// scopeOf works a scope out from an access and the statement's text.
func (s *Schema) scopeOf(st *Statement, ts tokens, t *Table, a *Access) Scope {
	givesWay := a.Inserts && (ts.has("IGNORE", "CONFLICT") || s.definitions.has("IGNORE"))
	scope := Scope{Scans: a.Reads || a.Deletes || a.Set.Any() || givesWay, Depends: a.Read.Or(a.Returned).Or(a.Set)}
	if givesWay {
		scope.Depends = scope.Depends.Or(t.Entangled)
	}
	// Which columns a generated one follows from is not known.
	computed := scope.Depends.And(t.generated).Any()
	if computed {
		scope.Depends = AllColumns
	}
	if s.namesIndirectly(t) {
		return scope
	}
	for column, name := range t.Columns {
		if !computed && a.Set.Has(column) && !a.Returned.Has(column) && s.target(ts) == t && ts.onlyAdds([]string{name}) {
			scope.Adds.Add(column)
		}
	}
	scope.Depends = scope.Depends.Without(scope.Adds)
	scope.Pins = slices.DeleteFunc(st.pins(ts, t, scope.Scans), func(p Pin) bool { return t.generated.Has(p.Column) })
	return scope
}

// namesIndirectly says that a view or the body of a trigger names a table, so that a statement's own text does not tell all.
func (s *Schema) namesIndirectly(t *Table) bool {
	for _, query := range s.queries {
		if len(query.mentions(t)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(s.triggers, func(g *trigger) bool {
		mentions := len(g.text.mentions(t))
		return mentions > 1 || mentions == 1 && g.table != t
	})
}

// Names says that the statement's own text names a table, or that a view or a trigger does.
func (st *Statement) Names(t *Table) bool {
	return len(lex(st.sql).mentions(t)) > 0 || t.Schema.namesIndirectly(t)
}

// mentions lists the places where a table is named, other than in front of a column.
func (ts tokens) mentions(t *Table) (places []int) {
	name := strings.ToLower(t.Name)
	for i := range ts {
		if ts.tableAt(i) == name && !ts.at(i+1).is(".") {
			places = append(places, i)
		}
	}
	return places
}

// tableAt is the name that token i spells. A text is one only where it may stand for a table.
func (ts tokens) tableAt(i int) string {
	if ts[i].kind != literal {
		return ts[i].name()
	}
	if ts.at(i-1).is("FROM", "JOIN", "INTO", "UPDATE", "IN", ".", "ABORT", "FAIL", "IGNORE", "REPLACE", "ROLLBACK") || ts.at(i-1).is(",", "(") && ts.inFrom(i) {
		return ts[i].spelling()
	}
	return ""
}

// inFrom says that the last clause to begin before token i, and not in parentheses that have closed, is a FROM.
func (ts tokens) inFrom(i int) bool {
	depth := ts[i].depth
	for _, t := range slices.Backward(ts[:i]) {
		depth = min(depth, t.depth)
		if t.depth == depth && t.is("FROM", "SELECT", "VALUES", "WHERE", "SET", "GROUP", "ORDER", "RETURNING") {
			return t.is("FROM")
		}
	}
	return false
}

// pins are those that hold wherever the statement names the table.
func (st *Statement) pins(ts tokens, t *Table, scans bool) (common []Pin) {
	for n, i := range ts.mentions(t) {
		var pins []Pin
		switch before := ts.at(i - 1); {
		case before.is("INTO"):
			pins = st.insertedPins(ts, t, scans)
		case before.is("FROM", "JOIN", "UPDATE", ","):
			pins = st.wherePins(ts, i, t)
		}
		if n > 0 {
			pins = slices.DeleteFunc(pins, func(p Pin) bool { return !slices.Contains(common, p) })
		}
		common = pins
	}
	return common
}

// insertedPins are those of an INSERT. One that scans meets any row with which it clashes, and so needs a column of every unique key.
func (st *Statement) insertedPins(ts tokens, t *Table, scans bool) (pins []Pin) {
	for column := range t.Columns {
		values := insertedValues(ts, t, column)
		if len(values) != 1 || scans && !t.InEveryKey(column, st.Access[t.Index].Numbered) {
			continue
		}
		if pin, ok := st.pin(column, values[0]); ok {
			pins = append(pins, pin)
		}
	}
	return pins
}

// InEveryKey says that two rows which differ in a column cannot clash. Numbered says that SQLite chooses their rowids.
func (t *Table) InEveryKey(column int, numbered bool) bool {
	bySerial := t.Serial >= 0 && t.Serial != column && !numbered
	lacks := func(key Columns) bool { return !key.Has(column) }
	return t.Entangled != AllColumns && !bySerial && !slices.ContainsFunc(t.uniques, lacks)
}

// wherePins are the terms `column = value` of the WHERE that goes with the table named at i.
func (st *Statement) wherePins(ts tokens, i int, t *Table) (pins []Pin) {
	alias := ts.at(i + 1)
	if alias.is("AS") {
		alias = ts.at(i + 2)
	}
	// Where the table is named again, its name may mean the other.
	once := len(ts.mentions(t)) == 1
	for _, term := range ts.conditionsAfter(i) {
		if owner := term.at(0).name(); term.at(1).is(".") && (once && owner == ts[i].name() || owner == alias.name()) {
			term = term[2:]
		}
		column := t.column(term.at(0).name())
		if column < 0 || !term.at(1).is("=", "==", "IS") {
			continue
		}
		if pin, ok := st.pin(column, term[2:]); ok {
			pins = append(pins, pin)
		}
	}
	return pins
}

// conditionsAfter splits the first WHERE after i at its ANDs. It gives none unless each of them must hold.
func (ts tokens) conditionsAfter(i int) []tokens {
	depth := ts[i].depth
	for ; ts.at(i).depth > depth || !ts.at(i).is("WHERE"); i++ {
		if t := ts.at(i); t.depth < depth || t.depth == depth && t.is("UNION", "INTERSECT", "EXCEPT", "SELECT", "CONFLICT") {
			return nil
		}
	}
	return ts.term(i + 1).conjuncts()
}

func (st *Statement) pin(column int, value tokens) (pin Pin, ok bool) {
	if len(value) != 1 {
		return Pin{}, false
	}
	switch t := value[0]; t.kind {
	case parameter:
		param := slices.Index(st.Params, t.text[1:])
		return Pin{Column: column, Param: param}, param >= 0
	case literal:
		return Pin{column, -1, String(t.spelling())}, true
	case number:
		n, err := strconv.ParseInt(t.text, 10, 64)
		return Pin{column, -1, Int(n)}, err == nil
	}
	return Pin{}, false
}

// Like says that some affinity or collation may take two values for equal.
func (v Value) Like(o Value) bool {
	if v == o || v.Kind() == Integer && o.Kind() == Integer {
		return v == o
	}
	return v.Loose() == o.Loose()
}

// Loose is the same for any two values that some affinity or collation takes for equal.
func (v Value) Loose() Value {
	switch v.Kind() {
	case Integer:
		return Float(float64(v.Int()))
	case Text:
		text := strings.ToLower(strings.TrimSpace(v.String()))
		if !strings.ContainsAny(text[:min(1, len(text))], "0123456789+-.") {
			return String(text)
		}
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return Float(f)
		}
		return String(text)
	}
	return v
}
