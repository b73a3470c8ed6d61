package moment

import (
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// loop is one saga's way through a `for_each`.
type loop struct {
	saga int32
	each *plan.Each
}

// countRows finds how many rows each `for_each` has given, which its first events cannot tell.
func (f *folder) countRows() {
	for i := range f.Events {
		e := &f.Events[i]
		switch {
		case e.Message != nil && trace.RowOf(e.Message) != nil:
			step := trace.RowOf(e.Message)
			f.noteRows(e.Saga, step, trace.Rows(step, e.Message))
		case e.Work == nil || e.Work.Action.Each == nil:
		case f.Plan.OneTransaction() && e.Kind == trace.Committed && !e.Work.Action.Node.External:
			// No message has the number, and all rows commit together.
			f.noteRows(e.Saga, e.Work.Action, e.Work.Action.Row+1)
		}
	}
}

func (f *folder) noteRows(saga int32, step *plan.Action, rows int) {
	if rows > f.rowsOf(saga, step) {
		f.loops[loop{saga, step.Each}] = rows
	}
}

func (f *folder) rowsOf(saga int32, step *plan.Action) int {
	if rows, known := f.loops[loop{saga, step.Each}]; known {
		return rows
	}
	return trace.UnknownRows
}

// row follows a step's name, as in reserve 2/3. It is empty without `for_each`.
func (f *folder) row(saga int32, step *plan.Action) string {
	return trace.Row(step, f.rowsOf(saga, step))
}

// role names the work of an event in the diagram.
func (f *folder) role(e *trace.Event) string {
	if e.Work.Action.Job != nil {
		return "job " + e.Work.Role
	}
	return e.Work.Role + trace.Row(e.Work.Action, f.rowsAt(e))
}

// rowsAt is rowsOf for an event's step. A first row that is skipped, with no trace of others, stands for the whole step.
func (f *folder) rowsAt(e *trace.Event) int {
	rows := f.rowsOf(e.Saga, e.Work.Action)
	if rows == trace.UnknownRows && e.Kind == trace.Skipped && e.Work.Action.Row == 0 {
		return 0
	}
	return rows
}
