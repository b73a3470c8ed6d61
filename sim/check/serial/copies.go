package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// What one transaction reads and stores in a row of its own is mostly a record of the order of sagas. This file finds where it is more.

// copier is the turn that has written a differing row from what it read, and not from other arguments. It may be nil.
func (t *trial) copier(d *difference, serial *replay) *turn {
	e := d.got.writer(d.column)
	if e == nil {
		e = d.want.writer(d.column)
	}
	if e == nil || t.saga(e.turn.Saga).Outcome != scenarios.Completed {
		return nil
	}
	was, would := t.actual.turnOf(e.turn.Commit), serial.turnOf(e.turn.Commit)
	if was == nil || would == nil || was.args != would.args {
		return nil
	}
	return was
}

// spends says that a turn has copied cells without claiming them, and that its saga then overwrites them: it pays a balance out, and sets it to zero.
func (t *trial) spends(u *turn) bool {
	overwrites := func(c *Commit) bool { return c.Saga == u.Saga && c.Seq > u.Seq && c.Footprint.overwrites(&u.Footprint) }
	return !u.Footprint.disturbs(&u.Footprint) && slices.ContainsFunc(t.commits, overwrites)
}

// looksOn says that a turn's saga only looks on in that service: it writes nothing there that the others read or write.
func (t *trial) looksOn(u *turn) bool {
	for _, own := range t.commits {
		disturbed := func(o *Commit) bool { return o.Saga != own.Saga && own.Footprint.disturbs(&o.Footprint) }
		if own.Saga == u.Saga && own.service() == u.service() && slices.ContainsFunc(t.commits, disturbed) {
			return false
		}
	}
	return !slices.ContainsFunc(t.actual.fates(), func(f *fate) bool {
		return f.shared() && slices.ContainsFunc(f.edits, func(e edit) bool { return e.turn == u })
	})
}

// miscopied finds a difference that is no record of order: a copy that its saga has spent, or an onlooker's that no order gives.
func (t *trial) miscopied(found []difference, serial *replay) *objection {
	for i := range found {
		d := &found[i]
		if u := t.copier(d, serial); u != nil && (t.spends(u) || t.looksOn(u) && t.inNoOrder(u, d, serial)) {
			return &objection{ground: onAnswer, commit: u.Commit, difference: d}
		}
	}
	return nil
}

// inNoOrder says that no serial order leaves a difference's table as the run does. Unless the orders all agree, the turn must have seen
// half of another saga: to copy a state that a row only passes through, such as PENDING, is no fault.
func (t *trial) inNoOrder(u *turn, d *difference, serial *replay) bool {
	differ := func(a, b *replay) bool {
		return slices.ContainsFunc(differences(a, b), func(o difference) bool { return o.got.Table == d.got.Table })
	}
	return !slices.ContainsFunc(permutations(t.sagas), func(order []*Saga) bool {
		other := t.play(t.inOrder(order))
		return len(other.refused) == 0 && (!differ(t.actual, other) || differ(other, serial) && !t.seesHalf(u))
	})
}

// seesHalf says that a turn has looked at one row after another saga's write, and at a second before that saga's.
func (t *trial) seesHalf(u *turn) bool {
	seen := map[int32][]store.RowID{}
	for _, c := range t.commits {
		for _, w := range c.Footprint.writes {
			row, one := w.RowID(), Footprint{writes: []write{w}}
			switch {
			case c.Saga == u.Saga || !one.disturbs(&u.Footprint):
			case c.Seq < u.Seq:
				seen[c.Saga] = append(seen[c.Saga], row)
			case len(seen[c.Saga]) > 0 && !slices.Contains(seen[c.Saga], row):
				return true
			}
		}
	}
	return false
}

// besideRecord says that a differing row was appended to a table in which an aborted saga's own entries stay, as in a ledger.
func (t *trial) besideRecord(d *difference) bool {
	kept := func(f *fate) bool { return f.Table == d.got.Table && f.record() && f.last != "" }
	return d.column >= 0 && d.got.first == "" && !d.shared() && slices.ContainsFunc(t.actual.written(), kept)
}
