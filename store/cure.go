package store

// A query that does much more than pass over its rows is likely to scan a table for each row of another. Indexes cure that.
const quickWork, quickWorkPerRow = 1_000_000, 100

// cure is what a mirror has done about a slow query.
type cure struct {
	indexes []index
	// orderly says that indexes which keep the order of its rows have been tried, and final that any others have been too.
	orderly, final bool
	// size is the rows for which the indexes were chosen.
	size int64
}

// work is how long the query may run before the next cure is tried. One whose answer can rest on the order of rows keeps that while it can.
func (c cure) work(q *Query, size int64) int64 {
	if c.final || c.orderly && !q.Orderless() {
		return MaxWork + size*WorkPerRow
	}
	return quickWork + size*quickWorkPerRow
}

// ask runs a query on copies that hold size rows, and adds indexes while it is slow.
func (m *Mirror) ask(q *Query, now int64, limit int, size int64) ([][]Value, *Error) {
	c := m.cures[q.sql]
	if size > 2*c.size {
		c = cure{}
	}
	for {
		if err := m.useIndexes(c.indexes); err != nil {
			return nil, err
		}
		work := c.work(q, size)
		m.conn.limitWork(work)
		m.conn.setClock(now, 0)
		rows, slow := m.conn.query(q.text(), "", queryRights, limit)
		if slow == nil || !slow.Limit || c.final {
			return rows, slow
		}
		// With an added index, the plan may want the others too.
		if err := m.index(q.Tables...); err != nil {
			return nil, err
		}
		indexes, err := m.conn.chooseIndexes([]workload{{sql: q.text(), anyOrder: c.orderly, dice: q.random}})
		if err != nil {
			return nil, err
		}
		next := cure{indexes: indexes, orderly: true, final: c.orderly, size: size}
		if sameIndexes(next.indexes, c.indexes) && next.work(q, size) == work && next.final {
			return nil, slow
		}
		c, m.cures[q.sql] = next, next
	}
}

// useIndexes keeps one query's indexes from changing the order of another's rows.
func (m *Mirror) useIndexes(indexes []index) *Error {
	if sameIndexes(indexes, m.indexes) {
		return nil
	}
	m.indexes = indexes
	return m.conn.setIndexes(indexes)
}
