package serial

import (
	"math"
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// fate is what became of one row in a replay.
type fate struct {
	store.RowID
	replay      *replay
	first, last store.Row
	edits       []edit
	// numbered says that it was inserted under a number of SQLite's choosing, and so is known by its contents alone.
	numbered bool
}

// edit is one change of a turn.
type edit struct {
	turn      *turn
	statement int
	store.Change
}

func (e *edit) access() *store.Access {
	return &e.turn.Work.SQL.Tx.Statements[e.statement].Access[e.Table.Index]
}

func (u *turn) edits() []edit {
	if u.edited != nil {
		return u.edited
	}
	u.edited = make([]edit, 0, len(u.result.Changes))
	for i, reply := range u.result.Replies {
		for _, c := range reply.Changes {
			u.edited = append(u.edited, edit{u, i, c})
		}
	}
	return u.edited
}

// fates lists the rows that a replay has written, but for the records of aborted sagas.
func (r *replay) fates() []*fate {
	return slices.DeleteFunc(r.written(), func(f *fate) bool { return f.record() || f.numbered && f.last == "" })
}

// record says that an aborted saga has inserted the row, and nobody else has written it.
func (f *fate) record() bool {
	return f.first == "" && !f.shared() && f.replay.saga(f.edits[0].turn.Saga).Outcome == scenarios.Aborted
}

func (r *replay) written() []*fate {
	var all []*fate
	current := map[store.RowID]*fate{}
	for _, u := range r.turns {
		for _, e := range u.edits() {
			id := e.RowID()
			numbered := e.Old == "" && (len(e.Table.Key) == 0 || e.access().Numbered)
			if current[id] == nil || numbered {
				current[id] = &fate{RowID: id, replay: r, first: e.Old, numbered: numbered}
				all = append(all, current[id])
			}
			f := current[id]
			f.last, f.edits = e.New, append(f.edits, e)
		}
	}
	return all
}

// shared says that several sagas have written the row.
func (f *fate) shared() bool {
	return slices.ContainsFunc(f.edits, func(e edit) bool { return e.turn.Saga != f.edits[0].turn.Saga })
}

// untouched is the fate of the same row in a replay that has not written it.
func (f *fate) untouched() *fate { return &fate{RowID: f.RowID, first: f.first, last: f.first} }

// difference is a row that two replays leave otherwise. Column is the first that differs, or -1 if one of them lacks the row.
type difference struct {
	got, want *fate
	column    int
}

func (d *difference) shared() bool { return d.got.shared() || d.want.shared() }

// differences compares what two replays leave, aside from what only records their order.
func differences(got, want *replay) (found []difference) {
	others := want.fates()
	var unmatched []*fate
	take := func(match func(*fate) bool) *fate {
		i := slices.IndexFunc(others, match)
		if i < 0 {
			return nil
		}
		o := others[i]
		others = slices.Delete(others, i, i+1)
		return o
	}
	compare := func(f, o *fate) {
		if column, differs := f.differs(o); differs {
			found = append(found, difference{f, o, column})
		}
	}
	fates := got.fates()
	got.world.Spend(len(fates) * len(others) / cheapVisits)
	for _, f := range fates {
		o := take(f.sameRow)
		switch {
		case o != nil:
			compare(f, o)
		case f.numbered:
			unmatched = append(unmatched, f)
		default:
			compare(f, f.untouched())
		}
	}
	for _, f := range unmatched {
		o := take(func(o *fate) bool { return o.numbered && o.Table == f.Table })
		if o == nil {
			o = f.untouched()
		}
		compare(f, o)
	}
	for _, o := range others {
		compare(o.untouched(), o)
	}
	return found
}

// cheapVisits is how many comparisons of rows cost as much as one question to the database.
const cheapVisits = 200

func (f *fate) sameRow(o *fate) bool {
	if !f.numbered || !o.numbered {
		return f.RowID == o.RowID && f.numbered == o.numbered
	}
	if f.Table != o.Table {
		return false
	}
	_, differs := f.differs(o)
	return !differs
}

func (f *fate) differs(o *fate) (column int, differs bool) {
	if f.last == "" || o.last == "" {
		return -1, f.last != o.last
	}
	for column := range f.Table.Columns {
		number := f.numbered && column == f.Table.Serial
		if number || same(f.last.Cell(column), o.last.Cell(column)) {
			continue
		}
		stamps := f.stamped(column, o.replay) && o.stamped(column, f.replay)
		if !stamps && !f.retimed(o, column) {
			return column, true
		}
	}
	return 0, false
}

// same lets sums of fractions differ by their rounding.
func same(a, b store.Value) bool {
	const rounding = 1e-9
	if a == b || !a.Numeric() || !b.Numeric() || a.Kind() == store.Integer && b.Kind() == store.Integer {
		return a == b
	}
	return math.Abs(a.Number()-b.Number()) <= rounding*max(1, math.Abs(a.Number()))
}

// writer is the last edit that changed a column, or nil.
func (f *fate) writer(column int) *edit {
	for i, e := range slices.Backward(f.edits) {
		if column < 0 || e.Columns().Has(column) {
			return &f.edits[i]
		}
	}
	return nil
}

// surplus finds a difference by which one replay leaves more rows in a table than the other, or nil.
func surplus(found []difference) *difference {
	balance := map[*store.Table]int{}
	for _, d := range found {
		switch {
		case d.got.last == "":
			balance[d.got.Table]--
		case d.want.last == "":
			balance[d.got.Table]++
		}
	}
	for i, d := range found {
		if d.column < 0 && balance[d.got.Table] != 0 {
			return &found[i]
		}
	}
	return nil
}
