package moment

// Ever lists the rows that the table has had up to the cursor, the deleted ones too.
func (t *Table) Ever() []*Row { return t.rows }

// Written lists the rows that the current beat wrote, once for each write.
func (r *Run) Written() (rows []*Row) {
	for _, s := range r.journal[r.Beats[max(0, r.cursor-1)].swaps:r.Beat().swaps] {
		if c, ok := s.(*change[Row]); ok {
			rows = append(rows, c.place)
		}
	}
	return rows
}
