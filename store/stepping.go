package store

import (
	"fmt"
	"slices"
	"strings"
)

// stepping is what it takes to run a statement among other transactions.
// Its SQL takes the statement's variables, then a list of keys for each locking SELECT, and then one spare.
type stepping struct {
	// target is the table that it writes, or nil.
	target *Table
	// arbiters are the target's unique keys whose duplicates it has a way out of. Upserts says that the way is DO UPDATE.
	arbiters []*uniqueIndex
	upserts  bool
	selects  []*lockingSelect
	// picked is the statement with each locking SELECT restricted to its list.
	picked string
	// matches is SQL for the locators of the rows that an UPDATE or a DELETE matches. Matched is picked, restricted to a list of those.
	matches, matched string
	// mentions are the tables and views that it reads without locking them, itself or through views.
	mentions []*Table
	// rowids are the names by which it may ask for a rowid.
	rowids      []string
	asksChanges bool
	// unsteady says that a locking SELECT may find other rows than its probe did, even if nobody interferes.
	unsteady bool
}

// planSteps prepares a statement of a concurrent schema for Step.
func (s *Schema) planSteps(st *Statement) (err *Error) {
	if s.concurrent == nil {
		return nil
	}
	ts := lex(st.sql)
	if ts.at(len(ts) - 1).is(";") {
		ts = ts[:len(ts)-1]
	}
	p := &stepping{unsteady: traitsOf(ts).random, asksChanges: ts.has("changes") || s.definitions.has("changes")}
	st.stepping = p
	_, clauses := cutLockClauses(st.text)
	if p.selects, err = s.lockingSelects(ts, clauses); err != nil {
		return err
	}
	d, spare := newDraft(ts, st.Params), len(st.Params)+len(p.selects)+1
	var locked []int
	for i, q := range p.selects {
		q.rewrite(ts, d, len(st.Params)+i+1, spare)
		if err := s.checkStandsAlone(q); err != nil {
			err.Offset = ts[q.whole.from].offset
			return err
		}
		for _, source := range q.sources {
			locked = append(locked, source.place)
			// The probe asks for the primary key too, which may rule out an index that gives the rows in another order.
			p.unsteady = p.unsteady || q.bounds != "" && source.table.Serial < 0 && len(source.table.Key) > 0
		}
	}
	p.picked = d.sql(span{0, len(ts)})
	if st.Verb != Select {
		locked = append(locked, p.planWrite(s, st.Verb, ts, d, spare))
	}
	p.addMentions(s, ts, locked)
	return nil
}

// rewrite makes the SELECT's probes, and restricts it in the draft to the rows that a variable lists.
func (q *lockingSelect) rewrite(ts tokens, d draft, list, spare int) {
	var locators []string
	for _, source := range q.sources {
		// Named so, it is the real table even where a WITH stands in for that.
		d[source.place] = " main." + quote(source.table.Name)
		locators = append(locators, source.table.locator(source.alias))
	}
	locator := strings.Join(locators, ", ")
	probe := func() string {
		results, rest := span{q.whole.from, q.from.from - 1}, span{q.from.from - 1, q.order.to}
		return d.inScope(ts, q.whole.from, fmt.Sprintf("%s, %s %s LIMIT ?%d", d.sql(results), locator, d.sql(rest), spare))
	}
	q.candidates = probe()
	if !q.limit.empty() {
		q.bounds = d.inScope(ts, q.whole.from, q.selectBounds(ts, d))
	}
	d.restrict(q.where, among(list, locator))
	q.recheck = probe()
	if !q.joins {
		// Rows stay in the order in which they were picked, even if they have changed since.
		clear(d[q.where.to:q.order.to])
		d[q.where.to-1] += "ORDER BY " + among(list, locator) + " "
	}
}

func (q *lockingSelect) selectBounds(ts tokens, d draft) string {
	split := ts.next(q.limit.from, q.limit.to, "OFFSET", ",")
	limit, offset := d.sql(span{q.limit.from, split}), "0"
	if split < q.limit.to {
		offset = d.sql(span{split + 1, q.limit.to})
	}
	if split < q.limit.to && ts[split].is(",") {
		limit, offset = offset, limit
	}
	return fmt.Sprintf("SELECT CAST((%s) AS INTEGER), CAST((%s) AS INTEGER)", limit, offset)
}

func (s *Schema) checkStandsAlone(q *lockingSelect) *Error {
	prepared, _, err := s.origin.prepare(q.candidates, transactionRights, false)
	if err == nil {
		prepared.close()
		return nil
	}
	if column, ok := strings.CutPrefix(err.Message, "no such column: "); ok {
		err.Message = fmt.Sprintf("a subquery that locks rows cannot use %s from the query around it; "+
			"lock the rows in a statement of their own before this one, or write a join", column)
	}
	return err
}

// planWrite notes what a statement writes, and gives the place of that table's name.
func (p *stepping) planWrite(s *Schema, verb Verb, ts tokens, d draft, spare int) int {
	whole := span{ts.outermost(verbs...), len(ts)}
	start := whole.from + 1
	if ts.at(start).is("OR") {
		start += 2
	}
	if verb != Update {
		start++
	}
	named := span{start, ts.next(start, whole.to, "SET", "WHERE", "RETURNING")}
	item := ts.fromItemAt(named)
	t := s.Table(item.name)
	if t == nil || t.View {
		return item.place
	}
	p.target, p.arbiters = t, ts.arbiters(t)
	if verb == Insert {
		p.upserts = ts.next(whole.from, whole.to, "UPDATE") < whole.to
		return item.place
	}
	sources := "main." + quote(t.Name) + " AS " + quote(item.alias)
	if from := ts.after(span{start, whole.to}, "FROM", "WHERE", "RETURNING"); !from.empty() {
		sources += ", " + d.sql(from)
	}
	where := ts.after(whole, "WHERE", "RETURNING")
	query := "SELECT " + t.locator(item.alias) + " FROM " + sources
	if !where.empty() {
		query += " WHERE " + d.sql(where)
	}
	p.matches = d.inScope(ts, whole.from, query)
	d.restrict(where, among(spare, t.locator(item.alias)))
	p.matched = d.sql(span{0, len(ts)})
	return item.place
}

// addMentions goes by names alone, since one too many only costs a copy.
func (p *stepping) addMentions(s *Schema, ts tokens, except []int) {
	for i, word := range ts {
		name := word.spelling()
		if slices.Contains(rowidNames, name) && !slices.Contains(p.rowids, name) {
			p.rowids = append(p.rowids, name)
		}
		t := s.Table(name)
		if t == nil || ts.at(i+1).is(".") || slices.Contains(except, i) || slices.Contains(p.mentions, t) || ts.definesWith(name) {
			continue
		}
		p.mentions = append(p.mentions, t)
		p.addMentions(s, s.queries[t], nil)
	}
}
