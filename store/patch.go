package store

import (
	"maps"
	"slices"
)

// Apply commits an open transaction on top of a state. It gives a Result for each Then, each of which goes on from the last.
// The caller keeps each Next in turn. The error is an *Error.
func (db *DB) Apply(committed *State, o *Open) ([]*Result, error) {
	if o == nil {
		return nil, nil
	}
	results := make([]*Result, len(o.legs))
	for i := range o.legs {
		l := &o.legs[i]
		res := l.result()
		res.Next = committed
		if len(res.Changes) > 0 || len(l.drawn) > 0 {
			stored, err := db.Run(committed, db.Schema.concurrent.patch, Args{Values: encodePatch(l.drawn, res.Changes)})
			if err != nil {
				return nil, err
			}
			if stored.Refused() {
				return nil, misfit()
			}
			res.Next, res.Altered = stored.Next, stored.Altered
		}
		results[i], committed = res, res.Next
	}
	return results, nil
}

func misfit() *Error {
	return &Error{Message: "internal error: a transaction's writes do not fit the state that it commits on"}
}

// encodePatch spells the counters as a blob, and then the changes as the log does.
func encodePatch(drawn counters, changes []Change) Row {
	var pairs []byte
	for _, t := range slices.SortedFunc(maps.Keys(drawn), func(a, b *Table) int { return a.Index - b.Index }) {
		pairs = AppendInt(AppendInt(pairs, int64(t.Index)), drawn[t])
	}
	patch := Append(nil, blobOf(Row(pairs)))
	for _, c := range changes {
		patch = AppendInt(patch, int64(c.Table.Index))
		patch = Append(Append(patch, blobOf(c.Old)), blobOf(c.New))
	}
	return Row(patch)
}

// store runs the transaction that patches.
func (db *DB) store(patch Row, res *Result) *Error {
	pairs, log := patch.Next()
	res.Changes = db.Schema.appendChanges(nil, log)
	wanted, err := db.counters()
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(Row(pairs[headLen:]).Values(), 2) {
		t := db.Schema.Tables[pair[0].Int()]
		wanted[t] = max(wanted[t], pair[1].Int())
	}
	made, err := db.rewrite(res.Changes)
	if err != nil {
		return err
	}
	// The state's hash comes from the changes, so they must be just what has happened.
	if gone, come := netOf(append(Reversed(made...), res.Changes...)); len(gone)+len(come) > 0 {
		return misfit()
	}
	_, err = db.setCounters(wanted)
	return err
}
