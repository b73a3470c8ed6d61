package serial

import (
	"cmp"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// base is the data without the sagas on trial, as it was when they first met. It takes commits back from the data as it is now:
// theirs, and those of bystanders that came later and conflict with them.
func (t *trial) base(bystanders []*Saga) map[plan.NodeID]*store.State {
	taken, met := slices.Clone(t.all), t.firstMeeting()
	for _, o := range bystanders {
		for _, c := range o.Commits {
			follows := func(s *Saga) bool { return s.before(c) != nil }
			if c.Seq > met && len(c.changes()) > 0 && !slices.Contains(t.sagas, o) && slices.ContainsFunc(t.sagas, follows) {
				taken = append(taken, c)
			}
		}
	}
	data, _ := takeBack(t.world, taken)
	// A replay may get to services that the run did not.
	for id := range plan.NodeID(t.plan.Services) {
		data[id] = cmp.Or(data[id], t.world.Data(id))
	}
	return data
}

// patch is a change to one service's data.
type patch struct {
	service plan.NodeID
	store.Change
}

// takeBack gives the data of some commits' services without them, and the changes that lead there. It sorts the commits.
func takeBack(world World, taken []*Commit) (data map[plan.NodeID]*store.State, patches []patch) {
	slices.SortFunc(taken, func(a, b *Commit) int { return cmp.Compare(b.Seq, a.Seq) })
	data, places := map[plan.NodeID]*store.State{}, map[store.RowID]int{}
	for _, c := range taken {
		id := c.service()
		data[id] = world.Data(id)
		for _, change := range slices.Backward(c.changes()) {
			row := change.RowID()
			if _, known := places[row]; !known {
				now := world.DB(id).Find(data[id], change.Table, change.Row())
				places[row], patches = len(patches), append(patches, patch{id, store.Change{Table: change.Table, Old: now, New: now}})
			}
			p := &patches[places[row]]
			p.New = without(p.New, change)
		}
	}
	world.Spend(2 * len(patches))
	for _, p := range patches {
		if p.Old != p.New {
			data[p.service] = world.DB(p.service).Patch(data[p.service], p.Change)
		}
	}
	return data, patches
}

// firstMeeting is the Seq of the first commit that conflicts with an earlier one of another saga on trial.
func (t *trial) firstMeeting() int {
	for _, c := range t.all {
		if slices.ContainsFunc(t.sagas, func(s *Saga) bool { return s.Index != c.Saga && s.before(c) != nil }) {
			return c.Seq
		}
	}
	return t.all[len(t.all)-1].Seq
}

// without takes a change back from a row. What others have since added to a number stays.
func without(row store.Row, c store.Change) store.Row {
	if !c.Updates() || row == "" || row == c.New {
		return c.Old
	}
	changed := c.Columns()
	for column := range c.Table.Columns {
		if changed.Has(column) {
			row = row.WithCell(column, minus(row.Cell(column), c.Old.Cell(column), c.New.Cell(column)))
		}
	}
	return row
}

// minus takes the step from was to became out of a value.
func minus(v, was, became store.Value) store.Value {
	switch {
	case v == became || !v.Numeric() || !was.Numeric() || !became.Numeric():
		return was
	case v.Kind() == store.Integer && was.Kind() == store.Integer && became.Kind() == store.Integer:
		return store.Int(v.Int() - became.Int() + was.Int())
	}
	return store.Float(v.Number() - became.Number() + was.Number())
}
