package store

import "slices"

// Reversed is the changes that take these back, the last first.
func Reversed(changes ...Change) []Change {
	back := make([]Change, len(changes))
	for i, c := range changes {
		back[len(back)-1-i] = Change{c.Table, c.New, c.Old}
	}
	return back
}

// Patch is state s with rows as the changes leave them. No trigger fires, and a row that would clash with one of them is gone.
func (db *DB) Patch(s *State, changes ...Change) *State {
	for _, c := range changes {
		tx := c.Table.put
		if c.New == "" {
			tx = c.Table.remove
		}
		if res, err := db.Run(s, tx, Args{Values: c.Row()}); err == nil {
			s = res.Next
		}
	}
	return s
}

// PatchCost is about how many patches it takes to ask something at the end of n of them, and to come back.
func PatchCost(n int) int {
	if n < deepest {
		return 0
	}
	return n
}

// alters says whether a SELECT has another result in one state than in the other.
func (db *DB) alters(a, b *State, selection *Statement, args Args) bool {
	if a.Hash == b.Hash {
		return false
	}
	x, errX := db.Run(a, selection.Alone, args)
	y, errY := db.Run(b, selection.Alone, args)
	if errX != nil || errY != nil {
		return (errX == nil) != (errY == nil)
	}
	return x.Replies[0].All != y.Replies[0].All
}

// Decides says whether the row of a change decides a SELECT in state s: whether its result would be another without that row.
func (db *DB) Decides(s *State, selection *Statement, args Args, c Change) bool {
	return db.alters(s, db.Patch(s, Change{Table: c.Table, Old: c.Row()}), selection, args)
}

// Deciding says for each change whether its row decides a SELECT in state s, or would once changed: alone, or else with the others.
func (db *DB) Deciding(s *State, selection *Statement, args Args, changes []Change) []bool {
	deciding := make([]bool, len(changes))
	var idle []Change
	for i, c := range changes {
		// The changed row is weighed against its own absence, so that a row which it pushed out counts for nothing.
		deciding[i] = db.Decides(s, selection, args, c) || c.New != "" && db.Decides(db.Patch(s, c), selection, args, c)
		if !deciding[i] {
			idle = append(idle, c)
		}
	}
	if len(idle) < 2 {
		return deciding
	}
	together := db.together(s, selection, args, idle)
	for i := range deciding {
		if !deciding[i] {
			deciding[i], together = together[0], together[1:]
		}
	}
	return deciding
}

// together finds the changes that alter a SELECT only in company, as two that each take away one of the rows behind an EXISTS.
func (db *DB) together(s *State, selection *Statement, args Args, changes []Change) []bool {
	needed := make([]bool, len(changes))
	all := db.Patch(s, changes...)
	if !db.alters(all, s, selection, args) || !db.alters(all, db.Patch(all, Reversed(changes...)...), selection, args) {
		return needed
	}
	for i := 0; i < len(changes) && PatchCost(len(changes)) == 0; i++ {
		needed[i] = db.alters(all, db.Patch(all, Reversed(changes[i])...), selection, args)
	}
	// Where each could be spared, or they are too many to try, none is more to blame than another.
	if !slices.Contains(needed, true) {
		return slices.Repeat([]bool{true}, len(changes))
	}
	return needed
}

// Find is what state s has under the key of a row, or no row.
func (db *DB) Find(s *State, t *Table, row Row) Row {
	res, err := db.Run(s, t.remove, Args{Values: row})
	if err != nil || len(res.Changes) == 0 {
		return ""
	}
	return res.Changes[0].Old
}
