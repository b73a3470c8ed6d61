package store

import (
	"maps"
	"slices"
)

// counters has the last id that was taken for each of some tables.
type counters map[*Table]int64

// startCounter gives a table its row in sqlite_sequence, which SQLite would add only with the first insert.
const startCounter = "INSERT INTO sqlite_sequence SELECT ?1, 0 WHERE ?1 NOT IN (SELECT name FROM sqlite_sequence)"

// raised is the higher of the two for each table. It changes neither.
func (c counters) raised(o counters) counters {
	if len(o) == 0 {
		return c
	}
	higher := maps.Clone(o)
	for t, n := range c {
		higher[t] = max(higher[t], n)
	}
	return higher
}

func (c counters) hash() (sum Hash) {
	for t, n := range c {
		sum = sum.Plus(Hash{}.Mix(uint64(t.Index)).Mix(uint64(n)))
	}
	return sum
}

func (db *DB) counters() (counters, *Error) {
	if !db.Schema.hasSequences {
		return nil, nil
	}
	if err := db.conn.exec("SELECT name, CAST(seq AS INTEGER) FROM sqlite_sequence WHERE seq IS NOT NULL", ""); err != nil {
		return nil, err
	}
	found := counters{}
	for pair := range slices.Chunk(db.conn.rows().Values(), 2) {
		if t := db.Schema.Table(pair[0].String()); t != nil {
			found[t] = pair[1].Int()
		}
	}
	return found, nil
}

// setCounters sets those of the tables that have one, and gives all as they then are.
func (db *DB) setCounters(wanted counters) (counters, *Error) {
	have, err := db.counters()
	if err != nil {
		return nil, err
	}
	for t, n := range have {
		if wanted[t] == n {
			continue
		}
		have[t] = wanted[t]
		if err := db.conn.exec("UPDATE sqlite_sequence SET seq = ? WHERE name = ?", RowOf(Int(wanted[t]), String(t.Name))); err != nil {
			return nil, err
		}
	}
	return have, nil
}

// takenRowids is the highest rowid that others have given out in each table, which this transaction may not see.
func (a Around) takenRowids() counters {
	taken := counters{}
	note := func(changes []Change) {
		for _, c := range changes {
			if rowid := c.Row().At(0); rowid.Kind() == Integer {
				taken[c.Table] = max(taken[c.Table], rowid.Int())
			}
		}
	}
	note(a.Unseen)
	for _, o := range a.Others {
		if o == nil {
			continue
		}
		note(o.changes())
		taken = taken.raised(o.drawn)
		if o.wait != nil {
			taken = taken.raised(o.wait.drawn)
		}
	}
	return taken
}

// renumbering gives new rows other hidden rowids than SQLite did, past those that are taken.
type renumbering map[tableRow]Value

func rowidOf(t *Table, row Row) tableRow { return tableRow{t, Row(row.At(0))} }

func newRenumbering(attempts []attempt, taken counters) renumbering {
	var moved renumbering
	last := counters{}
	for _, a := range attempts {
		t, rowid := a.Table, a.New.At(0)
		if !a.landed || a.Old != "" || t.Serial >= 0 || rowid.Kind() != Integer || taken[t] == 0 {
			continue
		}
		last[t] = max(last[t]+1, taken[t]+1, rowid.Int())
		if last[t] == rowid.Int() {
			continue
		}
		if moved == nil {
			moved = renumbering{}
		}
		moved[rowidOf(t, a.New)] = Int(last[t])
	}
	return moved
}

func (r renumbering) of(t *Table, row Row) Row {
	if rowid, ok := r[rowidOf(t, row)]; ok {
		return row.With(0, rowid)
	}
	return row
}

// follower renumbers one change after another. Until a new row has come, its rowid may be that of an old one.
func (r renumbering) follower() func(*Change) {
	come := renumbering{}
	return func(c *Change) {
		id := rowidOf(c.Table, c.New)
		if rowid, ok := r[id]; ok && c.Old == "" {
			come[id] = rowid
		}
		c.Old, c.New = come.of(c.Table, c.Old), come.of(c.Table, c.New)
	}
}
