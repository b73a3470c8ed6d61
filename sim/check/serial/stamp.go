package serial

import (
	"slices"

	"sagasim/store"
)

// stamped says that a cell only records who wrote it last, or when. The other replay shows whether its value rests on the data.
func (f *fate) stamped(column int, other *replay) bool {
	e := f.writer(column)
	if e == nil {
		return false
	}
	blind := false
	if other != nil && other.turnOf(e.turn.Commit) != nil {
		blind = slices.ContainsFunc(other.turnOf(e.turn.Commit).result.Changes, func(c store.Change) bool {
			return c.Table == e.Table && c.New != "" && c.New.Cell(column) == e.New.Cell(column)
		})
	}
	return f.replay.stamps(e, column, blind)
}

// retimed says that two replays leave a cell otherwise only because their last writers ran at different times, as with a sliding expiry.
func (f *fate) retimed(o *fate, column int) bool {
	mine, theirs := f.writer(column), o.writer(column)
	if mine == nil || theirs == nil || !theirs.turn.Work.SQL.Clock() {
		return false
	}
	u := theirs.turn
	return o.replay.rerun(theirs, column, u.Work.SQL.At(u.args, mine.turn.At)) == f.last.Cell(column)
}

// rerun is what an edit would have left in a cell with other arguments. It is empty if its transaction would have gone another way.
func (r *replay) rerun(e *edit, column int, args store.Args) store.Value {
	u := e.turn
	res := r.ask(u.Commit, u.before, u.Work.SQL.Tx, args)
	if res == nil {
		return ""
	}
	for _, c := range slices.Backward(res.Changes) {
		if c.Table == e.Table && c.New != "" && c.Key() == e.Key() {
			return c.New.Cell(column)
		}
	}
	return ""
}

// stamps says that an edit gives a cell its saga's id, the time, a generated key or, if it is blind to the data, a throw of dice.
func (r *replay) stamps(e *edit, column int, blind bool) bool {
	u, value := e.turn, e.New.Cell(column)
	if e.access().Stamped.Has(column) || value == r.saga(u.Saga).ID && store.IndexOfName(u.Work.SQL.Tx.Params, "saga") >= 0 {
		return true
	}
	// No real key is this far from another, so a cell that follows the shift is made from the key.
	const shift = 1 << 40
	args, copied := u.args, false
	for i, a := range u.takes {
		if a != nil && a.generated {
			args.Values, copied = args.Values.With(i, store.Int(a.value.Int()+shift)), copied || a.value == value
		}
	}
	if blind && u.Work.SQL.Tx.Random() {
		args.Seed++
	}
	if args == u.args {
		return false
	}
	shifted := r.rerun(e, column, args)
	if shifted == "" {
		// A foreign key or a guard has seen through the shift.
		res := r.ask(u.Commit, u.before, u.Work.SQL.Tx, args)
		return copied && res != nil && res.Refused()
	}
	return shifted != value
}
