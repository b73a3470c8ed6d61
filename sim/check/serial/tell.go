package serial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/trace"
	"sagasim/store"
)

// whose names a commit in a sentence, given the id of each saga.
func (c *Commit) whose(id func(saga int32) string) string {
	if c.Work.Action.Job != nil {
		return "the job " + c.Work.Role
	}
	return id(c.Saga) + "'s " + c.Work.Role
}

func (t *trial) whose(c *Commit) string { return c.whose(t.id) }

func (t *trial) id(saga int32) string { return t.saga(saga).ID.String() }

// leavesOthersOut says that the trial's values are not those of the run, where other sagas have written the same rows meanwhile.
func (t *trial) leavesOthersOut() bool {
	alike := func(a, b store.Change) bool { return !a.Updates() || a.Old == b.Old && a.New == b.New }
	return slices.ContainsFunc(t.actual.turns, func(u *turn) bool { return !slices.EqualFunc(u.changes(), u.result.Changes, alike) })
}

// account begins with a warning where the values need one.
func (t *trial) account(detail string, events ...int) trace.Account {
	if t.leavesOthersOut() {
		detail = "The values here leave other sagas out. " + detail
	}
	return trace.Account{Detail: detail, Events: events}
}

// conclude says whether an anomaly has done harm, and adds to its story what should have been.
func (t *trial) conclude(a *Anomaly, objections []*objection) {
	a.Harmless = objections == nil && !t.doubtful
	story := a.Story
	a.Story = func() trace.Account {
		told := story()
		switch {
		case a.Harmless:
			told.Detail += " One after the other, they could have ended the same."
		case objections != nil:
			o := strongest(objections)
			t.contrast(&told, o)
			if o.difference != nil {
				told.Retell(o.tellDifference())
			}
		}
		return told
	}
}

func (o *objection) tellDifference() string {
	d := o.difference
	table, place := d.got.Table, d.got.Table.String()
	if !d.got.numbered && !d.want.numbered {
		place = table.DescribeKey(d.got.Key)
	}
	got, want := tellRow(table, d.got.last), tellRow(table, d.want.last)
	if d.column >= 0 {
		place = table.Columns[d.column] + " in " + place
		got, want = d.got.last.Cell(d.column).Literal(), d.want.last.Cell(d.column).Literal()
	}
	return fmt.Sprintf("For %s, with %s first: one after the other, they leave %s; this leaves %s.", place, o.order[0].ID, want, got)
}

func tellRow(table *store.Table, row store.Row) string {
	if row == "" {
		return "no such row"
	}
	return "(" + store.Describe(table.Columns, row.Cells().Values()) + ")"
}

func (t *trial) tellLoss(l *loss, within bool) trace.Account {
	table, by := l.theirs.Table, l.by
	cell := func(row store.Row) string {
		if row == "" {
			return "gone"
		}
		return row.Cell(l.column).Literal()
	}
	deed := fmt.Sprintf("overwrote that, and left %s as %s. %s had last known it in %s at %s.",
		table.Columns[l.column], cell(l.got), t.id(by.Saga), l.since.Work.Role, l.since.At)
	if l.stale {
		deed = fmt.Sprintf("went by what it had read in %s at %s, and left %s as %s.", l.since.Work.Role, l.since.At, table.Columns[l.column], cell(l.got))
	}
	detail := fmt.Sprintf("At %s %s %s. At %s %s %s", l.theirs.turn.At, t.whose(l.theirs.turn.Commit), l.theirs.net(), by.At, t.whose(by.Commit), deed)
	a := t.account(detail, l.since.Event, l.theirs.turn.Event, by.Event)
	if within {
		a.SetBeside(t.happened(), "had it read again", trace.RowDifferences(table, l.got, l.want, store.Columns{}))
		a.Retell(fmt.Sprintf("Had it read again, one after the other, they leave %s; this leaves %s.", cell(l.want), cell(l.got)))
	}
	return a
}

// net tells a row that a turn has deleted and inserted again as one change.
func (e *edit) net() store.Change {
	c := e.Change
	for _, o := range e.turn.result.Changes {
		if o.Table == c.Table && o.Key() == c.Key() && !o.Updates() && !e.Updates() {
			c.Old, c.New = cmp.Or(c.Old, o.Old), cmp.Or(c.New, o.New)
		}
	}
	return c
}

func (t *trial) tellFuzzy(m sighting, again *turn) trace.Account {
	first := m.by.turn
	return t.account(fmt.Sprintf("%s selected the same data in %s at %s and in %s at %s. In between, %s %s.",
		t.id(again.Saga), first.Work.Role, first.At, again.Work.Role, again.At, t.whose(m.turn.Commit), m.Change),
		first.Event, m.turn.Event, again.Event)
}

func (t *trial) tellSkew(saw, missed sighting) trace.Account {
	other := "its " + missed.by.turn.Work.Role + " before"
	if missed.by.turn == saw.by.turn {
		other = "before"
	}
	return t.account(fmt.Sprintf("%s saw half of %s. Its %s ran after %s %s, but %s %s %s.",
		t.id(saw.by.turn.Saga), t.id(saw.turn.Saga), saw.by.turn.Work.Role, t.whose(saw.turn.Commit), saw.Change,
		other, t.whose(missed.turn.Commit), missed.Change),
		saw.turn.Event, saw.by.turn.Event, missed.by.turn.Event, missed.turn.Event)
}

// tellUnexplained tells where each saga came first, and what a serial order would have done otherwise.
func (t *trial) tellUnexplained(o *objection) trace.Account {
	var crossings []string
	events := []int{o.commit.Event}
	for _, s := range t.sagas {
		for _, other := range t.sagas {
			if earlier, later := s.firstConflict(other); s != other && later != nil {
				crossings = append(crossings, fmt.Sprintf("%s came before %s in %s", t.whose(earlier), t.whose(later), later.Work.Action.Node.Name))
				events = append(events, earlier.Event, later.Event)
			}
		}
	}
	a := t.account(strings.Join(crossings, ", but ")+".", events...)
	t.contrast(&a, o)
	switch {
	case o.difference == nil:
		a.Retell(fmt.Sprintf("One after the other, %s would not go through; here it did.", t.whose(o.commit)))
	case o.turned:
		was, would := tellVerdicts(o.commit)
		a.Retell(fmt.Sprintf("So here %s %s, where one after the other it %s. %s", t.whose(o.commit), was, would, o.tellDifference()))
	case o.got != nil:
		name := o.got.turn.Work.SQL.Tx.Outputs[o.got.output]
		a.Retell(fmt.Sprintf("So %s went on with %s = %s, where it should have had %s. %s",
			t.id(o.got.turn.Saga), name, o.got.value.Literal(), o.want.value.Literal(), o.tellDifference()))
	default:
		a.Retell(o.tellDifference())
	}
	return a
}
