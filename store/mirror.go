package store

import (
	"slices"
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
	// followed are the databases that tell it of their changes. It takes those with rights, and lost is why it has failed to take one.
	followed []*DB
	rights   rights
	lost     *Error
	// copied counts the rows of the tables that it has copied whole.
	copied int64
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
func (m *Mirror) Close() {
	for _, db := range m.followed {
		db.followers = slices.DeleteFunc(db.followers, func(o *Mirror) bool { return o == m })
	}
	m.conn.close()
}

// Compile checks a query. The error is an *Error.
func (m *Mirror) Compile(sql string) (*Query, error) {
	if err := refuseWrites(sql); err != nil {
		return nil, err
	}
	q := rewrite(sql, m.schemas)
	if err := m.create(q); err != nil {
		return nil, err
	}
	var err *Error
	q.Columns, err = m.conn.oneQuery(q.sql)
	if err != nil {
		// The rewrite keeps every line where it was, but not every byte.
		lines := strings.SplitAfter(sql, "\n")
		err.Offset = len(strings.Join(lines[:min(len(lines), strings.Count(q.sql[:err.Offset], "\n"))], ""))
		return nil, suggest(err, m.schemas...).pointAt(m.schemas)
	}
	if err := m.findIndexes(q); err != nil {
		return nil, err
	}
	return q, nil
}

// findIndexes notes which indexes a query would use, as the others are not worth copying.
func (m *Mirror) findIndexes(q *Query) *Error {
	if err := m.useIndexes(nil); err != nil {
		return err
	}
	if err := m.index(q.Tables...); err != nil {
		return err
	}
	plan := strings.Join(m.conn.steps(q.text()), "\n")
	for _, t := range q.Tables {
		for i := range t.indexes {
			if strings.Contains(plan, "INDEX "+indexName(i, t.String())) {
				q.byIndex = append(q.byIndex, t)
			}
		}
	}
	return nil
}

// Run returns the first rows of a query, up to limit. The error is an *Error.
func (m *Mirror) Run(q *Query, now int64, limit int, source func(*Table) Source) ([][]Value, error) {
	size, err := m.load(q, now, source)
	if err != nil {
		return nil, err
	}
	m.conn.budget.grant(FreeWork + size*WorkPerRow)
	rows, err := m.ask(q, now, limit, size)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// work is about how many steps the mirror's slow queries and its copying have taken.
func (m *Mirror) work() int64 {
	const stepsPerRow = 50
	return m.conn.slowWork + m.copied*stepsPerRow
}
