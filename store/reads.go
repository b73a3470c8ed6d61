package store

import (
	"fmt"
	"slices"
)

// reading gathers the columns that a statement reads, itself or through triggers and views.
type reading struct {
	schema *Schema
	// columns has an entry for each table and view. Reached marks those that are used, if only for their rows.
	columns []Columns
	reached []bool
}

// reads works out what a statement reads, given its log from the real database.
func (s *Schema) reads(ts tokens, log []entry, triggers []*trigger, all []assignment) *reading {
	r := &reading{s, make([]Columns, len(s.Tables)), make([]bool, len(s.Tables))}
	named, _, ok := s.outlined(ts.sql())
	if !ok {
		named = log
	}
	r.add(ts, append(named, s.cascades(log, named)...))
	for _, g := range triggers {
		r.addJoins(g.text)
		for column := range g.table.Columns {
			if g.text.takesNew(g.table, column) && keeps(g, column, all) {
				r.columns[g.table.Index].Add(column)
			}
		}
	}
	r.openViews()
	return r
}

// cascades is the outline's log of the writes that only a foreign key's action makes, since they set off triggers too.
func (s *Schema) cascades(log, named []entry) (more []entry) {
	for _, e := range log {
		var sql string
		switch {
		case !s.hasTriggers || e.action == "read" || slices.Contains(named, e) || slices.Contains(more, e):
			continue
		case e.action == "delete":
			sql = "DELETE FROM " + quote(e.table.Name)
		case e.action == "update" && e.column >= 0:
			sql = fmt.Sprintf("UPDATE %s SET %s = NULL", quote(e.table.Name), quote(e.table.Columns[e.column]))
		default:
			continue
		}
		caused, _, _ := s.outlined(sql)
		more = append(more, caused...)
	}
	return more
}

func (r *reading) add(ts tokens, log []entry) {
	for _, e := range log {
		r.reached[e.table.Index] = r.reached[e.table.Index] || e.action != "insert"
		if e.action == "read" && e.column >= 0 {
			r.columns[e.table.Index].Add(e.column)
		}
	}
	r.addJoins(ts)
}

// openViews adds what each view reads to give the columns that are taken from it. That may be more of another view.
func (r *reading) openViews() {
	opened := map[*Table]Columns{}
	for again := true; again; {
		again = false
		for _, t := range slices.Backward(r.schema.Tables) {
			if asked, ok := opened[t]; !t.View || !r.reached[t.Index] || ok && asked == r.columns[t.Index] {
				continue
			}
			opened[t], again = r.columns[t.Index], true
			r.add(r.schema.narrowView(t, opened[t]))
		}
	}
}

// addJoins adds the columns of USING and NATURAL joins, which the authorizer leaves out.
func (r *reading) addJoins(ts tokens) {
	if !ts.has("USING", "NATURAL") {
		return
	}
	var named []*Table
	var joined []string
	for i, t := range ts {
		if table := r.schema.Table(t.name()); table != nil && !slices.Contains(named, table) {
			named = append(named, table)
		}
		if t.is("USING") && ts.at(i+1).is("(") {
			for _, column := range ts.inside(i + 1) {
				joined = append(joined, column.name())
			}
		}
	}
	natural := ts.has("NATURAL")
	for _, t := range named {
		for i, column := range t.Columns {
			shared := natural && slices.ContainsFunc(named, func(o *Table) bool { return o != t && o.column(column) >= 0 })
			if shared || IndexOfName(joined, column) >= 0 {
				r.reached[t.Index] = true
				r.columns[t.Index].Add(i)
			}
		}
	}
}
