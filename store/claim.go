package store

import (
	"fmt"
	"slices"
)

// lockWrites takes a statement's locks in PostgreSQL's order: the rows of its target, those that triggers and cascades write,
// and last those of its foreign keys. It stops at the first that it cannot get.
func (s *step) lockWrites(t trial, matched matches) *halt {
	if h := s.lockTarget(t, matched); h != nil {
		return h
	}
	for _, a := range t.attempts {
		if a.Table != s.st.stepping.target {
			if h := s.lockAttempt(a, t.refusal); h != nil {
				return h
			}
		}
	}
	if t.refusal == "" || t.refusal == brokenForeignKey {
		if h := s.checkReferences(t); h != nil {
			return h
		}
	}
	if t.refusal != "" {
		return &halt{refusal: t.refusal}
	}
	return nil
}

// lockTarget also locks the rows that matched in the snapshot and no longer do, as a recheck does.
func (s *step) lockTarget(t trial, matched matches) *halt {
	rest := matched.locks
	for _, a := range t.attempts {
		if a.Table != s.st.stepping.target {
			continue
		}
		if a.Old != "" && len(rest) > 0 {
			r := rowResource(a.Table, a.Old)
			reached := slices.IndexFunc(rest, func(l lock) bool { return l.resource == r }) + 1
			if h := s.takeAll(rest[:reached]); h != nil {
				return h
			}
			rest = rest[reached:]
		}
		if h := s.lockAttempt(a, t.refusal); h != nil {
			return h
		}
	}
	if h := s.takeAll(rest); h != nil {
		return h
	}
	if matched.refusal != "" {
		return &halt{refusal: matched.refusal}
	}
	return nil
}

func (s *step) lockAttempt(a attempt, refusal string) *halt {
	if a.failed && isRowCheck(refusal) {
		return &halt{refusal: refusal}
	}
	if a.Old != "" {
		if h := s.lockRow(lock{rowResource(a.Table, a.Old), a.lockMode()}); h != nil {
			return h
		}
		if h := s.hideFormerChildren(a.Change); h != nil {
			return h
		}
	}
	uniques := a.Table.constraints().uniques
	if a.Old != "" && (a.landed || a.failed) {
		for _, x := range uniques {
			key, err := s.db.keyOf(x, a.Old)
			if err != nil {
				return halted(err)
			}
			if key != "" {
				s.locks.add(claim(x, key))
			}
		}
	}
	for _, x := range s.arbitersOf(a) {
		if duplicate, h := s.arbitrate(x, a); duplicate || h != nil {
			return h
		}
	}
	for i := 0; (a.landed || a.failed) && i < len(uniques); i++ {
		if h := s.claimNew(uniques[i], a); h != nil {
			return h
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
	if holder != "" {
		return &halt{refusal: x.violation()}
	}
	s.locks.add(claim(x, key))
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

func (s *step) blocked(l lock) bool {
	return slices.ContainsFunc(s.Others, func(o *Open) bool { return o.blocks(l) })
}

func (s *step) take(l lock) *halt {
	if s.blocked(l) {
		return &halt{wanted: &l}
	}
	s.locks.add(l)
	return nil
}

func (s *step) takeAll(locks []lock) *halt {
	for _, l := range locks {
		if h := s.take(l); h != nil {
			return h
		}
	}
	return nil
}

// lockRow locks a row that the statement sees. Under repeatable read an outdated one fails at once, whoever holds its latest version.
func (s *step) lockRow(l lock) *halt {
	if h := s.outdated(l); h != nil && !s.wrote(l.resource) {
		return h
	}
	return s.take(l)
}

func (s *step) outdated(l lock) *halt {
	switch h := s.unseen.byRow[l.resource]; {
	case !s.Repeatable || h == nil || h.Old == "" || l.mode == forKeyShare && !h.rekeyed:
		return nil
	case h.deleted:
		return serializationFailure(l.resource, "deleted")
	}
	return serializationFailure(l.resource, "changed")
}

func serializationFailure(r resource, done string) *halt {
	return &halt{failure: fmt.Sprintf("another transaction has %s %s since this one took its snapshot", done, r)}
}
