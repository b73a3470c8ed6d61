package trace

import (
	"fmt"

	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Loops has how many rows each `for_each` has given in each saga, which its first events cannot tell.
type Loops map[loop]int

// loop goes by the index of the first row, since each replay of a run has a plan of its own.
type loop struct {
	saga  int32
	first int
}

func loopOf(saga int32, step *plan.Action) loop { return loop{saga, step.Index - step.Row} }

// Count adds what some events tell.
func (l Loops) Count(t *Trace) {
	for i := range t.Events {
		e := &t.Events[i]
		if e.Message != nil {
			l.countIn(e.Message)
		}
		if e.Work == nil || e.Work.Action.Each == nil {
			continue
		}
		// Where all steps are one transaction no message has the number, but all rows end together.
		if step := e.Work.Action; t.Plan.OneTransaction() && e.Kind == Committed && !step.Node.External {
			l.atLeast(loopOf(e.Saga, step), step.Row+1)
		}
	}
}

func (l Loops) countIn(m *protocol.Message) {
	for _, work := range [...]*plan.Work{m.Work, m.Cause} {
		if work == nil || work.Action.Each == nil || m.Vars == nil {
			continue
		}
		if rows, asked := work.Action.Each.Count(m.Vars); asked {
			l.atLeast(loopOf(m.Saga, work.Action), rows)
		}
	}
}

func (l Loops) atLeast(of loop, rows int) { l[of] = max(l[of], rows) }

// Row follows the name of a step with `for_each`, as in reserve 2/3. Where the run never tells the number of rows, the first goes by the name alone.
func (l Loops) Row(saga int32, step *plan.Action) string {
	switch rows := l[loopOf(saga, step)]; {
	case step.Row < rows:
		return fmt.Sprintf(" %d/%d", step.Row+1, rows)
	case step.Row > 0:
		return fmt.Sprintf(" row %d", step.Row+1)
	}
	return ""
}

// RowOf is Row for the step that a message is named after.
func (l Loops) RowOf(m *protocol.Message) string {
	if m.Kind != protocol.Request && m.Kind != protocol.Reply {
		return ""
	}
	return l.Row(m.Saga, m.Subject().Action)
}

// Role names the work of an event in a sentence: charge.undo, reserve 2/3, the job audit.
func (l Loops) Role(e *Event) string {
	if e.Work.Action.Job != nil {
		return "the job " + e.Work.Role
	}
	return e.Work.Role + l.Row(e.Saga, e.Work.Action)
}

// Unused says that an event is about a row which the `for_each` has not given, such as an undo that is sent in case it had.
func (t Teller) Unused(e *Event) bool {
	work := e.Work
	if work == nil && e.Message != nil {
		work = e.Message.Subject()
	}
	// One transaction runs no such row, and may end before the number is known.
	if work == nil || e.Fault != "" || len(e.Changes) > 0 || t.Plan.OneTransaction() {
		return false
	}
	return work.Action.Row >= max(1, t.Loops[loopOf(e.Saga, work.Action)])
}
