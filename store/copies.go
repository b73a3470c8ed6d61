package store

import (
	"iter"
	"slices"
)

// tableCopy is how a mirror's copy of a table stands.
type tableCopy struct {
	// version is that of the Source which it holds, if it is filled.
	version Hash
	filled  bool
	// indexed says that it has its table's indexes, which it gets only once they are needed.
	indexed bool
	rows    int64
	// following is the database whose kept changes it takes as they come.
	following *DB
	// insert and delete take a whole row, as do updates, which has an entry for each set of columns that has changed.
	insert, delete string
	updates        map[Columns]string
}

// Source is where a table's rows are now: in a state of a database, or else in Rows, which are the same for the same Version.
type Source struct {
	DB      *DB
	State   *State
	Rows    iter.Seq[Row]
	Version Hash
	// Since gives the Rows that have come or changed since an earlier version, or nil if that is not known. It may be nil too.
	Since func(version Hash) iter.Seq[Row]
	// Often says that the query will soon be asked again, so that it pays to follow the database's changes.
	Often bool
}

func (s Source) version() Hash {
	if s.DB != nil {
		return s.State.Hash
	}
	return s.Version
}

func (m *Mirror) create(q *Query) *Error {
	for _, t := range q.Tables {
		if m.copies[t] != nil {
			continue
		}
		name := t.String()
		if err := m.conn.script(t.createCopy(name), trusted); err != nil {
			return err
		}
		m.copies[t] = &tableCopy{insert: t.insert(name, Columns{}), delete: t.delete(name, true), updates: map[Columns]string{}}
	}
	return nil
}

// index gives the copies of some tables their indexes.
func (m *Mirror) index(tables ...*Table) *Error {
	for _, t := range tables {
		if m.copies[t].indexed {
			continue
		}
		m.copies[t].indexed = true
		if err := m.conn.script(t.indexCopy(t.String()), trusted); err != nil {
			return err
		}
	}
	return nil
}

// load brings the copies of a query's tables up to date, and counts their rows.
func (m *Mirror) load(q *Query, now int64, source func(*Table) Source) (size int64, err *Error) {
	if err := m.create(q); err != nil {
		return 0, err
	}
	for _, t := range q.Tables {
		from := source(t)
		if !m.refresh(t, from) {
			err = m.copyWhole(t, from, now)
		}
		if err == nil && (from.Often || slices.Contains(q.byIndex, t)) {
			err = m.index(t)
		}
		if err != nil {
			return 0, err
		}
	}
	return m.size(q), nil
}

func (m *Mirror) size(q *Query) (rows int64) {
	for _, t := range q.Tables {
		rows += m.copies[t].rows
	}
	return rows
}

// catchUp is load, unless some table would have to be copied whole. It says whether the copies are up to date.
func (m *Mirror) catchUp(q *Query, source func(*Table) Source) bool {
	return !slices.ContainsFunc(q.Tables, func(t *Table) bool { return !m.refresh(t, source(t)) })
}

// refresh says whether a copy is up to date, once it has taken the changes that its source knows of.
func (m *Mirror) refresh(t *Table, from Source) bool {
	c := m.copies[t]
	switch {
	case from.DB != nil && c.following == from.DB && from.State.Hash == from.DB.root.Hash:
		return true
	case !c.filled || t.View && t.Schema.traits.clock:
		return false
	case c.version == from.version():
		return true
	case from.Since == nil:
		return false
	}
	changed := from.Since(c.version)
	if changed == nil {
		return false
	}
	last, err := m.conn.fill(t, t.String(), changed, m.rights)
	c.version, c.filled, c.rows = from.Version, err == nil, max(c.rows, last)
	return c.filled
}

func (m *Mirror) copyWhole(t *Table, from Source, now int64) (err *Error) {
	c := m.copies[t]
	c.version, c.filled, c.following = from.version(), false, nil
	if err := m.conn.exec("DELETE FROM "+quote(t.String()), ""); err != nil {
		return err
	}
	switch {
	case from.DB == nil:
		c.rows, err = m.conn.fill(t, t.String(), from.Rows, trusted)
	case t.View:
		c.rows, err = m.copyView(t, from, now)
	default:
		c.rows, err = m.copyTable(t, from)
	}
	c.filled, m.copied = err == nil, m.copied+c.rows
	return err
}

func (m *Mirror) copyTable(t *Table, from Source) (int64, *Error) {
	db, c := from.DB, m.copies[t]
	if err := db.seek(from.State); err != nil {
		return 0, err
	}
	query, err := db.conn.statement(t.selectAll(), trusted)
	if err != nil {
		return 0, err
	}
	insert, err := m.conn.statement(c.insert, trusted)
	if err != nil {
		return 0, err
	}
	if from.Often && !db.branching && from.State.Hash == db.root.Hash {
		c.following = db
		if !slices.Contains(m.followed, db) {
			m.followed, db.followers = append(m.followed, db), append(db.followers, m)
		}
	}
	return m.conn.pump(query, insert)
}

// copyView runs the view under the limits of users' SQL, which it is.
func (m *Mirror) copyView(t *Table, from Source, now int64) (int64, *Error) {
	rows, err := from.DB.rowsIn(from.State, t, now)
	if err != nil {
		return 0, err
	}
	return m.conn.fill(t, t.String(), slices.Values(rows), trusted)
}

func (m *Mirror) follow(db *DB, changes []Change) {
	for _, change := range changes {
		c := m.copies[change.Table]
		if c == nil || c.following != db {
			continue
		}
		c.filled = false
		if err := m.apply(c, change); err != nil {
			c.following, m.lost = nil, err // The next query copies the table again.
		}
	}
}

func (m *Mirror) apply(c *tableCopy, change Change) *Error {
	if change.Updates() && change.Old.At(0) == change.New.At(0) {
		return m.update(c, change)
	}
	if change.Old != "" {
		c.rows--
		if err := m.write(c.delete, change.Old); err != nil {
			return err
		}
	}
	if change.New == "" {
		return nil
	}
	c.rows++
	return m.write(c.insert, change.New)
}

// update sets only the cells that have changed, so that triggers on the others stay still.
func (m *Mirror) update(c *tableCopy, change Change) *Error {
	t, columns := change.Table, change.Columns()
	if !columns.Any() {
		return nil
	}
	if c.updates[columns] == "" {
		c.updates[columns] = t.update(t.String(), columns)
	}
	return m.write(c.updates[columns], change.New)
}

func (m *Mirror) write(sql string, row Row) *Error {
	err := m.conn.execAs(sql, row, m.rights)
	if err == nil && !m.conn.matched() {
		return &Error{Message: "internal error: a copy lacks a row that has changed"}
	}
	return err
}

// fill stores rows in the table called into, each in place of any with its rowid. It gives the last rowid.
func (c *conn) fill(t *Table, into string, rows iter.Seq[Row], r rights) (last int64, err *Error) {
	insert, err := c.statement(t.insert(into, Columns{}), trusted)
	if err != nil {
		return 0, err
	}
	for row := range rows {
		if err := c.run(insert, row, r); err != nil {
			return 0, err
		}
		if last++; row.At(0).Kind() == Integer {
			last = row.At(0).Int()
		}
	}
	return last, nil
}
