package store

import (
	"slices"
	"strings"
)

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

// rawSQL is SQL that takes a whole row of a table.
type rawSQL struct {
	// add fails where put replaces.
	remove, add, put string
	// update sets the loose columns, which no unique key and no foreign key has. It is empty without any.
	update string
	loose  Columns
}

func (t *Table) rawSQL() rawSQL {
	raw := rawSQL{remove: t.delete(t.Name, false), put: t.insert(t.Name, t.generated)}
	raw.add = strings.Replace(raw.put, "OR REPLACE", "OR ABORT", 1)
	for i := range t.Columns {
		refers := func(k *foreignKey) bool { return slices.Contains(k.from, i) }
		if !t.Entangled.Has(i) && !slices.ContainsFunc(t.constraints().parents, refers) {
			raw.loose.Add(i)
		}
	}
	if raw.loose.Any() {
		raw.update = t.update(t.Name, raw.loose)
	}
	return raw
}

// rawWriter writes rows past triggers and foreign keys. To switch those off makes SQLite compile every statement anew,
// so it does that only for a write that would set one off.
type rawWriter struct {
	db  *DB
	off bool
	// made is what it has changed.
	made []Change
}

// rewrite sets rows as the changes leave them, and says what that took.
// All are removed before any is put, since two rows may have traded their unique keys.
func (db *DB) rewrite(changes []Change) (made []Change, err *Error) {
	w := rawWriter{db: db}
	defer w.close()
	gone, come := netOf(changes)
	// old has the rows that have yet to go.
	old := make(map[resource]Row, len(gone))
	for _, r := range gone {
		old[rowResource(r.table, r.row)] = r.row
	}
	var added []tableRow
	for _, r := range come {
		id := rowResource(r.table, r.row)
		if !r.isLooseUpdateOf(old[id]) {
			added = append(added, r)
			continue
		}
		delete(old, id)
		if err := w.write(r, r.table.constraints().update, r.table.constraints().triggered[Update]); err != nil {
			return nil, err
		}
	}
	for _, r := range gone {
		if _, left := old[rowResource(r.table, r.row)]; left {
			if err := w.remove(r); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range added {
		if err := w.put(r); err != nil {
			return nil, err
		}
	}
	return w.made, nil
}

func (r tableRow) isLooseUpdateOf(old Row) bool {
	changed := Change{r.table, old, r.row}.Columns()
	return old != "" && old.At(0) == r.row.At(0) && !changed.Without(r.table.constraints().loose).Any()
}

func (w *rawWriter) remove(r tableRow) *Error {
	c := r.table.constraints()
	return w.write(r, c.remove, c.triggered[Delete] || len(c.children) > 0 || c.defers())
}

func (w *rawWriter) put(r tableRow) *Error {
	c := r.table.constraints()
	if !w.off && !c.triggered[Insert] && !c.defers() {
		// This fails if the row's parent has yet to come, or another row is in its way.
		if err := w.write(r, c.add, false); err == nil || !err.constraint {
			return err
		}
	}
	return w.write(r, c.put, true)
}

// defers says that SQLite's count of broken deferred keys would go wrong, since it sees only some of the writes.
func (c *constraints) defers() bool {
	deferred := func(k *foreignKey) bool { return k.deferred }
	return slices.ContainsFunc(c.parents, deferred) || slices.ContainsFunc(c.children, deferred)
}

func (w *rawWriter) write(r tableRow, sql string, setsOff bool) *Error {
	if setsOff && !w.off {
		w.off = true
		w.db.conn.enforce(false)
	}
	if err := w.db.conn.exec(sql, r.row); err != nil {
		return err
	}
	w.made = w.db.Schema.appendChanges(w.made, w.db.conn.log().clone())
	return nil
}

func (w *rawWriter) close() {
	if w.off {
		w.db.conn.enforce(true)
	}
}
