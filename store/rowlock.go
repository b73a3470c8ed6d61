package store

import (
	"fmt"
	"slices"
)

// lockWrites takes a statement's locks in PostgreSQL's order: the rows of its target, their parents, the rows that triggers
// and cascades write, and last those of its other foreign keys. It stops at the first that it cannot get.
func (s *step) lockWrites(t trial, matched matches) *halt {
	s.given, s.exclusive = nil, nil
	if h := s.lockTarget(t, matched); h != nil {
		return h
	}
	for _, a := range t.attempts {
		if a.Table == s.st.stepping.target && a.landed {
			if h := s.checkParents(a.Change, t.refusal == brokenForeignKey); h != nil {
				return h
			}
		}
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
	if a.Old == "" {
		return s.claimKeys(a)
	}
	r := rowResource(a.Table, a.Old)
	if h := s.lockRow(lock{r, a.lockMode()}); h != nil {
		return h
	}
	if h := s.hideFormerChildren(a.Change); h != nil {
		return h
	}
	if a.landed && a.lockMode() != forUpdate && max(s.locks[r], s.open.locks[r]) == forUpdate {
		s.exclusive = append(s.exclusive, a.RowID())
	}
	return s.claimKeys(a)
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
	// A row of its own may have taken the key of one that has gone. PostgreSQL would show both to all but an upsert.
	upserts := s.st != nil && s.st.Verb == Insert && s.st.stepping.target == l.table
	if h := s.outdated(l); h != nil && (!upserts || !s.wrote(l.resource)) {
		return h
	}
	return s.take(l)
}

func (s *step) outdated(l lock) *halt {
	switch h := s.unseen.concerns(l); {
	case !s.Repeatable || h == nil:
		return nil
	case h.deleted:
		return serializationFailure(l.resource, "deleted")
	}
	return serializationFailure(l.resource, "changed")
}

// SinceSnapshot ends the error of each serialization failure.
const SinceSnapshot = "since this one took its snapshot"

func serializationFailure(r resource, done string) *halt {
	return &halt{failure: fmt.Sprintf("another transaction has %s %s %s", done, r, SinceSnapshot)}
}
