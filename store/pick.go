package store

import (
	"fmt"
	"slices"
)

const noLimit = -1

// pickAll locks the rows of each locking SELECT that has yet to get them.
func (s *step) pickAll() *halt {
	for _, q := range s.st.stepping.selects[len(s.picks):] {
		picked, h := s.pick(q)
		if h != nil {
			return h
		}
		s.picks = append(s.picks, picked)
	}
	return nil
}

// pick goes through the SELECT's rows in the snapshot, and locks one after another until it has enough.
func (s *step) pick(q *lockingSelect) (picked []Row, h *halt) {
	if err := s.showSnapshot(); err != nil {
		return nil, halted(err)
	}
	wanted, err := s.wantedRows(q)
	if err != nil {
		return nil, halted(err)
	}
	candidates, err := s.locators(q.candidates, q.width(), s.picks, Int(s.enoughCandidates(q, wanted)))
	if err != nil {
		return nil, halted(err)
	}
	qualify, err := s.recheck(q, candidates)
	if err != nil {
		return nil, halted(err)
	}
	for _, candidate := range candidates {
		if int64(len(picked)) == wanted {
			break
		}
		locked, h := s.lockCandidate(q, candidate)
		if h != nil {
			return nil, h
		}
		if locked && (!s.needsRecheck(q, candidate) || qualify[candidate]) {
			picked = append(picked, candidate)
		} else {
			s.disturbed = true
		}
	}
	return picked, nil
}

// width is the number of values in a candidate.
func (q *lockingSelect) width() (n int) {
	for _, source := range q.sources {
		n += len(source.table.Key) + 1
	}
	return n
}

// locks has one for each of the sources.
func (q *lockingSelect) locks(candidate Row) []lock {
	locks := make([]lock, len(q.sources))
	for i, source := range q.sources {
		locks[i] = lock{resource{table: source.table}, source.mode}
		locks[i].key, candidate = source.table.cutLocator(candidate)
	}
	return locks
}

// wantedRows counts those that OFFSET passes over, since PostgreSQL locks them too.
func (s *step) wantedRows(q *lockingSelect) (int64, *Error) {
	limit, offset := int64(noLimit), int64(0)
	if q.bounds != "" {
		rows, err := s.locators(q.bounds, 2, s.picks, null)
		if err != nil {
			return 0, err
		}
		if first, second := rows[0].At(0), rows[0].At(1); first.Kind() == Integer && second.Kind() == Integer {
			limit, offset = first.Int(), max(0, second.Int())
		}
	}
	if q.exists && limit != 0 {
		limit = 1
	}
	if limit <= 0 {
		return max(limit, noLimit), nil
	}
	return limit + offset, nil
}

// enoughCandidates allows for each row that may be locked or have changed.
func (s *step) enoughCandidates(q *lockingSelect, wanted int64) int64 {
	if wanted < 0 || q.joins {
		return noLimit
	}
	spare := len(s.unseen.all)
	for _, o := range s.Others {
		if o != nil {
			spare += len(o.locks)
		}
		if o.Waits() {
			spare += len(o.wait.locks)
		}
	}
	return wanted + int64(spare)
}

func (s *step) needsRecheck(q *lockingSelect, candidate Row) bool {
	changed := func(l lock) bool { return s.unseen.concerns(l) != nil }
	return !s.Repeatable && len(s.Unseen) > 0 && slices.ContainsFunc(q.locks(candidate), changed)
}

// recheck says which of the candidates that have changed meet the SELECT's conditions in their latest version.
func (s *step) recheck(q *lockingSelect, candidates []Row) (map[Row]bool, *Error) {
	changed := slices.DeleteFunc(slices.Clone(candidates), func(c Row) bool { return !s.needsRecheck(q, c) })
	if len(changed) == 0 {
		return nil, nil
	}
	s.disturbed = true
	if err := s.showLatest(); err != nil {
		return nil, err
	}
	rows, err := s.locators(q.recheck, q.width(), append(slices.Clip(s.picks), changed), Int(noLimit))
	qualify := map[Row]bool{}
	for _, row := range rows {
		qualify[row] = true
	}
	return qualify, err
}

// lockCandidate is false for a row that is skipped or gone.
func (s *step) lockCandidate(q *lockingSelect, candidate Row) (bool, *halt) {
	for i, l := range q.locks(candidate) {
		if !s.Repeatable && s.unseen.deleted(l.resource) {
			return false, nil
		}
		switch h := s.lockRow(l); {
		case h == nil:
		case h.wanted != nil && q.sources[i].noWait:
			return false, &halt{failure: fmt.Sprintf("another transaction has locked %s, and NOWAIT does not wait for it", l)}
		case h.wanted != nil && q.sources[i].skipLocked:
			return false, nil
		default:
			return false, h
		}
	}
	return true, nil
}

// rewritten compiles SQL from the statement's stepping, and gives its arguments.
func (s *step) rewritten(sql string, picks [][]Row, spare Value) (stmt, Row, *Error) {
	prepared, err := s.db.conn.statement(s.shadowed(sql), transactionRights)
	if err != nil {
		return stmt{}, "", err
	}
	args := []byte(s.args)
	for i := range s.st.stepping.selects {
		list := null
		if i < len(picks) {
			list = keyList(picks[i])
		}
		args = Append(args, list)
	}
	return prepared, prepared.takes(Row(Append(args, spare))), nil
}

// locators runs such a query, and gives the last values of each row.
func (s *step) locators(sql string, width int, picks [][]Row, spare Value) (found []Row, err *Error) {
	prepared, args, err := s.rewritten(sql, picks, spare)
	if err != nil {
		return nil, err
	}
	if err := s.resume(); err != nil {
		return nil, err
	}
	if err := s.db.conn.run(prepared, args, transactionRights); err != nil {
		return nil, err
	}
	before := len(prepared.columns()) - width
	for rest := s.db.conn.rows(); rest != ""; {
		var locator Row
		_, rest = rest.cut(before)
		locator, rest = rest.cut(width)
		found = append(found, locator.clone())
	}
	return found, nil
}
