package store

import "slices"

// attempt is a row that a statement has set out to write.
type attempt struct {
	Change
	// landed says that it was written, and failed that the statement was refused at it.
	landed, failed bool
}

// decodeAttempts pairs what the log has from before each write with what it has from after.
func (s *Schema) decodeAttempts(log Row) (attempts []attempt) {
	if log == "" {
		return nil
	}
	pending := map[tableRow]int{}
	for entry := range slices.Chunk(log.Values(), 3) {
		index, was, is := entry[0].Int(), Row(entry[1][headLen:]), Row(entry[2][headLen:])
		t := s.Tables[max(index, ^index)]
		i, begun := pending[tableRow{t, was}]
		switch {
		case index < 0:
			pending[tableRow{t, was}] = len(attempts)
			attempts = append(attempts, attempt{Change: Change{t, was, t.withoutUndrawnID(is)}})
		case begun:
			delete(pending, tableRow{t, was})
			attempts[i].New, attempts[i].landed = is, true
		default:
			attempts = append(attempts, attempt{Change: Change{t, was, is}, landed: true})
		}
	}
	return attempts
}

// withoutUndrawnID has NULL for the -1 that a BEFORE trigger sees in place of an id that is yet to be given.
func (t *Table) withoutUndrawnID(row Row) Row {
	if row != "" && t.Serial >= 0 && row.Cell(t.Serial) == Int(-1) {
		return row.WithCell(t.Serial, null)
	}
	return row
}

// markFailed blames a refusal on the last attempt, unless that was written.
func markFailed(attempts []attempt) {
	if n := len(attempts); n > 0 {
		attempts[n-1].failed = !attempts[n-1].landed
	}
}

// unwatchedDeletes are the rows that REPLACE has deleted without setting off a trigger. They come first among the changes.
func unwatchedDeletes(attempts []attempt, changes []Change) (deletes []attempt) {
	for _, c := range changes {
		if c.New != "" || slices.ContainsFunc(attempts, func(a attempt) bool { return a.Table == c.Table && a.Old == c.Old }) {
			break
		}
		deletes = append(deletes, attempt{Change: c, landed: true})
	}
	return deletes
}
