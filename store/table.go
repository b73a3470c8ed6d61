package store

import (
	"fmt"
	"slices"
	"strings"
)

// Table is a table or view of a service. Its rows hold the rowid (NULL where there is none) and then every column.
type Table struct {
	Schema  *Schema
	Index   int
	Name    string
	Columns []string
	View    bool
	// Key is the columns of the primary key. Without one, the rowid tells rows apart.
	Key []int
	// Entangled are the columns whose values can decide, through a unique index or a generated column, what another write does.
	Entangled Columns
	// Serial is the column that is the rowid, or -1.
	Serial int

	// rowid is a name for the rowid that no column has taken, or NULL.
	rowid     string
	generated Columns
	// uniques has the columns of each unique index.
	uniques []Columns
	// types holds each column's type and collation, and indexes the columns of each index, as SQL.
	types, indexes []string
	remove, put    *Tx
}

var rowidNames = []string{"rowid", "_rowid_", "oid"}

// Column is one column of a table.
type Column struct {
	Table *Table
	Index int
}

// Column finds one by name.
func (t *Table) Column(name string) Column { return Column{t, t.column(name)} }

// Columns is a set of one table's columns.
type Columns [4]uint64

// AllColumns is every column, and the row itself.
var AllColumns = Columns{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}

// Add puts column i in the set.
func (c *Columns) Add(i int) { c[i/64] |= 1 << (i % 64) }

// Has says whether column i is in the set.
func (c Columns) Has(i int) bool { return c[i/64]&(1<<(i%64)) != 0 }

// Any says whether the set has a member.
func (c Columns) Any() bool { return c != Columns{} }

// And is the intersection.
func (c Columns) And(o Columns) Columns {
	return Columns{c[0] & o[0], c[1] & o[1], c[2] & o[2], c[3] & o[3]}
}

// Or is the union.
func (c Columns) Or(o Columns) Columns {
	return Columns{c[0] | o[0], c[1] | o[1], c[2] | o[2], c[3] | o[3]}
}

// Without is the difference.
func (c Columns) Without(o Columns) Columns { return c.And(Columns{^o[0], ^o[1], ^o[2], ^o[3]}) }

func (t *Table) String() string { return t.Schema.Name + "." + t.Name }

func (t *Table) column(name string) int {
	return slices.IndexFunc(t.Columns, func(c string) bool { return strings.EqualFold(c, name) })
}

// Cells is a row of a table without its rowid.
func (r Row) Cells() Row {
	_, cells := r.Next()
	return cells
}

// WithCell is a row of a table with another value in one column.
func (r Row) WithCell(column int, v Value) Row { return r.With(column+1, v) }

// Cell is one column of a row of a table.
func (r Row) Cell(column int) Value { return r.At(column + 1) }

// Keyed says whether the primary key tells a row from the others. SQLite lets several rows have a NULL in theirs.
func (t *Table) Keyed(row Row) bool {
	return len(t.Key) > 0 && !slices.ContainsFunc(t.Key, func(i int) bool { return row.Cell(i).Kind() == Null })
}

// KeyOf is what tells the row from the table's others: its primary key, and where that will not do its rowid after it.
func (t *Table) KeyOf(row Row) Row {
	if len(t.Key) == 0 {
		return Row(row.At(0))
	}
	keyed := t.Keyed(row)
	if keyed && len(t.Key) == 1 {
		return Row(row.Cell(t.Key[0]))
	}
	var key []byte
	for _, i := range t.Key {
		key = Append(key, row.Cell(i))
	}
	if !keyed {
		key = Append(key, row.At(0))
	}
	return Row(key)
}

// sameKey says that two rows have the same KeyOf.
func (t *Table) sameKey(a, b Row) bool {
	for _, i := range t.Key {
		if a.Cell(i) != b.Cell(i) {
			return false
		}
	}
	return a.At(0) == b.At(0) || t.Keyed(a)
}

// DescribeKey names a row in a sentence: bank.accounts (id = 'a').
func (t *Table) DescribeKey(key Row) string {
	if len(t.Key) == 0 {
		return fmt.Sprintf("%s (row %s)", t, key.At(0))
	}
	return fmt.Sprintf("%s (%s)", t, Describe(t.names(t.Key), key.Values()[:len(t.Key)]))
}

func (t *Table) names(columns []int) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = t.Columns[c]
	}
	return names
}

// fields lists the rowid and the columns as SQL, each with a prefix such as "new.".
func (t *Table) fields(prefix string) string {
	list := []string{prefix + t.rowid}
	if t.rowid == "NULL" {
		list[0] = t.rowid
	}
	for _, c := range t.Columns {
		list = append(list, prefix+quote(c))
	}
	return strings.Join(list, ", ")
}

func (t *Table) selectAll() string {
	return fmt.Sprintf("SELECT %s FROM main.%s", t.fields(""), quote(t.Name))
}

// definition declares a copy of a column.
func (t *Table) definition(column int) string {
	return quote(t.Columns[column]) + " " + t.types[column]
}

