package moment

import (
	"fmt"
	"strings"

	"sagasim/sim/trace"
	"sagasim/store"
)

// findLoners notes the moves of the transactions that met no other. The diagram shows each as if it took no time.
func (f *folder) findLoners() {
	for i, tx := range f.Transactions {
		if tx.Race == 0 {
			f.loners[f.Events[i].Move] = tx
		}
	}
}

// together says that two events are of one move, or of one transaction that met no other.
func (f *folder) together(a, b *trace.Event) bool {
	return a.Move == b.Move || f.loners[a.Move] != nil && f.loners[a.Move] == f.loners[b.Move]
}

// statementWords tells an Executed event in few enough words to stand beside a lifeline.
func statementWords(e *trace.Event) string {
	st, verb := e.Work.SQL.Tx.Statements[e.Attempt], trace.Verb(e)
	switch {
	case st.Guard:
		return "require is met"
	case st.Verb == store.Select:
		return verb + " " + e.Note
	case len(e.Changes) == 0:
		return verb + " no row"
	case len(e.Changes) > 1:
		return fmt.Sprintf("%s %d rows", verb, len(e.Changes))
	}
	return verb + " " + changeWords(e.Changes[0])
}

func changeWords(c store.Change) string {
	var cells []string
	for i, name := range c.Table.Columns {
		if c.Updates() && c.Old.Cell(i) != c.New.Cell(i) {
			cells = append(cells, name+" "+c.Old.Cell(i).Literal()+"→"+c.New.Cell(i).Literal())
		}
	}
	if cells == nil {
		return c.Table.Name
	}
	return strings.Join(cells, ", ")
}

// awaited names who holds up a Locked event.
func (f *folder) awaited(e *trace.Event) string {
	switch holder := e.Others[0]; {
	case e.Note == trace.Connection:
		return "a connection"
	case holder == e.Saga && holder != trace.NoSaga:
		return "its own saga"
	default:
		return f.Plan.Whose(holder)
	}
}
