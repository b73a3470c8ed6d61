package serial

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/trace"
	"sagasim/store"
)

// A contrast takes its values from replays that the verdict has made already. It asks nothing more, and so spends no budget.

const goesThrough, isRefused = "goes through", "is refused"

// tellVerdicts gives that of a commit in the run, and the other.
func tellVerdicts(c *Commit) (was, would string) {
	if c.verdict() == refused {
		return isRefused, goesThrough
	}
	return goesThrough, isRefused
}

// happened heads the values of the interleaving.
func (t *trial) happened() string {
	if t.leavesOthersOut() {
		return "with no other saga"
	}
	return trace.Happened
}

// contrast sets the interleaving beside the order that an objection is to.
func (t *trial) contrast(a *trace.Account, o *objection) {
	var ids []string
	for _, s := range o.order[:len(o.order)-1] {
		ids = append(ids, s.ID.String())
	}
	ids[0] += " first"
	a.SetBeside(t.happened(), "should be ("+strings.Join(ids, ", then ")+")", t.differing(o))
}

func (t *trial) differing(o *objection) (all []trace.Difference) {
	switch {
	case o.ground < onAnswer:
		// The rest of that replay is no run: its saga goes on as if it had not been stopped.
		return []trace.Difference{{What: t.whose(o.commit), Actual: goesThrough, Expected: "does not"}}
	case o.difference == nil:
		return t.shownOtherwise(o.serial)
	}
	all = o.difference.told()
	if o.turned {
		was, would := tellVerdicts(o.commit)
		all = append(all, trace.Difference{What: t.whose(o.commit), Actual: was, Expected: would})
	}
	if o.got != nil {
		name := o.got.turn.Work.SQL.Tx.Outputs[o.got.output]
		all = append(all, trace.Difference{What: tellRead(t.whose(o.got.turn.Commit), name), Actual: o.got.value.Literal(), Expected: o.want.value.Literal()})
	}
	for _, d := range o.differences {
		// Numbered rows are paired by guesswork.
		if !d.got.numbered && !d.want.numbered {
			all = append(all, d.told()...)
		}
	}
	return all
}

func (d *difference) told() []trace.Difference {
	table := d.got.Table
	if d.column < 0 {
		return trace.RowDifferences(table, d.got.last, d.want.last, store.Columns{})
	}
	cell := trace.CellDifference(table, d.column, d.got.last, d.want.last)
	if d.got.numbered || d.want.numbered {
		cell.What = table.Columns[d.column] + " in a new row of " + table.String()
	}
	return []trace.Difference{cell}
}

// shownOtherwise lists what readers are told otherwise in a serial order.
func (t *trial) shownOtherwise(serial *replay) (all []trace.Difference) {
	for _, u := range t.actual.turns {
		if other := serial.turnOf(u.Commit); other != nil && onlyReads(u.Work.Action.Definition) {
			all = append(all, answerDifferences(u.Commit, t.whose(u.Commit), u.result, other.result)...)
		}
	}
	return all
}

// answerDifferences compares the first rows that a commit's SELECTs give in two results.
func answerDifferences(c *Commit, whose string, actual, expected *store.Result) (all []trace.Difference) {
	cell := func(row store.Row, column int) string {
		if row == "" {
			return trace.NoRow
		}
		return row.At(column).Literal()
	}
	for i, st := range c.Work.SQL.Tx.Statements {
		if st.Verb != store.Select || st.Guard {
			continue
		}
		for column, name := range st.Columns {
			all = append(all, trace.Difference{
				What: tellRead(whose, name), Actual: cell(actual.Replies[i].First, column), Expected: cell(expected.Replies[i].First, column),
			})
		}
	}
	return all
}

func tellRead(whose, name string) string { return fmt.Sprintf("what %s read (%s)", whose, name) }

// differing lists where the run differs from this rerun.
func (p *rerun) differing() (all []trace.Difference) {
	switch {
	case p.waits:
		return []trace.Difference{{What: p.refused.whose(p.names.ID), Actual: goesThrough, Expected: "waits"}}
	case p.refused != nil:
		return []trace.Difference{{What: p.refused.whose(p.names.ID), Actual: goesThrough, Expected: isRefused}}
	}
	changes := slices.DeleteFunc(p.changes(), func(c store.Change) bool { return c.Row() == "" })
	for _, c := range trace.NetChanges(changes) {
		if c.Old == c.New {
			continue
		}
		// A new row that is known by SQLite's number may be on both sides, under two numbers.
		numbered := len(c.Table.Key) == 0 || c.Table.Serial >= 0
		fresh := slices.ContainsFunc(changes, func(o store.Change) bool { return o.RowID() == c.RowID() && !o.Updates() })
		if !numbered || !fresh {
			all = append(all, trace.RowDifferences(c.Table, c.Old, p.realChange(c).New, p.stamps[c.Table])...)
		}
	}
	for _, c := range p.own {
		all = append(all, answerDifferences(c, c.whose(p.names.ID), c.Result, p.results[c])...)
	}
	return slices.DeleteFunc(all, func(d trace.Difference) bool { return p.showsShiftedNumber(d.Expected) })
}

// showsShiftedNumber says that a text has an id which only a rerun draws.
func (p *rerun) showsShiftedNumber(text string) bool {
	for _, res := range p.results {
		for _, c := range res.Changes {
			if id := c.Row().At(0); id.Kind() == store.Integer && id.Int() >= numberShift && strings.Contains(text, id.String()) {
				return true
			}
		}
	}
	return false
}
