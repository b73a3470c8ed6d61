package moment

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/check"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Part is what one event does in an isolation anomaly.
type Part struct {
	Event int
	// Role is write, read, undo or overwrite, and Values tells the cells in question.
	Role, Values string
}

// cell is a column of a row or, with column -1, whether the row is there.
type cell struct {
	table  *store.Table
	key    store.Row
	column int
}

// Parts labels the events of a finding, if it is an isolation anomaly.
func (r *Run) Parts(f *trace.Finding) []Part {
	parts, known := r.parts[f]
	if known || !check.Isolation(f.Kind) {
		return parts
	}
	if f.Raced {
		r.parts[f] = r.raceParts(f)
		return r.parts[f]
	}
	// The first saga that an anomaly names is the one that was misled.
	misled := r.Plan.Saga(f.Sagas[0])
	// In these, each saga misleads the other.
	mutual := f.Kind == check.WriteSkew || f.Kind == check.CrossedWrites
	var cells []cell
	for _, i := range f.Events {
		if e := &r.Events[i]; e.Saga != misled || mutual {
			cells = addCells(cells, e.Changes)
		}
	}
	for n, i := range f.Events {
		e, part := &r.Events[i], Part{Event: i, Role: "write"}
		switch {
		case e.Saga == misled && f.Kind == check.LostUpdate && n == len(f.Events)-1:
			part.Role = "overwrite"
		case e.Saga == misled && !mutual, mutual && len(e.Changes) == 0:
			part.Role = "read"
		case e.Work != nil && e.Work.Compensates() != nil:
			part.Role = "undo"
		}
		part.Values = r.tellCells(cells, i, part.Role == "read")
		parts = append(parts, part)
	}
	r.parts[f] = parts
	return parts
}

// raceParts labels the commits of two transactions that were open together, and the reads that they went on from.
func (r *Run) raceParts(f *trace.Finding) (parts []Part) {
	for n, i := range f.Events {
		last := n == len(f.Events)-1
		if last || f.Kind == check.WriteSkew {
			parts = append(parts, r.reads(r.Transactions[i])...)
		}
		part := Part{i, "write", r.tellCells(addCells(nil, r.Events[i].Changes), i, false)}
		if last && f.Kind == check.LostUpdate {
			part.Role = "overwrite"
		}
		if len(r.Events[i].Changes) > 0 {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b Part) int { return a.Event - b.Event })
	return parts
}

// reads labels the statements of a transaction that only read. Their lines have the values. The transaction may be nil.
func (r *Run) reads(tx *trace.Transaction) (parts []Part) {
	if tx == nil {
		return nil
	}
	for i := tx.First; i <= tx.Last; i++ {
		if e := &r.Events[i]; r.Transactions[i] == tx && e.Kind == trace.Executed && e.Work.SQL.Tx.Statements[e.Attempt].Verb == store.Select {
			parts = append(parts, Part{Event: i, Role: "read"})
		}
	}
	return parts
}

func addCells(cells []cell, changes []store.Change) []cell {
	for _, c := range changes {
		for column := -1; column < len(c.Table.Columns); column++ {
			one := cell{c.Table, c.Key(), column}
			if (column < 0) != c.Updates() && one.in(c.Old) != one.in(c.New) && !slices.Contains(cells, one) {
				cells = append(cells, one)
			}
		}
	}
	return cells
}

// tellCells words the cells of event i's service: as a read saw them and as they ended, or as its step changed them.
func (r *Run) tellCells(cells []cell, i int, read bool) string {
	const shown = 2
	var told []string
	for _, c := range cells {
		if len(told) == shown || c.table.Schema != r.Plan.Nodes[r.Events[i].Node].Schema {
			continue
		}
		name := "the row in " + c.table.Name
		if c.column >= 0 {
			name = c.table.Columns[c.column]
		}
		// One column of several rows needs their keys.
		if slices.ContainsFunc(cells, func(o cell) bool { return o.table == c.table && o.column == c.column && o.key != c.key }) {
			name += " (" + c.keyText() + ")"
		}
		switch before, after, last := r.history(c, r.Events[i].Move); {
		case read:
			told = append(told, fmt.Sprintf("%s %s, in the end %s", name, before, last))
		case before != after:
			told = append(told, fmt.Sprintf("%s %s→%s", name, before, after))
		}
	}
	return strings.Join(told, "; ")
}

func (c cell) keyText() string {
	var values []string
	for _, v := range c.key.Values() {
		values = append(values, v.String())
	}
	return strings.Join(values, ", ")
}

func (c cell) in(row store.Row) string {
	switch {
	case row == "":
		return "absent"
	case c.column < 0:
		return "present"
	}
	return row.Cell(c.column).Literal()
}

// history is a cell's value before a step, after it, and at the end of the run.
func (r *Run) history(c cell, step int) (before, after, last string) {
	for i := range r.Events {
		e := &r.Events[i]
		for _, change := range e.Changes {
			if e.Kind != trace.Committed || change.Table != c.table || change.Key() != c.key {
				continue
			}
			if last == "" {
				before, after = c.in(change.Old), c.in(change.Old)
			}
			if last = c.in(change.New); e.Move < step {
				before = last
			}
			if e.Move <= step {
				after = last
			}
		}
	}
	return before, after, last
}
