package store

import (
	"fmt"
	"iter"
	"strings"
)

// Mirror answers queries over any number of databases, from copies of just the tables that they name.
type Mirror struct {
	conn    *conn
	schemas []*Schema
	copies  map[*Table]*tableCopy
	// cures has an entry for each slow query, by its SQL. indexes are those of the last query.
	cures   map[string]cure
	indexes []index
}

type tableCopy struct {
	// version is that of the Source which it holds, if it is filled.
	version Hash
	filled  bool
	rows    int64
	// following is the database whose kept changes it takes as they come.
	following *DB
}

// Source is where a table's rows are now: in a state of a database, or else in Rows, which are the same for the same Version.
type Source struct {
	DB      *DB
	State   *State
	Rows    iter.Seq[[]Value]
	Version Hash
	// Often says that the query will soon be asked again, so that it pays to follow the database's changes.
	Often bool
}

// NewMirror makes a mirror for one goroutine.
func NewMirror(schemas []*Schema) (*Mirror, error) {
	c, err := openMemory()
	if err != nil {
		return nil, err
	}
	// One transaction that never ends spares each copied row a commit.
	if err := c.script("PRAGMA journal_mode=OFF; BEGIN", trusted); err != nil {
		c.close()
		return nil, err
	}
	return &Mirror{conn: c, schemas: schemas, copies: map[*Table]*tableCopy{}, cures: map[string]cure{}}, nil
}

// Charge makes the queries draw on a budget, in place of one of their own.
func (m *Mirror) Charge(b *Budget) { m.conn.budget = b }

// Close frees the mirror.
func (m *Mirror) Close() { m.conn.close() }

// Compile checks a query. The error is an *Error.
func (m *Mirror) Compile(sql string) (*Query, error) {
	q := rewrite(sql, m.schemas)
	if err := m.create(q); err != nil {
		return nil, err
	}
	count := 0
	err := m.conn.each(q.sql, queryRights, false, func(s stmt, _ string, _ int) *Error {
		if count++; count > 1 || len(s.parameters()) > 0 {
			return &Error{Message: "this must be one query, with no variables"}
		}
		q.Columns = s.columns()
		return nil
	})
	if err == nil && count == 0 {
		err = &Error{Message: "the query is empty"}
	}
	if err != nil {
		// The rewrite keeps every line where it was, but not every byte.
		lines := strings.SplitAfter(sql, "\n")
		err.Offset = len(strings.Join(lines[:min(len(lines), strings.Count(q.sql[:err.Offset], "\n"))], ""))
		return nil, suggest(err, m.schemas...)
	}
	return q, nil
}

func (m *Mirror) create(q *Query) *Error {
	for _, t := range q.Tables {
		if m.copies[t] != nil {
			continue
		}
		columns := make([]string, len(t.Columns))
		for i, name := range t.Columns {
			columns[i] = quote(name) + " " + t.types[i]
		}
		sql := fmt.Sprintf("CREATE TABLE %s (%s);", quote(t.String()), strings.Join(columns, ", "))
		for i, index := range t.indexes {
			sql += fmt.Sprintf("CREATE INDEX %s ON %s (%s);", quote(fmt.Sprint(i, " ", t)), quote(t.String()), index)
		}
		if err := m.conn.script(sql, trusted); err != nil {
			return err
		}
		m.copies[t] = &tableCopy{}
	}
	return nil
}

// Run returns the first rows of a query, up to limit. The error is an *Error.
func (m *Mirror) Run(q *Query, now int64, limit int, source func(*Table) Source) ([][]Value, error) {
	if err := m.create(q); err != nil {
		return nil, err
	}
	var size int64
	for _, t := range q.Tables {
		if err := m.sync(t, source(t), now); err != nil {
			return nil, err
		}
		size += m.copies[t].rows
	}
	m.conn.budget.grant(FreeWork + size*WorkPerRow)
	rows, err := m.ask(q, now, limit, size)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (m *Mirror) sync(t *Table, from Source, now int64) (err *Error) {
	c := m.copies[t]
	if from.DB != nil {
		from.Version = from.State.Hash
		if c.following == from.DB && from.State == from.DB.root {
			return nil
		}
	}
	if c.filled && c.version == from.Version && !t.Schema.traits.clock {
		return nil
	}
	*c = tableCopy{version: from.Version}
	if err := m.conn.exec("DELETE FROM "+quote(t.String()), ""); err != nil {
		return err
	}
	switch {
	case from.DB == nil:
		c.rows, err = m.conn.fill(t, t.String(), from.Rows)
	case t.View:
		c.rows, err = m.copyView(t, from, now)
	default:
		c.rows, err = m.copyTable(t, from)
	}
	c.filled = err == nil
	return err
}

func (m *Mirror) copyTable(t *Table, from Source) (int64, *Error) {
	db := from.DB
	if err := db.seek(from.State); err != nil {
		return 0, err
	}
	query, err := db.conn.statement(t.selectAll(), trusted)
	if err != nil {
		return 0, err
	}
	insert, err := m.conn.statement(t.insert(t.String(), Columns{}), trusted)
	if err != nil {
		return 0, err
	}
	if from.Often && !db.branching && from.State == db.root {
		m.copies[t].following, db.follower = db, m.follow
	}
	return m.conn.pump(query, insert)
}

// copyView runs the view under the limits of users' SQL, which it is.
func (m *Mirror) copyView(t *Table, from Source, now int64) (int64, *Error) {
	rows, err := from.DB.rowsIn(from.State, t, now)
	for i := 0; err == nil && i < len(rows); i++ {
		err = m.conn.exec(t.insert(t.String(), Columns{}), rows[i])
	}
	return int64(len(rows)), err
}

func (m *Mirror) follow(changes []Change) {
	for _, change := range changes {
		t := change.Table
		c := m.copies[t]
		if c == nil || c.following == nil {
			continue
		}
		var err *Error
		if change.Old != "" {
			err = m.conn.exec(t.delete(t.String(), true), change.Old)
			c.rows--
		}
		if change.New != "" && err == nil {
			err = m.conn.exec(t.insert(t.String(), Columns{}), change.New)
			c.rows++
		}
		if c.filled = false; err != nil {
			c.following = nil // The next query copies the table again.
		}
	}
}

// fill inserts rows, which have no rowid, into the table called into.
func (c *conn) fill(t *Table, into string, rows iter.Seq[[]Value]) (count int64, err *Error) {
	insert, err := c.statement(fmt.Sprintf("INSERT INTO %s VALUES (%s)", quote(into), placeholders(len(t.Columns))), trusted)
	if err != nil {
		return 0, err
	}
	for row := range rows {
		if err := c.run(insert, RowOf(row...), trusted); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}
