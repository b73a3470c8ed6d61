package txn

import (
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// NameRows names the data row by row, so that a saga's rows are part of its share. Unless a table is ordered, the same rows
// in another order are the same data. Call it before the first move.
func (d *Databases) NameRows(n *plan.Namer, ordered func(*store.Table) bool) {
	d.rowNamer, d.rows.owned = &rowNamer{n, ordered}, make([]store.Hash, d.plan.Sagas)
}

type rowNamer struct {
	*plan.Namer
	ordered func(*store.Table) bool
}

// rowSums names the data by sums of its rows' hashes.
type rowSums struct {
	// owned has the rows that hold each saga's id, and rest the others.
	owned []store.Hash
	rest  store.Hash
	// tangled counts the rows that hold the ids of two sagas.
	tangled int
}

func (r *rowSums) CopyFrom(from *rowSums) {
	r.owned, r.rest, r.tangled = state.Copy(r.owned, from.owned), from.rest, from.tangled
}

func (r *rowSums) hash(h *state.Hasher) {
	for saga, sum := range r.owned {
		h.Add(int32(saga), sum)
	}
	h.Add(trace.NoSaga, r.rest)
	h.Tangled = h.Tangled || r.tangled != 0
}

func (r *rowSums) add(n *rowNamer, changes []store.Change) {
	for _, c := range changes {
		r.count(n, c.Table, c.Old, -1)
		r.count(n, c.Table, c.New, +1)
	}
}

// count adds a row to its sum, or takes it out.
func (r *rowSums) count(n *rowNamer, table *store.Table, row store.Row, sign int) {
	if row == "" {
		return
	}
	if !n.ordered(table) {
		row = row.Cells()
	}
	sum := &r.rest
	n.Own, n.Tangled = n.Owner(row), false
	if n.Own >= 0 {
		sum = &r.owned[n.Own]
	}
	h := n.Row(store.HashOf(table.Schema.Name).Mix(uint64(table.Index)), row)
	if sign < 0 {
		*sum = sum.Minus(h)
	} else {
		*sum = sum.Plus(h)
	}
	if n.Tangled {
		r.tangled += sign
	}
}
