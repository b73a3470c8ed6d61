package moment

import (
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Table is a service's table, or one of the books that the design keeps.
type Table struct {
	Name    string
	Kind    TableKind
	Columns []string
	// Wiped says that an event store has lost the table, and not yet rebuilt it.
	Wiped bool
	// External says that its service is.
	External bool

	node plan.NodeID
	rows []*Row
}

// Row is a row of a table, which may have been deleted.
type Row struct {
	// Cells are its values, or empty. Was is what they were before Beat, the last to write it.
	Cells, Was store.Row
	Beat       int

	writers *writer
}

// writer is a list of the sagas that have written a row, the latest first.
type writer struct {
	saga *Saga
	next *writer
}

type rowKey struct {
	table *Table
	key   store.Row
}

// Rows lists those that the table has after a beat, and those that the beat deleted.
func (t *Table) Rows(beat int) []*Row {
	var rows []*Row
	for _, r := range t.rows {
		if !t.Wiped && (r.Cells != "" || t.Kind == Service && r.Beat == beat && r.Was != "") {
			rows = append(rows, r)
		}
	}
	return rows
}

// Writer is the latest unfinished saga to have written the row, or nil.
func (r *Row) Writer() *Saga {
	if w := r.writers.unfinished(); w != nil {
		return w.saga
	}
	return nil
}

func (w *writer) unfinished() *writer {
	for w != nil && !w.saga.Unfinished() {
		w = w.next
	}
	return w
}

func (f *folder) firstRows(n *plan.Node) error {
	db, err := n.Schema.Open()
	if err != nil {
		return err
	}
	defer db.Close()
	for _, t := range n.Schema.Tables {
		if t.View {
			continue
		}
		rows, err := db.Rows(db.Root(), t)
		if err != nil {
			return err
		}
		table := &Table{Name: t.String(), Columns: t.Columns, External: n.External, node: n.ID}
		f.tables[t], f.Tables = table, append(f.Tables, table)
		for _, values := range rows {
			row := &Row{Cells: values.Cells(), Beat: -1}
			f.rows[rowKey{table, t.KeyOf(values)}], table.rows = row, append(table.rows, row)
		}
	}
	return nil
}

// put writes a row, or with no cells deletes it.
func (f *folder) put(t *Table, key, cells store.Row, by *Saga) {
	row := f.rows[rowKey{t, key}]
	if row == nil && cells == "" {
		return
	}
	if row == nil {
		row = &Row{}
		f.rows[rowKey{t, key}] = row
		push(f.j, &t.rows, row)
	}
	next := Row{Cells: cells, Was: row.Cells, Beat: len(f.Beats), writers: row.writers.unfinished()}
	if row.Beat == next.Beat {
		next.Was = row.Was
	}
	if by != nil {
		next.writers = &writer{by, next.writers}
	}
	set(f.j, row, next)
}

func (f *folder) foldRows(e *trace.Event) {
	switch e.Kind {
	case trace.Committed:
		by := f.sagas[e.Saga]
		if f.twoPhase(e.Work) || f.Plan.OneTransaction() && e.Work.Action.Step() && !e.Work.Action.Node.External {
			by = nil // Its commit is final.
		}
		for _, c := range e.Changes {
			t := f.tables[c.Table]
			if c.Old != "" && (c.New == "" || c.Table.KeyOf(c.Old) != c.Key()) {
				f.put(t, c.Table.KeyOf(c.Old), "", by)
			}
			if c.New != "" {
				f.put(t, c.Key(), c.New.Cells(), by)
			}
		}
	case trace.Wiped, trace.Rebuilt:
		for _, t := range f.Tables {
			if t.Kind == Service && t.node == e.Node {
				set(f.j, &t.Wiped, e.Kind == trace.Wiped)
			}
		}
	}
}

// Ever lists the rows that the table has had up to the cursor, the deleted ones too.
func (t *Table) Ever() []*Row { return t.rows }
