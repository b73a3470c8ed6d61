package store

import (
	"slices"
	"strconv"
	"strings"
)

// Constants lists the numbers and texts that a transaction spells out, and the schema's views and triggers.
func (s *Schema) Constants(tx *Tx) (values []Value) {
	for _, st := range tx.Statements {
		values = append(values, Constants(st.sql)...)
	}
	for _, t := range s.Tables {
		values = append(values, Constants(s.queries[t].sql())...)
	}
	for _, g := range s.triggers {
		values = append(values, Constants(g.text.sql())...)
	}
	return values
}

// Constants lists the numbers and texts of some SQL, in order.
func Constants(sql string) (values []Value) {
	for t := range scan(sql) {
		if n, err := strconv.ParseFloat(t.text, 64); t.kind == number && err == nil {
			values = append(values, Float(n))
		} else if t.kind == literal {
			values = append(values, String(t.text[1:max(1, len(t.text)-1)]))
		}
	}
	return values
}

// Periodic says that what a transaction makes of the time may come round again.
func (tx *Tx) Periodic() bool {
	return tx.clock || slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return strings.Contains(st.sql, "%") })
}

// Sample gives up to n rows of each table that a transaction reads.
func (db *DB) Sample(s *State, tx *Tx, n int) (rows []Row) {
	if err := db.seek(s); err != nil {
		return nil
	}
	for _, t := range db.Schema.Tables {
		if t.View || !slices.ContainsFunc(tx.Statements, func(st *Statement) bool { return st.Access[t.Index].Reads }) {
			continue
		}
		db.conn.budget.grant(FreeWork)
		values, _ := db.conn.query(t.selectAll(), "", queryRights, n)
		for _, row := range values {
			rows = append(rows, RowOf(row...))
		}
	}
	return rows
}
