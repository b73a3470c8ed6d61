package trace

import (
	"fmt"

	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Role names the work of an event in a sentence: charge.undo, reserve 2/3, the job audit.
func Role(e *Event) string {
	if e.Work.Action.Job != nil {
		return "the job " + e.Work.Role
	}
	return e.Work.Role + Row(e.Work.Action, Rows(e.Work.Action, e.Message))
}

// UnknownRows is the number of rows of a `for_each` that has not been asked.
const UnknownRows = -1

// Rows is how many rows a step's `for_each` has given, as far as a message knows. The message may be nil.
func Rows(step *plan.Action, m *protocol.Message) int {
	if step.Each == nil || m == nil || m.Vars == nil {
		return UnknownRows
	}
	if rows, asked := step.Each.Count(m.Vars); asked {
		return rows
	}
	return UnknownRows
}

// Row follows the name of a step with `for_each`, and says which of so many rows is meant.
func Row(step *plan.Action, rows int) string {
	switch {
	case step.Each == nil || rows == 0:
		return ""
	case rows == UnknownRows:
		return fmt.Sprintf(" row %d", step.Row+1)
	}
	return fmt.Sprintf(" %d/%d", step.Row+1, rows)
}

// RowOf gives the row of a `for_each` that a message is named after, or nil.
func RowOf(m *protocol.Message) *plan.Action {
	work := m.Subject()
	if work == nil || work.Action.Each == nil || m.Kind != protocol.Request && m.Kind != protocol.Reply {
		return nil
	}
	return work.Action
}
