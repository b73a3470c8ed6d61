package store

import (
	"fmt"
	"slices"
	"strings"
)

// lockingSelect is a SELECT with a locking clause. A step picks and locks its rows first, and then runs the statement on those.
type lockingSelect struct {
	// whole begins at the word SELECT.
	whole, from, where, order, limit span
	sources                          []lockedSource
	// joins says that its FROM has more than one item.
	joins bool
	// candidates is SQL for its rows without their LIMIT, and recheck for those of a list that still qualify. Both end in the locators.
	candidates, recheck string
	// bounds is SQL for its LIMIT and OFFSET, or empty.
	bounds string
	// exists says that only its first row is asked for.
	exists bool
}

// fromItem is a table, a subquery or a function in a FROM.
type fromItem struct {
	// place is that of its name, or of its parenthesis.
	place       int
	name, alias string
	// nullable says that an outer join may leave it out.
	nullable bool
}

// lockedSource is a table that a SELECT locks.
type lockedSource struct {
	fromItem
	lockClause
	table *Table
}

// lockingSelects finds the SELECT of each clause. An inner one comes before the one around it.
func (s *Schema) lockingSelects(ts tokens, clauses []lockClause) (selects []*lockingSelect, err *Error) {
	for _, clause := range clauses {
		q, why := ts.selectOf(clause)
		if why == "" {
			known := slices.IndexFunc(selects, func(o *lockingSelect) bool { return o.whole == q.whole })
			if known < 0 {
				known, selects = len(selects), append(selects, q)
			}
			why = selects[known].addSources(s, ts, clause)
		}
		if why != "" {
			return nil, &Error{Message: why, Offset: clause.first.offset}
		}
	}
	return slices.DeleteFunc(selects, func(q *lockingSelect) bool { return len(q.sources) == 0 }), nil
}

// selectOf gives the SELECT that a clause belongs to, or says why it can lock nothing.
func (ts tokens) selectOf(clause lockClause) (q *lockingSelect, why string) {
	level := ts.levelOf(clause.first)
	start := ts.next(level.from, level.to, "SELECT")
	if start == level.to {
		return nil, "only a SELECT takes a locking clause; an UPDATE or a DELETE locks its rows anyway, so delete the clause"
	}
	whole := span{start, level.to}
	for i := level.to - 1; i > start; i-- {
		if ts[i].depth == ts[start].depth && (ts[i].is("RETURNING") || ts.spells(i, "ON", "CONFLICT")) {
			whole.to = i
		}
	}
	if what := ts.mergesRows(level, whole); what != "" {
		return nil, "rows cannot be locked through " + what + ", as in PostgreSQL; lock them in a subquery: " +
			"SELECT ... FROM (SELECT * FROM t WHERE ... FOR UPDATE) AS locked"
	}
	q = &lockingSelect{whole: whole, exists: ts.at(level.from - 2).is("EXISTS")}
	q.from = ts.after(whole, "FROM", "WHERE", "ORDER", "LIMIT")
	q.where = ts.after(whole, "WHERE", "ORDER", "LIMIT")
	q.order = ts.after(whole, "ORDER", "LIMIT")
	q.limit = ts.after(whole, "LIMIT")
	return q, ""
}

// levelOf is all within the parentheses around a token that has been cut out.
func (ts tokens) levelOf(cut token) span {
	place, _ := slices.BinarySearchFunc(ts, cut.offset, func(t token, offset int) int { return t.offset - offset })
	level := span{place, place}
	for ts.at(level.from-1).depth >= cut.depth {
		level.from--
	}
	for ts.at(level.to).depth >= cut.depth {
		level.to++
	}
	return level
}

// mergesRows names what makes one row of a SELECT stand for several, or is empty.
func (ts tokens) mergesRows(level, whole span) string {
	if i := ts.next(level.from, level.to, "UNION", "INTERSECT", "EXCEPT", "GROUP", "HAVING"); i < level.to {
		return strings.Replace(strings.ToUpper(ts[i].text), "GROUP", "GROUP BY", 1)
	}
	if ts.at(whole.from + 1).is("DISTINCT") {
		return "DISTINCT"
	}
	for i := whole.from; i < whole.to; i++ {
		switch {
		case ts[i].is("(") && ts.at(i+1).is("SELECT", "WITH"):
			i += len(ts.inside(i))
		case ts[i].is("OVER") && ts[i-1].is(")"):
			return "a window function"
		case ts.gathers(i):
			return ts[i].name() + "()"
		}
	}
	return ""
}

var afterFromItem = []string{"ON", "USING", "NATURAL", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "JOIN", "INDEXED", "NOT"}

func (ts tokens) fromItems(from span) (items []fromItem) {
	nullable := false
	for i := from.from; i < from.to; {
		end := ts.next(i, from.to, ",", "JOIN")
		item := ts.fromItemAt(span{i, end})
		item.nullable = nullable
		items = append(items, item)
		nullable = ts.next(i, end, "LEFT", "FULL") < end
		if ts.next(i, end, "RIGHT", "FULL") < end {
			for j := range items {
				items[j].nullable = true
			}
		}
		i = end + 1
	}
	return items
}

func (ts tokens) fromItemAt(s span) fromItem {
	i := s.from
	if ts.at(i + 1).is(".") {
		i += 2
	}
	item := fromItem{place: i, name: ts.at(i).spelling(), alias: ts.at(i).spelling()}
	if item.name != "" {
		i++
	}
	if ts.at(i).is("(") {
		i += len(ts.inside(i)) + 2
	}
	if ts.at(i).is("AS") {
		i++
	}
	if i < s.to && !ts[i].is(afterFromItem...) {
		item.alias = ts[i].spelling()
	}
	return item
}

// addSources notes the tables that a clause locks, or says why it cannot.
func (q *lockingSelect) addSources(s *Schema, ts tokens, clause lockClause) (why string) {
	items := ts.fromItems(q.from)
	q.joins = len(items) > 1
	for _, name := range clause.of {
		if !slices.ContainsFunc(items, func(item fromItem) bool { return item.alias == name }) {
			return fmt.Sprintf("OF %s names nothing in this SELECT's FROM; a table that has an alias goes by that", name)
		}
	}
	for _, item := range items {
		t := s.Table(item.name)
		switch {
		case clause.of != nil && !slices.Contains(clause.of, item.alias):
		case item.name == "":
			return "rows cannot be locked through a subquery in FROM; move the clause into the subquery, or name the tables to lock with OF"
		case t == nil || ts.definesWith(item.name):
			if clause.of != nil {
				return fmt.Sprintf("%s is no table, so it has no rows to lock; put the clause on the SELECT that reads the table", item.alias)
			}
		case t.View:
			return fmt.Sprintf("rows cannot be locked through the view %s; select from its table, or name the tables to lock with OF", t.Name)
		case item.nullable:
			return fmt.Sprintf("%s may be missing from this outer join, so it cannot be locked, as in PostgreSQL; name the other table with OF", item.alias)
		default:
			q.sources = append(q.sources, lockedSource{item, clause, t})
		}
	}
	return ""
}

// definesWith says that a WITH gives this name to a query.
func (ts tokens) definesWith(name string) bool {
	for i, t := range ts {
		if t.name() != name || !ts.at(i-1).is("WITH", "RECURSIVE", ",") {
			continue
		}
		as := i + 1
		if ts.at(as).is("(") {
			as += len(ts.inside(as)) + 2
		}
		if ts.at(as).is("AS") && ts.at(as+1).is("(", "MATERIALIZED", "NOT") {
			return true
		}
	}
	return false
}
