package check

import "slices"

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
	releases := func(runs []int32) bool {
		var undone []int
		for _, run := range runs {
			undone = append(undone, places[run]...)
		}
		slices.Sort(undone)
		state := t.Before
		for _, i := range slices.Backward(undone) {
			state = c.after(t.DB, state, writers[i], writers[i].action.UndoneBy, t.At)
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
	if len(alone) > 0 || len(all) == 1 || len(all) > fewWriters && c.Has(Deadlock) {
		return alone
	}
	return Needed(all, releases)
}

// Needed gives those of a set that are enough together, and none that could be spared. It is nil if even all are not enough.
func Needed[T any](all []T, enough func([]T) bool) []T {
	if !enough(all) {
		return nil
	}
	for i := 0; i < len(all); {
		if rest := slices.Delete(slices.Clone(all), i, i+1); enough(rest) {
			all = rest
		} else {
			i++
		}
	}
	return all
}