// createCopy is SQL that makes a table with the same columns, and no constraints.
func (t *Table) createCopy(name string) string {
	columns := make([]string, len(t.Columns))
	for i := range columns {
		columns[i] = t.definition(i)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s);", quote(name), strings.Join(columns, ", "))
}

// indexCopy is SQL that gives such a copy the table's indexes.
func (t *Table) indexCopy(name string) (sql string) {
	for i, index := range t.indexes {
		sql += fmt.Sprintf("CREATE INDEX %s ON %s (%s);", quote(indexName(i, name)), quote(name), index)
	}
	return sql
}

func indexName(i int, table string) string { return fmt.Sprint(i, " ", table) }

// update is SQL that takes a whole row, and sets some of its columns in the table called into.
func (t *Table) update(into string, columns Columns) string {
	var terms []string
	for i, c := range t.Columns {
		if columns.Has(i) {
			terms = append(terms, fmt.Sprintf("%s = ?%d", quote(c), i+2))
		}
	}
	return fmt.Sprintf("UPDATE %s SET %s WHERE %s", quote(into), strings.Join(terms, ", "), t.identity(true))
}

// insert is SQL that takes a whole row and stores it in the table called into, all but the columns left out.
func (t *Table) insert(into string, leftOut Columns) string {
	var names, values []string
	if t.rowid != "NULL" {
		names, values = []string{t.rowid}, []string{"?1"}
	}
	for i, c := range t.Columns {
		if !leftOut.Has(i) {
			names, values = append(names, quote(c)), append(values, fmt.Sprint("?", i+2))
		}
	}
	if !leftOut.Any() {
		return fmt.Sprintf("INSERT OR REPLACE INTO %s (%s) VALUES (%s)", quote(into), strings.Join(names, ", "), strings.Join(values, ", "))
	}
	// The last condition makes the statement take every value, even one that it leaves out.
	return fmt.Sprintf("INSERT OR REPLACE INTO %s (%s) SELECT %s WHERE 1 OR ?%d",
		quote(into), strings.Join(names, ", "), strings.Join(values, ", "), len(t.Columns)+1)
}

// delete is SQL that takes a whole row and removes it from the table called from.
func (t *Table) delete(from string, byRowid bool) string {
	return fmt.Sprintf("DELETE FROM %s WHERE %s", quote(from), t.identity(byRowid))
}

// identity is a condition that takes a whole row and finds it: by rowid, if asked and able.
func (t *Table) identity(byRowid bool) string {
	terms := []string{t.rowid + " = ?1"}
	if len(t.Key) > 0 && (!byRowid || t.rowid == "NULL") {
		terms = nil
		for _, i := range t.Key {
			terms = append(terms, fmt.Sprintf("%s IS ?%d AND (?%[2]d NOT NULL OR %s IS ?1)", quote(t.Columns[i]), i+2, t.rowid))
		}
	}
	return fmt.Sprintf("%s AND (1 OR ?%d)", strings.Join(terms, " AND "), len(t.Columns)+1)
}

// Change is one row inserted (no Old), updated or deleted (no New).
type Change struct {
	Table    *Table
	Old, New Row
}

// Row is the row after the change, or the one that it deleted.
func (c Change) Row() Row {
	if c.New == "" {
		return c.Old
	}
	return c.New
}

// Key tells the changed row from the table's others.
func (c Change) Key() Row { return c.Table.KeyOf(c.Row()) }

// RowID tells a row from all others of its database.
type RowID struct {
	Table *Table
	Key   Row
}

// RowID is that of the changed row.
func (c Change) RowID() RowID { return RowID{c.Table, c.Key()} }

// Updates says that the row was there before, and still is.
func (c Change) Updates() bool { return c.Old != "" && c.New != "" }

// Columns is the cells whose values differ: all of them, if the row came or went.
func (c Change) Columns() Columns {
	if !c.Updates() {
		return AllColumns
	}
	var changed Columns
	for i, was, is := 0, c.Old.Cells(), c.New.Cells(); was != ""; i++ {
		var a, b Value
		a, was = was.Next()
		if b, is = is.Next(); a != b {
			changed.Add(i)
		}
	}
	return changed
}

// String tells the change: stock.items (sku = 'book'): available 10 to 9.
func (c Change) String() string {
	t := c.Table
	switch {
	case c.Old == "":
		return fmt.Sprintf("added (%s) to %s", Describe(t.Columns, c.New.Cells().Values()), t)
	case c.New == "":
		return fmt.Sprintf("deleted (%s) from %s", Describe(t.Columns, c.Old.Cells().Values()), t)
	}
	var cells []string
	changed := c.Columns()
	for i, name := range t.Columns {
		if changed.Has(i) {
			cells = append(cells, fmt.Sprintf("%s from %s to %s", name, c.Old.Cell(i).Literal(), c.New.Cell(i).Literal()))
		}
	}
	if cells == nil {
		return "left " + t.DescribeKey(c.Key()) + " as it was"
	}
	return fmt.Sprintf("changed %s in %s", strings.Join(cells, " and "), t.DescribeKey(c.Key()))
}
