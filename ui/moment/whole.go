package moment

import (
	"maps"
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// whole is a saga's one transaction, while that is open.
type whole struct {
	steps []*plan.Action
	// before has the rows that it has written, as they were.
	before map[*Row]Row
}

var uncommitted = Tag{Statement, "uncommitted"}

// ofStep says that an event is about a step of a saga that is one transaction.
func (f *folder) ofStep(e *trace.Event) bool {
	return f.Plan.OneTransaction() && e.Work != nil && e.Saga != trace.NoSaga && e.Work.Action.Step()
}

// inWhole says that an event is part of such a transaction, as an external service's step is not.
func (f *folder) inWhole(e *trace.Event) bool { return f.ofStep(e) && !e.Work.Action.Node.External }

// stepwise says that the transaction meets no other. It is then shown a step at a time, with the rows that only it can see.
func (f *folder) stepwise(e *trace.Event) bool { return f.inWhole(e) && f.loners[e.Move] != nil }

// endsStep says that an event is the last statement of a step that has a beat of its own.
func (f *folder) endsStep(e *trace.Event) bool {
	return e.Kind == trace.Executed && f.stepwise(e) && int(e.Attempt) == len(e.Work.SQL.Tx.Statements)-1
}

// drawStep is the line of such a step, which shows all its statements.
func (f *folder) drawStep(l *Line, e *trace.Event) {
	for l.First > 0 && f.Events[l.First-1].Kind == trace.Executed && f.Events[l.First-1].Work == e.Work && f.Events[l.First-1].Saga == e.Saga {
		l.First--
	}
	l.First = max(l.First, f.Beats[len(f.Beats)-1].Events)
	l.Whole, l.Tag = true, Tag{Statement, f.role(e) + " " + uncommitted.Word}
	if !e.Work.Writes() {
		l.Tag.Word = f.role(e) + " reads"
	}
}

// drawCommit is one line for the commits of all steps. It says whether the line is new.
func (f *folder) drawCommit(l, open *Line, e *trace.Event) bool {
	if open != nil && open.Whole && open.Tag.Look == Done {
		open.Last = l.Last
		return false
	}
	l.Whole, l.To, l.Tag = true, f.Plan.Coordinator, Tag{Done, "commits " + e.Work.Action.Name}
	if w := f.wholes[e.Saga]; w != nil {
		l.Tag.Word = "commits " + w.names()
	}
	return true
}

func (w *whole) names() string {
	var names []string
	for _, step := range w.steps {
		names = append(names, step.Name)
	}
	return strings.Join(slices.Compact(names), ", ")
}

// foldWhole keeps what the open transactions have done, and takes it back when one rolls back.
func (f *folder) foldWhole(i int, e *trace.Event) {
	switch {
	case e.Kind == trace.Down && e.Node == f.Plan.Coordinator:
		for _, saga := range slices.Sorted(maps.Keys(f.wholes)) {
			f.rollBack(i, saga)
		}
	case !f.ofStep(e):
	case e.Kind == trace.Failed, e.Kind == trace.Refused, e.Kind == trace.Waiting, e.Kind == trace.Awaiting:
		f.rollBack(i, e.Saga)
	case !f.inWhole(e):
	case e.Kind == trace.Executed:
		f.execute(e)
	case e.Kind == trace.Committed && f.wholes[e.Saga] != nil:
		// The commit writes them anew, for all to see.
		for row, before := range f.wholes[e.Saga].before {
			set(f.j, row, before)
		}
		f.closeWhole(e.Saga)
	}
}

func (f *folder) execute(e *trace.Event) {
	w := f.wholes[e.Saga]
	if w == nil {
		w = &whole{before: map[*Row]Row{}}
		f.wholes[e.Saga] = w
	}
	if !slices.Contains(w.steps, e.Work.Action) {
		w.steps = append(w.steps, e.Work.Action)
	}
	if !f.stepwise(e) {
		return
	}
	for _, c := range e.Changes {
		if c.Old != "" && (c.New == "" || c.Table.KeyOf(c.Old) != c.Key()) {
			f.draft(w, rowKey{f.tables[c.Table], c.Table.KeyOf(c.Old)}, "", e.Saga)
		}
		if c.New != "" {
			f.draft(w, rowKey{f.tables[c.Table], c.Key()}, c.New.Cells(), e.Saga)
		}
	}
}

// draft writes a row that has yet to be committed.
func (f *folder) draft(w *whole, id rowKey, cells store.Row, saga int32) {
	before := Row{Beat: -1}
	if row := f.rows[id]; row != nil {
		before = *row
	}
	f.put(id.table, id.key, cells, f.sagas[saga])
	row := f.rows[id]
	if _, known := w.before[row]; !known && row != nil {
		w.before[row] = before
		push(f.j, &f.drafts, row)
	}
}

func (f *folder) rollBack(i int, saga int32) {
	w := f.wholes[saga]
	if w == nil {
		return
	}
	for row, before := range w.before {
		before.Was, before.Beat = row.Cells, len(f.Beats)
		set(f.j, row, before)
	}
	s := f.sagas[saga]
	for _, step := range w.steps {
		if s.states[step.Index] == uncommitted {
			f.setStep(s, step, rolledBack)
		}
	}
	f.Lines = append(f.Lines, Line{
		At: f.Events[i].At, Saga: saga, First: i, Last: i, From: plan.Nowhere, To: f.Plan.Coordinator,
		Tag: Tag{Undone, "rolls back " + w.names()}, Down: f.Down, Whole: true,
	})
	f.closeWhole(saga)
}

func (f *folder) closeWhole(saga int32) {
	if len(f.wholes[saga].before) > 0 {
		set(f.j, &f.drafts, nil)
	}
	delete(f.wholes, saga)
}

// Uncommitted says that a row shows what an open transaction has written, which no other can see.
func (m *Moment) Uncommitted(row *Row) bool { return slices.Contains(m.drafts, row) }

// Settled counts the events up to the cursor, but for those of a move that the cursor is inside: it has committed none of its steps.
func (r *Run) Settled() int {
	n := r.Beat().Events
	if n == len(r.Events) {
		return n
	}
	for n > 0 && r.Events[n-1].Move == r.Events[n].Move {
		n--
	}
	return n
}
