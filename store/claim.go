package store

import (
	"slices"
)

// claimKeys claims the unique keys of the row that an attempt writes.
func (s *step) claimKeys(a attempt) *halt {
	if h := s.resumeClaim(a); h != nil {
		return h
	}
	written := a.landed || a.failed
	if written {
		if err := s.claimOld(a); err != nil {
			return halted(err)
		}
	}
	for _, x := range s.arbitersOf(a) {
		if duplicate, h := s.arbitrate(x, a); duplicate || h != nil {
			return h
		}
	}
	if !written {
		return nil
	}
	for _, x := range a.Table.constraints().uniques {
		if h := s.claimNew(x, a); h != nil {
			return h
		}
	}
	return nil
}

// resumeClaim goes on with an insert that had got past its arbiters when it had to wait, so that they no longer help it.
func (s *step) resumeClaim(a attempt) *halt {
	if !s.open.Waits() {
		return nil
	}
	wanted, arbiters := s.open.wait.wanted, s.arbitersOf(a)
	if wanted.index == nil || wanted.table != a.Table || arbiters == nil || slices.Contains(arbiters, wanted.index) {
		return nil
	}
	if key, err := s.newKey(wanted.index, a); key != wanted.key {
		return halted(err)
	}
	a.failed = !a.landed
	return s.claimNew(wanted.index, a)
}

// claimOld never waits, since the row is locked.
func (s *step) claimOld(a attempt) *Error {
	for _, x := range a.Table.constraints().uniques {
		key, err := s.db.keyOf(x, a.Old)
		if err != nil {
			return err
		}
		if key != "" {
			s.locks.add(claim(x, key))
		}
	}
	return nil
}

func claim(x *uniqueIndex, key Row) lock { return lock{resource{x.table, x, key}, forUpdate} }

func (s *step) arbitersOf(a attempt) []*uniqueIndex {
	p, c := s.st.stepping, a.Table.constraints()
	// The update of an upsert has no way out.
	if a.Table == p.target && p.arbiters != nil && (a.Old == "") == (s.st.Verb == Insert) {
		return p.arbiters
	}
	if c.yields {
		return c.uniques
	}
	return nil
}

// newKey is empty unless the attempt gives its row a value of the key that the row did not have.
func (s *step) newKey(x *uniqueIndex, a attempt) (Row, *Error) {
	was, err := s.db.keyOf(x, a.Old)
	if err != nil {
		return "", err
	}
	is, err := s.db.keyOf(x, a.New)
	if is == was {
		return "", err
	}
	return is, err
}

// arbitrate looks for a duplicate that the statement has a way out of. That claims nothing.
func (s *step) arbitrate(x *uniqueIndex, a attempt) (duplicate bool, h *halt) {
	key, err := s.newKey(x, a)
	if key == "" {
		return false, halted(err)
	}
	newer, h := s.awaitKey(x, key)
	if h != nil {
		return false, h
	}
	upserts := s.st.stepping.upserts && a.Table == s.st.stepping.target
	if newer != "" {
		l := lock{rowResource(a.Table, newer), forNoKeyUpdate}
		if upserts && s.blocked(l) {
			return false, &halt{wanted: &l}
		}
		return false, serializationFailure(claim(x, key).resource, "written")
	}
	if a.landed {
		return false, nil
	}
	holder, err := s.find(a.Table, x.find, key)
	if holder == "" || !upserts {
		return holder != "", halted(err)
	}
	// DO UPDATE locks the row even where its WHERE then says no.
	l := lock{rowResource(a.Table, holder), forNoKeyUpdate}
	if s.st.Access[a.Table.Index].Set.And(a.Table.constraints().keys).Any() {
		l.mode = forUpdate
	}
	return true, s.lockRow(l)
}

// claimNew claims the value that an attempt gives to a unique key.
func (s *step) claimNew(x *uniqueIndex, a attempt) *halt {
	key, err := s.newKey(x, a)
	if key == "" {
		return halted(err)
	}
	holder, h := s.awaitKey(x, key)
	if h != nil {
		return h
	}
	if holder == "" && a.failed {
		if holder, err = s.find(a.Table, x.find, key); err != nil {
			return halted(err)
		}
	}
	l := claim(x, key)
	// A refusal has undone the statement's earlier rows, so no look-up finds those.
	if holder != "" || a.failed && slices.Contains(s.given, l.resource) {
		return &halt{refusal: x.violation()}
	}
	s.locks.add(l)
	if a.landed {
		s.given = append(s.given, l.resource)
	}
	return nil
}

// awaitKey waits for whoever has claimed a key. Under repeatable read it then gives the row newer than the snapshot that has the key.
func (s *step) awaitKey(x *uniqueIndex, key Row) (newer Row, stop *halt) {
	if l := claim(x, key); s.blocked(l) {
		return "", &halt{wanted: &l}
	}
	if !s.Repeatable {
		return "", nil
	}
	var freed *history
	for _, h := range s.unseen.all {
		if h.Table != x.table {
			continue
		}
		is, err := s.db.keyOf(x, h.New)
		if err != nil || is == key {
			return h.New, halted(err)
		}
		was, err := s.db.keyOf(x, h.Old)
		if err != nil {
			return "", halted(err)
		}
		if was == key {
			freed = h
		}
	}
	if freed != nil {
		return "", s.hide(freed)
	}
	return "", nil
}

// find gives the row of a query of this package's own, or none.
func (s *step) find(t *Table, sql string, key Row) (Row, *Error) {
	if err := s.db.conn.execAs(sql, key, queryRights); err != nil {
		return "", err
	}
	return s.moved.of(t, s.db.conn.firstRow().clone()), nil
}
