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

// stamps says that an edit gives a cell its saga's id, the time, a generated key or, if it is blind to the data, a throw of dice.
func (r *replay) stamps(e *edit, column int, blind bool) bool {
	u, value := e.turn, e.New.Cell(column)
	if e.access().Stamped.Has(column) || value == r.saga(u.Saga).ID {
		return true
	}
	// No real key is this far from another, so a cell that follows the shift is a copy.
	const shift = 1 << 40
	args := u.args
	for i, a := range u.takes {
		if a != nil && a.generated && a.value == value {
			args.Values = args.Values.With(i, store.Int(value.Int()+shift))
		}
	}
	if blind && u.Work.SQL.Tx.Random() {
		args.Seed++
	}
	if args == u.args {
		return false
	}
	res, place := r.ask(u.Commit, u.before, u.Work.SQL.Tx, args), slices.Index(u.result.Changes, e.Change)
	return res != nil && len(res.Changes) == len(u.result.Changes) && res.Changes[place].New.Cell(column) != value
}
