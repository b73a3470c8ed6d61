package check

import (
	"slices"

	"sagasim/sim/subset"
	"sagasim/store"
)

// Releasers lists the sagas, of those that are waiting themselves, whose undos would make a `wait` true:
// each alone or, if none would, together.
func (c *Checker) Releasers(t *Txn, waiting func(run int32) bool) []int32 {
	if !c.rules.of(t.Work).releasable {
		return nil
	}
	var all []int32
	writers, places := c.writers[t.Work.Action.Node.ID], map[int32][]int{}
	for i, w := range writers {
		if w.run != t.Saga.Run && waiting(w.run) {
			if places[w.run] = append(places[w.run], i); len(places[w.run]) == 1 {
				all = append(all, w.run)
			}
		}
	}
	if len(all) <= subset.Few {
		// The work for a few is bounded, and a steady queue of them should not use up the budget.
		defer func(spent int) { c.questions = spent }(c.questions)
	}
	ways := map[int32]store.Hash{}
	releases := func(runs []int32) bool {
		var undone []int
		for _, run := range runs {
			undone = append(undone, places[run]...)
		}
		slices.Sort(undone)
		state := t.Before
		for _, i := range slices.Backward(undone) {
			w := writers[i]
			if res := c.supposeWork(t.DB, state, w, w.action.UndoneBy, t.At); res != nil {
				if state = res.Next; len(runs) == 1 {
					ways[w.run] = ways[w.run].Then(subset.Way(res.Changes))
				}
			}
		}
		res := c.suppose(t.DB, state, t.Work.Action.Wait.Tx, t.Args)
		return res != nil && !res.Refused()
	}
	// A `wait` that is true already is only waiting for its turn.
	if len(all) == 0 || releases(nil) {
		return nil
	}
	alone := slices.DeleteFunc(slices.Clone(all), func(run int32) bool { return !releases([]int32{run}) })
	// To sort out a crowd is quadratic, and after the first deadlock it could only add to the count.
	if len(alone) > 0 || len(all) == 1 || len(all) > subset.Few && c.Has(Deadlock) {
		return alone
	}
	if needed := subset.Needed(all, releases); needed != nil {
		return needed
	}
	// One saga's undo may take away what the others give back.
	groups := subset.Groups(all, func(run int32) store.Hash { return ways[run] })
	if some := subset.Some(groups, releases); some != nil {
		return subset.Needed(some, releases)
	}
	return nil
}
