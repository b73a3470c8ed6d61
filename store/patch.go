package store

import (
	"maps"
	"slices"
)

// Apply commits an open transaction on top of a state. It gives a Result for each Then, each of which goes on from the last.
// The caller keeps each Next in turn. The error is an *Error.
func (db *DB) Apply(committed *State, o *Open) ([]*Result, error) {
	if o == nil {
		return nil, nil
	}
	results := make([]*Result, len(o.legs))
	for i := range o.legs {
		l := &o.legs[i]
		res := l.result()
		res.Next = committed
		if len(res.Changes) > 0 || len(l.drawn) > 0 {
			stored, err := db.Run(committed, db.Schema.concurrent.patch, Args{Values: encodePatch(l.drawn, res.Changes)})
			if err != nil {
				return nil, err
			}
			if stored.Refused() {
				return nil, misfit()
			}
			res.Next, res.Altered = stored.Next, stored.Altered
		}
		results[i], committed = res, res.Next
	}
	return results, nil
}

func misfit() *Error {
	return &Error{Message: "internal error: a transaction's writes do not fit the state that it commits on"}
}

// encodePatch spells the counters as a blob, and then the changes as the log does.
func encodePatch(drawn counters, changes []Change) Row {
	var pairs []byte
	for _, t := range slices.SortedFunc(maps.Keys(drawn), func(a, b *Table) int { return a.Index - b.Index }) {
		pairs = AppendInt(AppendInt(pairs, int64(t.Index)), drawn[t])
	}
	patch := Append(nil, blobOf(Row(pairs)))
	for _, c := range changes {
		patch = AppendInt(patch, int64(c.Table.Index))
		patch = Append(Append(patch, blobOf(c.Old)), blobOf(c.New))
	}
	return Row(patch)
}

// store runs the transaction that patches.
func (db *DB) store(patch Row, res *Result) *Error {
	pairs, log := patch.Next()
	res.Changes = db.Schema.decodeChanges(log)
	wanted, err := db.counters()
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(Row(pairs[headLen:]).Values(), 2) {
		t := db.Schema.Tables[pair[0].Int()]
		wanted[t] = max(wanted[t], pair[1].Int())
	}
	made, err := db.rewrite(res.Changes)
	if err != nil {
		return err
	}
	// The state's hash comes from the changes, so they must be just what has happened.
	if gone, come := netOf(append(Reversed(made...), res.Changes...)); len(gone)+len(come) > 0 {
		return misfit()
	}
	_, err = db.setCounters(wanted)
	return err
}

// tableRow is one version of a row.
type tableRow struct {
	table *Table
	row   Row
}

// netOf is the rows that some changes take away and those that they leave, whatever came and went in between.
func netOf(changes []Change) (gone, come []tableRow) {
	balance := make(map[tableRow]int, 2*len(changes))
	for _, c := range changes {
		balance[tableRow{c.Table, c.Old}]--
		balance[tableRow{c.Table, c.New}]++
	}
	for _, c := range changes {
		if was := (tableRow{c.Table, c.Old}); c.Old != "" && balance[was] < 0 {
			gone, balance[was] = append(gone, was), 0
		}
		if is := (tableRow{c.Table, c.New}); c.New != "" && balance[is] > 0 {
			come, balance[is] = append(come, is), 0
		}
	}
	return gone, come
}

// rewrite sets rows as the changes leave them, past triggers and foreign keys, and says what that took.
// All are removed before any is put, since two rows may have traded their unique keys.
func (db *DB) rewrite(changes []Change) (made []Change, err *Error) {
	gone, come := netOf(changes)
	if slices.ContainsFunc(gone, tableRow.isTied) || slices.ContainsFunc(come, tableRow.isTied) {
		db.conn.enforce(false)
		defer db.conn.enforce(true)
	}
	for i, r := range slices.Concat(gone, come) {
		sql := r.table.constraints().put
		if i < len(gone) {
			sql = r.table.constraints().remove
		}
		if err := db.conn.exec(sql, r.row); err != nil {
			return nil, err
		}
		made = append(made, db.Schema.decodeChanges(db.conn.log().clone())...)
	}
	return made, nil
}

// isTied says that to write the row may set off a trigger or a foreign key.
func (r tableRow) isTied() bool {
	c := r.table.constraints()
	return c.triggered || len(c.parents)+len(c.children) > 0
}
