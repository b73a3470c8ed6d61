package check

import (
	"fmt"
	"slices"

	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// selected takes the SELECTs of a transaction.
func (c *isolation) selected(t *txn.Txn) {
	for i, watched := range c.rules.of(t.Work).watched {
		if !watched {
			continue
		}
		m, state := c.edit(), stateAt(t, i)
		w := m.memory(t.Saga.Index)
		s := selection{work: t.Work, index: i, args: t.Args, Moment: t.Moment}
		s.args.Values = t.Result.Replies[i].Args
		w.stale = subtract(w.stale, c.selectsPast(t.DB, state, &s, w.stale))
		again := c.selectsPast(t.DB, state, &s, w.missed)
		for j := range again {
			if again[j].Any() && w.missed[j].read.Action != t.Work.Action {
				c.fuzzy(t, &w.missed[j])
			}
		}
		w.missed = subtract(w.missed, again)
		for _, saga := range m.active {
			if writes := m.memories[saga].writes; saga != w.saga && len(writes) > 0 {
				for j, columns := range c.selectsPast(t.DB, state, &s, writes) {
					o := writes[j]
					o.columns, o.read, o.selected = columns, t.Work, t.Moment
					w.saw = add(w.saw, o)
				}
			}
		}
		if !slices.ContainsFunc(w.selections, func(o selection) bool {
			return o.work == s.work && o.index == i && o.args == s.args && o.rewind == nil
		}) {
			m.join(w)
			w.selections = append(w.selections, s)
		}
	}
}

func (c *isolation) fuzzy(t *txn.Txn, o *touch) {
	c.Report(key(FuzzyRead, t.Work), func() (string, []int) {
		return fmt.Sprintf("%s selected the same data in %s at %s and in %s at %s. In between, %s %s.",
				c.plan.ID(t.Saga.Index), o.read.Role, o.selected.At, t.Work.Role, t.At, c.whose(o.by, o.write), o.change),
			[]int{o.selected.Event, o.written.Event, t.Event}
	}, t.Saga.Index, o.by)
}

// written takes the changes of a commit.
func (c *isolation) written(t *txn.Txn) {
	rules := c.rules.of(t.Work)
	if rules.kept == nil {
		return
	}
	var seen []touch
	for i := range t.Result.Replies {
		for _, change := range t.Result.Replies[i].Changes {
			table := change.Table
			named, visible := c.rules.selected[table]
			if !visible && !rules.kept[table.Index].Any() && (c.cells == nil || len(c.cells.owners) == 0) {
				continue
			}
			o := touch{row: row{table, change.Key()}, columns: change.Columns(), change: change, by: t.Saga.Index, write: t.Work, written: t.Moment}
			c.overwrite(t, &o, i)
			c.tellOwners(&o)
			o.statement = i
			if visible && (!change.Updates() || o.columns.And(named).Any()) {
				seen = append(seen, o)
			}
		}
	}
	if len(seen) > 0 {
		c.tellReaders(t, seen)
	}
}

// overwrite checks a write against what its own saga has missed, and remembers it if the saga may set those cells again.
func (c *isolation) overwrite(t *txn.Txn, o *touch, statement int) {
	rules, table := c.rules.of(t.Work), o.row.table.Index
	set, blind := store.AllColumns, store.Columns{}
	if o.change.Updates() {
		set = t.Result.Set(statement, o.change)
		blind = set.And(rules.blind[statement][table])
	}
	set = set.And(rules.kept[table])
	if !set.Any() {
		return
	}
	m := c.edit()
	w := m.memory(o.by)
	w.stale = remove(w.stale, func(other *touch) store.Columns {
		if other.row != o.row {
			return store.Columns{}
		}
		if other.columns.And(blind).Any() {
			c.lost(t, o, other, other.columns.And(blind))
		}
		return set
	})
	w.wrote = add(w.wrote, touch{row: o.row, columns: set, by: o.by, write: o.write, selected: t.Moment})
	if owners := m.owners[o.row]; !slices.Contains(owners, o.by) {
		m.owners[o.row] = append(slices.Clip(owners), o.by)
	}
}

func (c *isolation) lost(t *txn.Txn, mine, theirs *touch, columns store.Columns) {
	c.Report(key(LostUpdate, t.Work), func() (string, []int) {
		table, column := mine.row.table, 0
		for !columns.Has(column) {
			column++
		}
		return fmt.Sprintf("At %s %s set %s to %s in %s without reading it, and so overwrote %s, which at %s had made it %s.",
				t.At, c.whose(mine.by, t.Work), table.Columns[column], mine.change.New.At(column+1).Literal(), table.DescribeKey(mine.row.key),
				c.whose(theirs.by, theirs.write), theirs.written.At, theirs.change.New.At(column+1).Literal()),
			[]int{theirs.selected.Event, theirs.written.Event, t.Event}
	}, mine.by, theirs.by)
}

// tellOwners tells a change to the other sagas that have written its cells.
func (c *isolation) tellOwners(o *touch) {
	foreign := func(saga int32) bool { return saga != o.by }
	if !o.columns.Any() || c.cells == nil || !slices.ContainsFunc(c.cells.owners[o.row], foreign) {
		return
	}
	m := c.edit()
	c.spend(len(m.owners[o.row]) / cheapVisits)
	for _, saga := range m.owners[o.row] {
		w := m.memories[saga]
		for _, mine := range w.wrote {
			if foreign(saga) && mine.row == o.row {
				w.outdate(*o, o.columns.And(mine.columns), mine.selected)
			}
		}
	}
}

// tellReaders tells the writes of a commit to the sagas that have selected their cells, its own among them.
func (c *isolation) tellReaders(t *txn.Txn, writes []touch) {
	m := c.edit()
	for _, saga := range m.active {
		w := m.memories[saga]
		for i := range w.selections {
			s, before, later := &w.selections[i], t.Before, writes
			if saga == t.Saga.Index && s.work == t.Work {
				before = stateAt(t, s.index)
				later = slices.DeleteFunc(slices.Clone(writes), func(o touch) bool { return o.statement < s.index })
			}
			cells := c.selectsLater(t.DB, before, s, later)
			for j := 0; saga != t.Saga.Index && j < len(later); j++ {
				missed := later[j]
				missed.columns, missed.read, missed.selected = cells[j], s.work, s.Moment
				w.missed = add(w.missed, missed)
				if missed.columns.Any() && !w.retired {
					w.outdate(later[j], missed.columns.And(c.rules.of(s.work).kept[missed.row.table.Index]), s.Moment)
				}
			}
		}
	}
	w := m.memory(t.Saga.Index)
	m.join(w)
	w.writes = append(w.writes, writes...)
}

// cheapVisits is how many visits to a saga's memory cost as much as one question to the database.
const cheapVisits = 20

// outdate notes cells that another saga has changed. Only the first such change to each matters.
func (w *memory) outdate(t touch, columns store.Columns, since trace.Moment) {
	t.columns, t.selected = columns, since
	for _, known := range w.stale {
		if known.row == t.row {
			t.columns = t.columns.Without(known.columns)
		}
	}
	w.stale = add(w.stale, t)
}

// skew judges a saga that has retired, as a reader and as a writer, against those that retired before it.
func (c *isolation) skew(m *cells, w *memory) {
	for _, saga := range m.active {
		if other := m.memories[saga]; other.retired && other != w {
			c.skewed(w, other)
			c.skewed(other, w)
		}
	}
}

func (c *isolation) skewed(reader, writer *memory) {
	if !writer.completed {
		return
	}
	for _, saw := range reader.saw {
		for _, missed := range reader.missed {
			// To see one row as it once was is no skew, unless a column of it is ahead of another.
			apart := saw.row != missed.row || saw.change.Updates() && missed.change.Updates() && saw.columns.Without(missed.columns).Any()
			if saw.by != writer.saga || missed.by != writer.saga || !apart {
				continue
			}
			last := saw.read
			if missed.read.Index > last.Index {
				last = missed.read
			}
			c.Report(key(ReadSkew, last), func() (string, []int) {
				return fmt.Sprintf("%s saw half of %s. Its %s ran after %s %s, but its %s before %s %s.",
						c.plan.ID(reader.saga), c.plan.ID(writer.saga), saw.read.Role, c.whose(saw.by, saw.write), saw.change,
						missed.read.Role, c.whose(missed.by, missed.write), missed.change),
					[]int{saw.written.Event, saw.selected.Event, missed.selected.Event, missed.written.Event}
			}, reader.saga, writer.saga)
			return
		}
	}
}
