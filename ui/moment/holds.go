package moment

import (
	"cmp"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// hold is a saga's lock on a row.
type hold struct {
	row  *Row
	node plan.NodeID
	// open is the transaction that has taken it, and nil once that is prepared.
	open *trace.Transaction
}

// holds has the locks of each saga, from which the rows get their Holders.
type holds map[int32][]hold

// fold takes the i-th event of a run.
func (h holds) fold(f *folder, i int, e *trace.Event) {
	tx := f.Transactions[i]
	ofTx := func(o hold) bool { return tx != nil && o.open == tx }
	switch e.Kind {
	case trace.Locked:
	case trace.Executed:
		h.take(f, e, tx)
		// No event tells that this one has ended.
		if i == tx.Last {
			h.release(f, e.Saga, ofTx)
		}
	case trace.Prepared:
		for j, o := range h[e.Saga] {
			if ofTx(o) {
				h[e.Saga][j].open = nil
			}
		}
		h.take(f, e, nil)
	case trace.Released:
		h.release(f, e.Saga, func(o hold) bool { return o.node == e.Node && o.open == nil || ofTx(o) })
	case trace.Down:
		pooled := f.Plan.OneTransaction() && e.Node == f.Plan.Coordinator
		for saga := range h {
			h.release(f, saga, func(o hold) bool { return o.open != nil && (o.node == e.Node || pooled) })
		}
	default:
		h.release(f, e.Saga, ofTx)
	}
}

// take locks the rows that an event changes or names. One that it inserts is not in its table yet.
func (h holds) take(f *folder, e *trace.Event, open *trace.Transaction) {
	ids := slices.Clone(e.Locks)
	for _, c := range e.Changes {
		if c.Old != "" {
			ids = append(ids, store.RowID{Table: c.Table, Key: c.Table.KeyOf(c.Old)})
		}
	}
	for _, id := range ids {
		if row := f.rows[rowKey{f.tables[id.Table], id.Key}]; row != nil {
			h[e.Saga] = append(h[e.Saga], hold{row, e.Node, open})
			holders := cmp.Or(f.holders[row], new([]int32))
			f.holders[row] = holders
			set(f.j, holders, append(slices.Clip(*holders), e.Saga))
		}
	}
}

func (h holds) release(f *folder, saga int32, ends func(hold) bool) {
	h[saga] = slices.DeleteFunc(h[saga], func(o hold) bool {
		if !ends(o) {
			return false
		}
		holders := f.holders[o.row]
		i := slices.Index(*holders, saga)
		set(f.j, holders, slices.Delete(slices.Clone(*holders), i, i+1))
		return true
	})
	if len(h[saga]) == 0 {
		delete(h, saga)
	}
}

// Holders lists the sagas that have a row locked.
func (m *Moment) Holders(row *Row) []int32 {
	if m.holders[row] == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(*m.holders[row])))
}
