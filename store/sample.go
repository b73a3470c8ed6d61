package store

import (
	"slices"
	"strconv"
)

// Constants lists the numbers and texts that a transaction spells out.
func (tx *Tx) Constants() (values []Value) {
	for _, st := range tx.Statements {
		for t := range scan(st.sql) {
			if n, err := strconv.ParseFloat(t.text, 64); t.kind == number && err == nil {
				values = append(values, Float(n))
			} else if t.kind == literal {
				values = append(values, String(t.text[1:max(1, len(t.text)-1)]))
			}
		}
	}
	return values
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
