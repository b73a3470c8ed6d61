package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/txn"
	"sagasim/store"
)

// An undo that changes nothing leaves its do standing, unless something else has changed the do's rows since.
// So what the do left in those rows is part of a state. That tells in which order sagas wrote to a row, and so makes many more states.
// A search may leave it out for as long as no such undo is excused.

// ExcusedUndoError stops a search that has left the rows of this do out of its states.
type ExcusedUndoError struct{ Do *plan.Work }

func (e *ExcusedUndoError) Error() string {
	return "it may matter how " + e.Do.Role + " has left its rows"
}

// ForgetRows leaves the rows of some dos out of the hash. The checks fail with an ExcusedUndoError where that could show.
func (c *Checks) ForgetRows(h *state.Hasher, dos plan.WorkSet) {
	h.Forgotten = dos
	c.atomicity.excused = func(do *plan.Work) {
		if dos.Has(do) {
			c.view.Kernel.Fail(&ExcusedUndoError{do})
		}
	}
}

// untouched says that every row which a do has changed is still as that left it, in the data that its undo meets.
func untouched(undo *txn.Txn, do *store.Result) bool {
	checked := map[store.RowID]bool{}
	for _, c := range slices.Backward(do.Changes) {
		if r := c.RowID(); !checked[r] {
			checked[r] = true
			if undo.DB.Find(undo.Before, c.Table, c.Row()).Cells() != c.New.Cells() {
				return false
			}
		}
	}
	return true
}

// hashRows goes on with the rows as a do has left them.
func (e *effect) hashRows(h *state.Hasher, tag store.Hash) (sum store.Hash) {
	for _, c := range e.result.Changes {
		sum = sum.Plus(h.Row(tag.Mix(uint64(c.Table.Index)<<1|state.Bits(c.New == "")), c.Row().Cells()))
	}
	return sum
}
