package check

import (
	"slices"

	"sagasim/sim/subset"
	"sagasim/sim/txn"
	"sagasim/store"
)

// releasers lists the sagas, of those that are waiting themselves, whose undos would make a `wait` true:
// each alone or, if none would, together.
func (c *isolation) releasers(t *txn.Txn, waiting func(saga int32) bool) []int32 {
	if !c.rules.of(t.Work).releasable {
		return nil
	}
	var all []int32
	writers, places := c.writersAt(t.Work.Action.Node.ID), map[int32][]int{}
	for i, w := range writers {
		if w.saga != t.Saga.Index && waiting(w.saga) {
			places[w.saga] = append(places[w.saga], i)
			if len(places[w.saga]) == 1 {
				all = append(all, w.saga)
			}
		}
	}
	if len(all) <= subset.Few {
		// The work for a few is bounded, and a steady queue of them should not use up the budget.
		defer func(spent int) { c.questions = spent }(c.questions)
	}
	ways := map[int32]store.Hash{}
	releases := func(sagas []int32) bool {
		var undone []int
		for _, saga := range sagas {
			undone = append(undone, places[saga]...)
		}
		slices.Sort(undone)
		state := t.Before
		for _, i := range slices.Backward(undone) {
			w := writers[i]
			if res := c.supposeWork(t.DB, state, w, w.action.UndoneBy, t.At); res != nil {
				state = res.Next
				if len(sagas) == 1 {
					ways[w.saga] = ways[w.saga].Then(subset.Way(res.Changes))
				}
			}
		}
		res := c.Suppose(t.DB, state, t.Work.Action.Wait.Tx, t.Args)
		return res != nil && !res.Refused()
	}
	// A `wait` that is true already is only waiting for its turn.
	if len(all) == 0 || releases(nil) {
		return nil
	}
	alone := slices.DeleteFunc(slices.Clone(all), func(saga int32) bool { return !releases([]int32{saga}) })
	// To sort out a crowd is quadratic, and after the first deadlock it could only add to the count.
	if len(alone) > 0 || len(all) == 1 || len(all) > subset.Few && c.Has(Deadlock) {
		return alone
	}
	if needed := subset.Needed(all, releases); needed != nil {
		return needed
	}
	// One saga's undo may take away what the others give back.
	groups := subset.Groups(all, func(saga int32) store.Hash { return ways[saga] })
	if groups == nil {
		c.Incomplete = "too many waiting sagas could release one `wait`, in too many ways, for the deadlock check to try them; spread their starts out"
	}
	if some := subset.Some(groups, releases); some != nil {
		return subset.Needed(some, releases)
	}
	return nil
}
