package store

import (
	"slices"
	"strings"
)

// Monitor tells whether a query returns any row, again and again as the data moves on. Where it can, it looks only at what has changed.
// It is for databases that do not branch.
type Monitor struct {
	plain  *Mirror
	query  *Query
	method method
	// own has copies of the query's tables, with the triggers of parts. It is opened on demand.
	own   *Mirror
	parts []*part
	// asks counts the answers that it has had to work out, and lapses those for which slices were of no use.
	asks, lapses int
	// version is that of the data for which found is the answer.
	version Hash
	found   bool
	// work counts the steps taken on own.
	work int64
}

// method is how a monitor works. When one fails, for whatever reason, the next takes over.
type method uint8

const (
	bySummaries method = iota
	bySlices
	byAskingAgain
)

// part is a program, and the units for which its query has returned a row.
type part struct {
	*program
	broken map[Value]bool
}

// Monitor makes a monitor, which falls back on this mirror. Close it when done.
func (m *Mirror) Monitor(q *Query) *Monitor {
	w := &Monitor{plain: m, query: q}
	if q.clock || q.random || slices.ContainsFunc(q.Tables, func(t *Table) bool { return t.View }) || q.trims() {
		w.method = byAskingAgain
	}
	return w
}

// trims says that the collation RTRIM may take values for equal that have different keys.
func (q *Query) trims() bool {
	text := q.sql
	for _, t := range q.Tables {
		text += strings.Join(t.types, " ")
	}
	return strings.Contains(strings.ToLower(text), "rtrim")
}

// Close frees the monitor's copies.
func (w *Monitor) Close() {
	if w.own != nil {
		w.own.Close()
	}
	w.own, w.parts = nil, nil
}

// Any says whether the query returns a row, and how many steps it took to tell. The error is an *Error.
func (w *Monitor) Any(now int64, source func(*Table) Source) (found bool, steps int64, err error) {
	version := w.query.Version(now, source)
	if w.asks > 0 && version == w.version {
		return w.found, 0, nil
	}
	w.asks++
	before := w.plain.work()
	w.work = 0
	w.found, err = w.answer(now, source)
	w.version = version
	return w.found, w.work + w.plain.work() - before, err
}

func (w *Monitor) answer(now int64, source func(*Table) Source) (bool, error) {
	const patience = 64
	if w.lapses > patience+w.asks/2 {
		w.Close()
		w.method = byAskingAgain
	}
	state := unknown
	for w.method != byAskingAgain {
		var ok bool
		if state, ok = w.look(now, source); ok {
			break
		}
		w.Close()
		w.method++
	}
	if state == holds || state == broken {
		return state == broken, nil
	}
	w.lapses++
	rows, err := w.plain.Run(w.query, now, 1, source)
	if err == nil && len(rows) == 0 && state == behind {
		w.acquit()
	}
	return len(rows) > 0, err
}

// standing is what the slices say of a query.
type standing uint8

const (
	unknown standing = iota
	// behind has more suspects than it pays to look at one by one.
	behind
	holds
	broken
)

// look brings the copies up to date and tries the suspects. It fails on SQL that does, or that is slow.
func (w *Monitor) look(now int64, source func(*Table) Source) (state standing, ok bool) {
	if w.own != nil && w.own.lost != nil {
		return unknown, false
	}
	if w.own != nil && !w.own.catchUp(w.query, source) {
		w.Close()
	}
	if w.own == nil && !w.open(now, source) {
		return unknown, false
	}
	state, err := w.try()
	c := w.own.conn
	w.work, c.slowWork, *c.budget = w.work+c.slowWork, 0, Budget{}
	return state, err == nil && w.own.lost == nil
}

func (w *Monitor) open(now int64, source func(*Table) Source) (ok bool) {
	query, with := parseSelect(w.query)
	if query == nil {
		return false
	}
	var setup []string
	for _, z := range slicings(query) {
		for _, s := range z.selects {
			if w.method == bySummaries {
				s.summarize()
			}
		}
		p := newProgram(z, with, lex(w.query.sql))
		if p == nil {
			return false
		}
		w.parts, setup = append(w.parts, &part{p, map[Value]bool{}}), slices.Concat(setup, p.setup, p.everyUnit)
	}
	own, err := NewMirror(w.plain.schemas)
	if err != nil {
		return false
	}
	// The triggers hold users' SQL.
	w.own, own.rights = own, transactionRights
	size, failure := own.load(w.query, now, source)
	own.conn.limitWork(MaxWork + size*WorkPerRow)
	return failure == nil && own.conn.script("PRAGMA recursive_triggers=ON", trusted) == nil && own.conn.setUp(setup) == nil
}

// setUp runs statements of this package's own that may hold users' expressions.
func (c *conn) setUp(statements []string) *Error {
	for _, sql := range statements {
		*c.budget = Budget{}
		if err := c.script(sql, schemaRights); err != nil {
			return err
		}
	}
	return nil
}

func (w *Monitor) try() (standing, *Error) {
	// One unit costs about as much as a pass over this many rows.
	const rowsPerUnit, fewestUnits = 200, 16
	c, size := w.own.conn, w.own.size(w.query)
	c.limitWork(quickWork + size*quickWorkPerRow)
	state := holds
	for _, p := range w.parts {
		for _, sql := range p.nulls {
			if rows, err := c.query(sql, "", queryRights, 1); err != nil || len(rows) > 0 {
				return unknown, err
			}
		}
		done, err := p.try(c, fewestUnits+size/rowsPerUnit)
		switch {
		case err != nil:
			return unknown, err
		case !done:
			state = behind
		case len(p.broken) > 0 && state == holds:
			state = broken
		}
	}
	return state, nil
}

// try asks the query of up to limit suspects, and says whether those were all.
func (p *part) try(c *conn, limit int64) (done bool, err *Error) {
	units, err := c.query("SELECT unit FROM "+p.suspects+" LIMIT ?", RowOf(Int(limit+1)), trusted, int(limit+1))
	if err != nil {
		return false, err
	}
	for _, row := range units {
		if err := p.tryUnit(c, row[0]); err != nil {
			return false, err
		}
	}
	return len(units) <= int(limit), nil
}

func (p *part) tryUnit(c *conn, unit Value) *Error {
	for _, step := range p.load {
		var args Row
		if step.takesUnit {
			args = Row(unit)
		}
		if err := c.execAs(step.sql, args, transactionRights); err != nil {
			return err
		}
	}
	if err := c.execAs(p.query, "", queryRights); err != nil {
		return err
	}
	if c.rows() != "" {
		p.broken[unit] = true
	} else {
		delete(p.broken, unit)
	}
	return c.exec("DELETE FROM "+p.suspects+" WHERE unit = ?", Row(unit))
}

// acquit clears every unit, once the whole query has returned no row.
func (w *Monitor) acquit() {
	for _, p := range w.parts {
		clear(p.broken)
		if err := w.own.conn.exec("DELETE FROM "+p.suspects, ""); err != nil {
			w.own.lost = err
		}
	}
}
