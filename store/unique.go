package store

import (
	"fmt"
	"slices"
	"strings"
)

// uniqueIndex is a primary key, a UNIQUE constraint or a unique index.
type uniqueIndex struct {
	table *Table
	// number counts from 1 within the table.
	number int
	name   string
	// columns has -1 for an expression. Labels name the parts for a reader.
	columns            []int
	labels, collations []string
	// compute is SQL that takes a whole row and gives its key. It is empty unless the index is partial or has an expression.
	compute string
	// find is SQL that takes a key and gives the row that has it.
	find string
}

func (s *Schema) describeUniques(t *Table) *Error {
	names, err := s.ask(`SELECT name FROM pragma_index_list(?) WHERE "unique" ORDER BY origin <> 'pk', seq DESC`, String(t.Name))
	if err != nil {
		return err
	}
	if t.Serial >= 0 {
		t.addUnique(&uniqueIndex{columns: []int{t.Serial}, collations: []string{"BINARY"}}, nil)
	}
	for _, name := range names {
		x := &uniqueIndex{name: name[0].String()}
		parts, err := s.ask(`SELECT max(cid, -1), coll FROM pragma_index_xinfo(?) WHERE "key" ORDER BY seqno`, name[0])
		if err != nil {
			return err
		}
		for _, part := range parts {
			x.columns = append(x.columns, int(part[0].Int()))
			x.collations = append(x.collations, part[1].String())
		}
		definition, err := s.definitionOf("index", x.name)
		if err != nil {
			return err
		}
		t.addUnique(x, definition)
	}
	return nil
}

// addUnique completes an index from its CREATE INDEX, which a constraint lacks.
func (t *Table) addUnique(x *uniqueIndex, definition tokens) {
	c := t.constraints()
	c.uniques = append(c.uniques, x)
	x.table, x.number = t, len(c.uniques)
	var parts, matches []string
	for i, column := range x.columns {
		var label, part string
		if column >= 0 {
			label, part = t.Columns[column], quote(t.Columns[column])
		} else {
			label = definition.indexedExpression(i)
			part = label
		}
		x.labels, parts = append(x.labels, label), append(parts, part)
		matches = append(matches, fmt.Sprintf("(%s) COLLATE %s = ?%d", part, quote(x.collations[i]), i+1))
	}
	condition := "1"
	where := definition.outermost("WHERE")
	if where >= 0 {
		condition = definition[where+1:].sql()
	}
	x.find = fmt.Sprintf("%s WHERE %s AND (%s)", t.selectAll(), strings.Join(matches, " AND "), condition)
	if where < 0 && !slices.Contains(x.columns, -1) {
		for _, column := range x.columns {
			c.keys.Add(column)
		}
		return
	}
	// The copy of the table lends its columns' types and collations.
	x.compute = fmt.Sprintf("SELECT %s FROM temp.%s AS %s WHERE %s", strings.Join(parts, ", "), quote(t.scratchName()), quote(t.Name), condition)
}

func (ts tokens) indexedExpression(i int) string {
	part := ts.inside(ts.outermost("(")).split(",")[i]
	if part[len(part)-1].is("ASC", "DESC") {
		part = part[:len(part)-1]
	}
	return strings.TrimSpace(part.sql())
}

// scratchName is that of a TEMP table which holds one row while its keys are computed.
func (t *Table) scratchName() string { return fmt.Sprint(ownPrefix, "row_", t.Index) }

// keyOf is a row's value of a unique key, spelt the same for all values that are equal. It is empty if the row can clash with none.
func (db *DB) keyOf(x *uniqueIndex, row Row) (Row, *Error) {
	if row == "" {
		return "", nil
	}
	if x.compute == "" {
		return canonicalKey(cellsOf(row, x.columns), x.collations), nil
	}
	scratch := x.table.scratchName()
	if err := db.conn.exec("DELETE FROM "+quote(scratch), ""); err != nil {
		return "", err
	}
	if err := db.conn.exec(x.table.insert(scratch, Columns{}), row); err != nil {
		return "", err
	}
	if err := db.conn.execAs(x.compute, "", queryRights); err != nil {
		return "", err
	}
	return canonicalKey(db.conn.rows().Values(), x.collations), nil
}

func cellsOf(row Row, columns []int) []Value {
	cells := make([]Value, len(columns))
	for i, column := range columns {
		cells[i] = row.Cell(column)
	}
	return cells
}

// canonicalKey is empty if one of the values is NULL.
func canonicalKey(values []Value, collations []string) Row {
	var key []byte
	for i, v := range values {
		if v.Kind() == Null {
			return ""
		}
		key = Append(key, v.canonical(collations[i]))
	}
	return Row(key)
}

func (v Value) canonical(collation string) Value {
	switch {
	case v.Kind() == Real && v.Float() >= -1<<63 && v.Float() < 1<<63 && float64(int64(v.Float())) == v.Float():
		return Int(int64(v.Float()))
	case v.Kind() == Text && strings.EqualFold(collation, "RTRIM"):
		return String(strings.TrimRight(v.String(), " "))
	case v.Kind() == Text && strings.EqualFold(collation, "NOCASE"):
		return String(lowerASCII(v.String()))
	}
	return v
}

func lowerASCII(s string) string {
	text := []byte(s)
	for i, c := range text {
		if c >= 'A' && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return string(text)
}

// violation is SQLite's own wording.
func (x *uniqueIndex) violation() string {
	const failed = "UNIQUE constraint failed: "
	if slices.Contains(x.columns, -1) {
		return failed + "index '" + x.name + "'"
	}
	return failed + x.table.Name + "." + strings.Join(x.labels, ", "+x.table.Name+".")
}

// yields says that a statement has a way out of a duplicate key.
func (ts tokens) yields() bool {
	for i, t := range ts {
		if ts.spells(i, "ON", "CONFLICT") || ts.spells(i, "OR", "IGNORE") || t.is("REPLACE") && !ts.at(i+1).is("(") {
			return true
		}
	}
	return false
}

// arbiters are the unique keys whose duplicates a statement has a way out of.
func (ts tokens) arbiters(t *Table) (arbiters []*uniqueIndex) {
	if !ts.yields() {
		return nil
	}
	all := t.constraints().uniques
	for i := range ts {
		switch {
		case ts.spells(i, "ON", "CONFLICT", "("):
			for _, x := range all {
				if x.isNamedBy(ts.inside(i + 2).split(",")) {
					arbiters = append(arbiters, x)
				}
			}
		case ts.spells(i, "ON", "CONFLICT"), ts.spells(i, "OR", "IGNORE"), ts.spells(i, "OR", "REPLACE"):
			return all
		}
	}
	if arbiters == nil {
		return all
	}
	return arbiters
}

func (x *uniqueIndex) isNamedBy(target []tokens) bool {
	lacks := func(part tokens) bool {
		if len(part) > 1 && !part[1].is("COLLATE", "ASC", "DESC") {
			return !slices.Contains(x.columns, -1)
		}
		return IndexOfName(x.labels, part.at(0).spelling()) < 0
	}
	return len(target) == len(x.columns) && !slices.ContainsFunc(target, lacks)
}
