package store

import (
	"slices"
	"strings"
)

// matches are the rows that an UPDATE or a DELETE has found in its snapshot. After a wait, read committed tries just those again.
type matches struct {
	// list has their locators.
	list  Value
	locks []lock
	// refusal is a constraint that the next row fails in the snapshot's version.
	refusal string
}

func (s *step) match() (m matches, err *Error) {
	p := s.st.stepping
	if err := s.showSnapshot(); err != nil {
		return m, err
	}
	locators, err := s.locators(p.matches, len(p.target.Key)+1, s.picks, null)
	if err != nil {
		return m, err
	}
	// An update's lock and its checks rest on the values that it first computes.
	var first trial
	if s.st.Verb == Update && !s.disturbed {
		if first, err = s.perform("", null, nil); err != nil {
			return m, err
		}
		s.entered = false
	}
	tried := map[resource]attempt{}
	for _, a := range slices.Backward(first.attempts) {
		if a.Old != "" {
			tried[rowResource(a.Table, a.Old)] = a
		}
	}
	var kept []Row
	for _, locator := range locators {
		l := lock{resource{table: p.target}, forNoKeyUpdate}
		l.key, _ = p.target.cutLocator(locator)
		a, ok := tried[l.resource]
		if a.failed && isRowCheck(first.refusal) {
			m.refusal = first.refusal
			break
		}
		if s.st.Verb == Delete || ok && a.lockMode() == forUpdate {
			l.mode = forUpdate
		}
		if !s.unseen.deleted(l.resource) {
			kept, m.locks = append(kept, locator), append(m.locks, l)
		}
	}
	m.list = keyList(kept)
	return m, nil
}

// isRowCheck says that a refusal is about one row's own values.
func isRowCheck(refusal string) bool {
	return strings.HasPrefix(refusal, "CHECK constraint") || strings.HasPrefix(refusal, "NOT NULL constraint")
}
