package store

import (
	"slices"
)

// history is what unseen commits have done to one row.
type history struct {
	// Change leads from the version in the snapshot to the latest.
	Change
	// deleted and rekeyed say that the row was at some time deleted, or given another key. The first implies the second.
	deleted, rekeyed bool
}

type histories struct {
	byRow map[resource]*history
	all   []*history
}

func historiesOf(around Around) (hs histories) {
	if len(around.Unseen) > 0 {
		hs.byRow = map[resource]*history{}
	}
	for _, c := range around.Unseen {
		r := rowResource(c.Table, c.Row())
		h := hs.byRow[r]
		if h == nil {
			h = &history{Change: c}
			hs.byRow[r], hs.all = h, append(hs.all, h)
		}
		h.New = c.New
		h.deleted = h.deleted || c.New == ""
		h.rekeyed = h.rekeyed || c.Old != "" && c.lockMode() == forUpdate
	}
	for _, id := range around.Exclusive {
		if h := hs.byRow[resource{table: id.Table, key: id.Key}]; h != nil {
			h.rekeyed = true
		}
	}
	return hs
}

func (hs histories) touch(t *Table) bool {
	return slices.ContainsFunc(hs.all, func(h *history) bool { return h.Table == t })
}

// concerns gives the history of a row, unless that leaves the lock alone: FOR KEY SHARE minds only the row's keys.
func (hs histories) concerns(l lock) *history {
	if h := hs.byRow[l.resource]; h != nil && h.Old != "" && (l.mode != forKeyShare || h.rekeyed) {
		return h
	}
	return nil
}

func (hs histories) deleted(r resource) bool { return hs.byRow[r] != nil && hs.byRow[r].deleted }

// lockMode is the one that an update or a delete needs.
func (c Change) lockMode() lockMode {
	if c.New == "" || c.Columns().And(c.Table.constraints().keys).Any() {
		return forUpdate
	}
	return forNoKeyUpdate
}

// viewing is which rows the connection shows. It always has the transaction's own writes.
type viewing struct {
	// saved says that a savepoint is open, and entered that the connection has been patched.
	saved, entered bool
	// latest says that the tables have the unseen changes, and not the snapshot.
	latest bool
	// hidden are rows of the snapshot that have since gone out of the statement's way, as deletions.
	hidden []Change
	// shadows is the WITH items that stand in for tables, which show plain reads the snapshot.
	shadows string
	// counters are those of the committed state.
	counters counters
}

// save opens the savepoint, which a statement that only reads the committed rows can do without.
func (s *step) save() (err *Error) {
	if s.saved {
		return nil
	}
	s.saved = true
	if err := s.db.savepoint(); err != nil {
		return err
	}
	if s.counters == nil && s.inserts() {
		s.counters, err = s.db.counters()
	}
	return err
}

func (s *step) inserts() bool {
	return s.st != nil && slices.ContainsFunc(s.st.Access, func(a Access) bool { return a.Inserts })
}

// leave undoes all that the step has done to the connection.
func (s *step) leave() *Error {
	saved := s.saved
	s.saved, s.entered, s.shadows = false, false, ""
	if !saved {
		return nil
	}
	return s.db.rollback(len(s.db.path))
}

// enter starts afresh from the committed state, and shows the snapshot or the latest rows.
func (s *step) enter(latest bool) *Error {
	if err := s.leave(); err != nil {
		return err
	}
	if err := s.db.seek(s.committed); err != nil {
		return err
	}
	s.entered, s.latest = true, latest
	if latest {
		return s.patch(s.own)
	}
	return s.patch(slices.Concat(Reversed(s.Unseen...), s.own))
}

// patch leaves out the tables that the statement cannot reach.
func (s *step) patch(changes []Change) *Error {
	var needed []Change
	for _, c := range changes {
		if s.reaches(c.Table) {
			needed = append(needed, c)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	if err := s.save(); err != nil {
		return err
	}
	_, err := s.db.rewrite(needed)
	return err
}

func (s *step) reaches(t *Table) bool {
	if s.st == nil {
		return true
	}
	a, p := &s.st.Access[t.Index], s.st.stepping
	if a.Reads || a.Writes() || slices.Contains(p.mentions, t) {
		return true
	}
	if s.st.Verb == Select {
		return len(p.selects) > 0
	}
	c := t.constraints()
	return s.db.Schema.hasTriggers || len(p.selects) > 0 || len(c.parents)+len(c.children) > 0
}

// showSnapshot makes the tables what they were when the snapshot was taken.
func (s *step) showSnapshot() *Error {
	if s.entered && !s.latest {
		return nil
	}
	return s.enter(false)
}

// showLatest makes the tables what constraints and rechecks must see: all that is committed, or under repeatable read
// the snapshot less its hidden rows. The statement's plain reads still get the snapshot, from the shadows.
func (s *step) showLatest() *Error {
	if s.entered && s.latest {
		return nil
	}
	changes := s.Unseen
	if s.Repeatable {
		changes = s.hidden
	}
	if err := s.showSnapshot(); err != nil {
		return err
	}
	if s.st != nil {
		if err := s.shadow(changes); err != nil {
			return err
		}
	}
	s.latest = true
	return s.patch(changes)
}

// showAfresh undoes a run of the statement, and then makes some further changes.
func (s *step) showAfresh(more []Change) *Error {
	show := s.showSnapshot
	if s.latest {
		show = s.showLatest
	}
	s.entered = false
	if err := show(); err != nil {
		return err
	}
	return s.patch(more)
}

// hide takes a row of the snapshot out of the statement's way. It is nil if that has been done.
func (s *step) hide(h *history) *halt {
	gone := Change{Table: h.Table, Old: h.Old}
	if slices.Contains(s.hidden, gone) || s.wrote(rowResource(h.Table, h.Old)) {
		return nil
	}
	s.hidden, s.entered = append(s.hidden, gone), false
	return &halt{again: true}
}

// wrote says that the row under this key is the transaction's own.
func (s *step) wrote(r resource) bool {
	is := func(c Change) bool { return c.Table == r.table && c.Key() == r.key }
	return slices.ContainsFunc(s.own, is)
}
