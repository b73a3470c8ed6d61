package store

import "slices"

// oneRow says that the table after token i stands alone there, and is looked up by all of a unique key.
// The tokens are all of a statement, or one of its SELECTs.
func (ts tokens) oneRow(i int, statement tokens, tables []*Table) bool {
	where := ts.outermostOf("WHERE")
	if where < i || ts[i+1:where].has("JOIN", "FROM") || ts[i].is("FROM") && ts[i:where].has(",") {
		return false
	}
	name, alias := ts.at(i+1).name(), ts.at(i+2).name()
	if ts.at(i + 2).is("AS") {
		alias = ts.at(i + 3).name()
	}
	found := slices.IndexFunc(tables, func(t *Table) bool { return SameName(t.Name, name) || SameName(t.String(), name) })
	if found < 0 || ts.at(i+2).is(".") {
		return false
	}
	look := lookUp{table: tables[found], names: []string{name, alias}, others: tables, derived: statement.derives()}
	var fixed Columns
	for _, term := range ts.term(where + 1).conjuncts() {
		if sides := term.split("=", "=="); len(sides) == 2 {
			fixed = fixed.Or(look.fixes(sides[0], sides[1])).Or(look.fixes(sides[1], sides[0]))
		}
	}
	return look.table.keyedBy(fixed)
}

// lookUp is a table in a statement, with the names that it goes by there.
type lookUp struct {
	table  *Table
	names  []string
	others []*Table
	// derived says that some name there may not be that of a table's own column.
	derived bool
}

// fixes gives the column that a side of an equation names, if the other side is one value for all of the table's rows.
func (l lookUp) fixes(side, value tokens) (fixed Columns) {
	if len(side) == 3 && side[1].is(".") && slices.Contains(l.names, side[0].name()) {
		side = side[2:]
	}
	column := l.table.column(side.at(0).name())
	if len(side) == 1 && column >= 0 && (value.isConstant() || l.isOuter(value, column)) {
		fixed.Add(column)
	}
	return fixed
}

func (ts tokens) isConstant() bool {
	return len(ts) == 1 && (ts[0].kind == parameter || ts[0].kind == literal || ts[0].kind == number)
}

// isOuter says that a value is a column of an outer row, and has the type of one of the table's. A number could equal both '1' and '01'.
func (l lookUp) isOuter(value tokens, column int) bool {
	if len(value) != 3 || !value[1].is(".") || slices.Contains(l.names, value[0].name()) {
		return false
	}
	name := value[2].name()
	differs := func(t *Table) bool { return t.column(name) >= 0 && t.types[t.column(name)] != l.table.types[column] }
	return !l.derived && typed(name, l.others) && !slices.ContainsFunc(l.others, differs)
}

// keyedBy says that no two rows have the same values in some columns, none of them NULL.
func (t *Table) keyedBy(columns Columns) bool {
	whole := func(key Columns) bool { return !key.Without(columns).Any() }
	// Otherwise some unique index is partial, or has an expression.
	plain := t.Entangled != AllColumns
	byKey := len(t.Key) > 0 && !slices.ContainsFunc(t.Key, func(column int) bool { return !columns.Has(column) })
	return byKey || plain && slices.ContainsFunc(t.uniques, whole)
}
