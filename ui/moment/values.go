package moment

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Values are what a step has read for its saga to go by, and what it has left in the cells that it changed.
type Values struct {
	// Named has their names too, unless it is one value that was read. Bare never has.
	Named, Bare string
}

const mostValues, longestValue = 2, 20

type namedValue struct {
	name  string
	value store.Value
}

// addValues gives them to the lines of the sagas that can get in each other's way. Any other run stays plain.
func (f *folder) addValues() {
	meeting := f.meeting()
	if len(meeting) == 0 {
		return
	}
	private := f.privateRows()
	for n := range f.Lines {
		l := &f.Lines[n]
		for i := l.First; i <= l.Last && meeting[l.Saga]; i++ {
			if e := &f.Events[i]; f.takesEffect(i) {
				l.Values = valuesOf(f.returned(i), f.left(e, private))
			}
		}
	}
}

// takesEffect says that an event is where a step's SQL shows, as its statements have no lines of their own.
func (f *folder) takesEffect(i int) bool {
	e, tx := &f.Events[i], f.Transactions[i]
	ran := e.Kind == trace.Prepared || e.Kind == trace.Committed && !f.twoPhase(e.Work) && !f.inWhole(e)
	return ran && (tx == nil || tx.Race == 0)
}

// meeting has the sagas that were under way together with another, or that an anomaly names.
func (f *folder) meeting() map[int32]bool {
	last := map[int32]int{}
	for i := range f.Events {
		if e := &f.Events[i]; e.Kind != trace.Found && e.Kind != trace.Expired {
			last[e.Saga] = i
		}
	}
	meeting := map[int32]bool{}
	// longest is the saga so far that goes on the longest.
	longest, until := trace.NoSaga, -1
	for i := range f.Events {
		switch e := &f.Events[i]; {
		case e.Kind == trace.Found && check.Isolation(e.Finding.Kind):
			for _, behind := range e.Finding.Events {
				meeting[f.Events[behind].Saga] = true
			}
		case e.Saga == trace.NoSaga || e.Saga == longest || i > last[e.Saga]:
		default:
			if i < until {
				meeting[e.Saga], meeting[longest] = true, true
			}
			if last[e.Saga] > until {
				longest, until = e.Saga, last[e.Saga]
			}
		}
	}
	return meeting
}

// privateRows has those that a saga has added, and that nobody else has changed.
func (f *folder) privateRows() map[rowKey]int32 {
	private := map[rowKey]int32{}
	for i := range f.Events {
		e := &f.Events[i]
		for _, c := range e.Changes {
			id := rowKey{f.tables[c.Table], c.Key()}
			if c.Old == "" {
				private[id] = e.Saga
			} else if private[id] != e.Saga {
				delete(private, id)
			}
		}
	}
	return private
}

// returned lists the variables that the work of event i has defined, and that its saga goes on to use.
func (f *folder) returned(i int) (all []namedValue) {
	q := f.Events[i].Work.SQL
	if q == nil || len(q.Passed) == 0 {
		return nil
	}
	vars := f.varsAfter(i)
	if vars == nil {
		return nil
	}
	for _, output := range q.Passed {
		for name, value := range f.Plan.Values(vars) {
			if name == f.Plan.Vars[q.Outputs()[output]] {
				all = append(all, namedValue{name, value})
			}
		}
	}
	return all
}

// varsAfter takes the variables from a message that the work of event i has caused. It is nil if there is none.
func (f *folder) varsAfter(i int) *plan.Vars {
	e := &f.Events[i]
	for i > 0 && f.Events[i-1].Move == e.Move {
		i--
	}
	for ; i < len(f.Events) && f.Events[i].Move == e.Move; i++ {
		if m := f.Events[i].Message; m != nil && m.Saga == e.Saga && m.Cause == e.Work {
			return m.Vars
		}
	}
	return nil
}

// left lists the cells that an event has updated in rows which others may use.
func (f *folder) left(e *trace.Event, private map[rowKey]int32) (all []namedValue) {
	for _, c := range e.Changes {
		if _, own := private[rowKey{f.tables[c.Table], c.Key()}]; own || !c.Updates() || len(all) > mostValues {
			continue
		}
		for _, column := range writtenColumns(e.Work, c) {
			all = append(all, namedValue{c.Table.Columns[column], c.New.Cell(column)})
		}
	}
	return all
}

func valuesOf(read, written []namedValue) Values {
	var named, bare []string
	for i, v := range append(read, written...) {
		text := ansi.Truncate(v.value.Literal(), longestValue, "…")
		if i == mostValues {
			named, bare = append(named, "…"), append(bare, "…")
			break
		}
		named, bare = append(named, v.name+" "+text), append(bare, text)
	}
	if len(read) == 1 && len(written) == 0 {
		named = bare
	}
	return Values{strings.Join(named, ", "), strings.Join(bare, ", ")}
}

// writtenColumns are those that an update has changed or, if it wrote what was there, those that its SQL sets.
func writtenColumns(w *plan.Work, c store.Change) (columns []int) {
	for column := range c.Table.Columns {
		differs := c.Old.Cell(column) != c.New.Cell(column)
		sets := func(st *store.Statement) bool { return st.Access[c.Table.Index].Set.Has(column) }
		if differs || c.Old == c.New && slices.ContainsFunc(w.Statements(), sets) {
			columns = append(columns, column)
		}
	}
	return columns
}
