package check

import (
	"maps"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// cells is what lost updates, fuzzy reads and read skew are found from: who has selected and written what.
type cells struct {
	memories map[int32]*memory
	// owners lists for each row the sagas that have written it and may set it again, so that a write visits no others. Like active, it is an index.
	owners map[row][]int32 `hash:"-"`
	// active lists the sagas that have selected something, or written something that can be selected.
	active []int32 `hash:"-"`
}

type row struct {
	table *store.Table
	key   store.Row
}

// memory is the memory of one saga.
type memory struct {
	saga       int32
	selections []selection
	// writes are its changes that a SELECT could see, and wrote the cells of its own that it may set again.
	writes, wrote []touch
	// stale are others' changes to cells since it last selected or wrote them, and missed since it last selected them.
	// saw are those that it selected after.
	stale, missed, saw []touch
	retired            bool
	// completed is hashed as the saga's outcome.
	completed bool `hash:"-"`
}

// touch is some cells of one row, and the write that changed them.
type touch struct {
	row     row
	columns store.Columns
	change  store.Change
	by      int32
	write   *plan.Work
	// written and selected are for the stories.
	written, selected trace.Moment `hash:"-"`
	// statement is the one of the write that made the change. Only that commit asks.
	statement int `hash:"-"`
	// read is the work that selected them, in missed and saw.
	read *plan.Work
}

// edit gives cells that no other state shares.
func (c *isolation) edit() *cells {
	switch {
	case c.cells == nil:
		c.cells = &cells{memories: map[int32]*memory{}, owners: map[row][]int32{}}
	case c.shared:
		c.cells = &cells{maps.Clone(c.cells.memories), maps.Clone(c.cells.owners), slices.Clone(c.cells.active)}
		for saga := range int32(c.plan.Sagas) {
			if w := c.cells.memories[saga]; w != nil {
				c.cells.memories[saga] = &memory{
					saga, slices.Clone(w.selections), slices.Clone(w.writes), slices.Clone(w.wrote),
					slices.Clone(w.stale), slices.Clone(w.missed), slices.Clone(w.saw), w.retired, w.completed,
				}
			}
		}
	}
	c.shared = false
	return c.cells
}

func (m *cells) memory(saga int32) *memory {
	if m.memories[saga] == nil {
		m.memories[saga] = &memory{saga: saga}
	}
	return m.memories[saga]
}

func (m *cells) join(w *memory) {
	if len(w.selections)+len(w.writes) == 0 {
		m.active = append(m.active, w.saga)
	}
}

// add puts cells in a list, beside those of the same row, write and read.
func add(list []touch, t touch) []touch {
	if !t.columns.Any() {
		return list
	}
	for i, o := range list {
		if o.row == t.row && o.by == t.by && o.write == t.write && o.read == t.read && o.change.Updates() == t.change.Updates() {
			list[i].columns = o.columns.Or(t.columns)
			return list
		}
	}
	return append(list, t)
}

// remove takes out of a list the cells that gone gives for each entry.
func remove(list []touch, gone func(*touch) store.Columns) []touch {
	for i := range list {
		list[i].columns = list[i].columns.Without(gone(&list[i]))
	}
	return slices.DeleteFunc(list, func(t touch) bool { return !t.columns.Any() })
}

// subtract is remove, with the cells of each entry at hand.
func subtract(list []touch, cells []store.Columns) []touch {
	return remove(list, func(*touch) (gone store.Columns) {
		gone, cells = cells[0], cells[1:]
		return gone
	})
}

func (c *isolation) retireCells(s *plan.Saga, outcome scenarios.Outcome) {
	if c.cells == nil || c.cells.memories[s.Index] == nil {
		return
	}
	m := c.edit()
	w := m.memories[s.Index]
	for _, t := range w.wrote {
		others := slices.DeleteFunc(slices.Clone(m.owners[t.row]), func(saga int32) bool { return saga == s.Index })
		m.owners[t.row] = others
		if len(others) == 0 {
			delete(m.owners, t.row)
		}
	}
	w.wrote, w.stale, w.retired, w.completed = nil, nil, true, outcome == scenarios.Completed
	if len(w.selections)+len(w.writes) == 0 {
		delete(m.memories, s.Index)
		return
	}
	c.skew(m, w)
	m.forget()
}

// forget drops the retired sagas that no saga which is still running can be skewed with.
func (m *cells) forget() {
	needed := map[int32]bool{}
	for _, saga := range m.active {
		w := m.memories[saga]
		if !w.retired {
			needed[saga] = true
			for _, t := range w.missed {
				needed[t.by] = true
			}
			continue
		}
		for _, t := range w.saw {
			if writer := m.memories[t.by]; writer != nil && !writer.retired {
				needed[saga] = true
			}
		}
	}
	m.active = slices.DeleteFunc(m.active, func(saga int32) bool {
		if !needed[saga] {
			delete(m.memories, saga)
		}
		return !needed[saga]
	})
}

func (m *cells) hash(h *state.Hasher) {
	n := h.Namer
	for saga := range int32(h.Plan.Sagas) {
		w := m.memories[saga]
		if w == nil {
			continue
		}
		n.Own = w.saga
		var sum store.Hash
		for i := range w.selections {
			sum = sum.Plus(w.selections[i].hash(n))
		}
		for i, list := range [...][]touch{w.writes, w.wrote, w.stale, w.missed, w.saw} {
			for j := range list {
				sum = sum.Plus(list[j].hash(uint64(i), n))
			}
		}
		if w.retired {
			sum = sum.Mix(1)
		}
		h.Add(saga, sum.Mix(2))
	}
}

func (t *touch) hash(list uint64, n *plan.Namer) store.Hash {
	h := store.Hash{}.Mix(list<<48 | uint64(t.write.Action.Node.ID)<<32 | uint64(t.row.table.Index))
	h = n.Saga(h.Mix(t.columns[0]).Mix(t.columns[1]^t.columns[2]*3^t.columns[3]*5), t.by)
	if t.read != nil {
		h = h.Mix(uint64(t.read.Index))
	}
	// What the row was decides whether a later SELECT has seen the change.
	return n.Row(n.Row(h, t.row.key), t.change.Old.Cells())
}
