package serial

import (
	"slices"

	"sagasim/sim/trace"
	"sagasim/store"
)

// loss is a write that was made without regard to another.
type loss struct {
	// since is where its saga last knew the row, theirs the write that came in between, and by the turn that lost it.
	since  *turn
	theirs edit
	by     *turn
	// got is what that turn leaves of the row and, if it took a stale answer, want what it would have on the fresh one.
	got, want store.Row
	stale     bool
	column    int
}

// lostUpdates finds the turns that lose the write of a rival. Within one saga only a stale answer can, and only in the rival's own cell.
func (t *trial) lostUpdates(rivals func(a, b *turn) bool, within bool) (found []Anomaly) {
	var selections []*selection
	if within {
		selections = t.selections(func(a, b *turn) bool { return a != b })
	} else {
		selections = t.foreignSelections()
	}
	for _, u := range t.actual.turns {
		l := t.stale(u, selections, rivals, within)
		if l == nil && !within {
			l = t.erases(u, selections)
		}
		if l != nil {
			story := func() trace.Account { return t.tellLoss(l, within) }
			found = append(found, Anomaly{Kind: LostUpdate, Work: u.Work, Sagas: []int32{u.Saga, l.theirs.turn.Saga}, Story: story})
		}
	}
	return found
}

// stale finds a row that a turn writes from an answer about that row which a rival has since made untrue.
func (t *trial) stale(u *turn, selections []*selection, rivals func(a, b *turn) bool, sameCell bool) *loss {
	for _, s := range selections {
		missed := slices.DeleteFunc(slices.Clone(s.missed), func(m touch) bool { return m.turn.Seq > u.Seq || !rivals(m.turn, u) })
		if s.turn.Saga != u.Saga || s.turn.service() != u.service() || len(missed) == 0 {
			continue
		}
		fresh := t.refreshed(u, s)
		if fresh == nil {
			continue
		}
		for _, m := range missed {
			l := &loss{since: s.turn, theirs: m.edit, by: u, stale: true}
			l.got, l.want = outcome(u.result, m.edit), outcome(fresh, m.edit)
			differing := store.Change{Table: m.Table, Old: l.got, New: l.want}.Columns()
			if l.got != l.want && (!sameCell || differing.And(m.columns).Any()) {
				l.column = firstOf(m.Table, differing)
				return l
			}
		}
	}
	return nil
}

// refreshed runs a turn with what a SELECT would answer just then. It gives nil if the turn takes nothing from it that has changed.
func (t *trial) refreshed(u *turn, s *selection) *store.Result {
	args := u.args
	for i, a := range u.takes {
		if a == nil || a.turn != s.turn {
			continue
		}
		statement, column := s.turn.Work.SQL.Tx.Source(a.output)
		if statement != s.statement {
			continue
		}
		if reply := t.reask(s.turn, statement, u.before); reply != nil {
			args.Values = args.Values.With(i, reply.First.At(column))
		}
	}
	if args == u.args {
		return nil
	}
	if res := t.ask(u.Commit, u.before, u.Work.SQL.Tx, args); res != nil && !res.Refused() {
		return res
	}
	return nil
}

// outcome is what a transaction leaves of the row of an earlier edit. A row that it inserts after deleting that one takes its place.
func outcome(res *store.Result, e edit) store.Row {
	row := e.New
	for _, c := range res.Changes {
		replaces := row == "" && e.New != "" && c.Old == ""
		if c.Table == e.Table && (c.Key() == e.Key() || replaces) {
			row = c.New
		}
	}
	return row
}

func firstOf(table *store.Table, columns store.Columns) int {
	for column := range table.Columns {
		if columns.Has(column) {
			return column
		}
	}
	return 0
}

// erases finds a cell that a turn sets whatever it holds, though another saga has changed it since this one last selected or wrote it.
func (t *trial) erases(u *turn, selections []*selection) *loss {
	for _, mine := range u.edits() {
		for _, o := range t.actual.turns {
			if o.Seq > u.Seq || o.Saga == u.Saga || o.service() != u.service() {
				continue
			}
			for _, theirs := range o.edits() {
				if l := t.erasure(&mine, &theirs, selections); l != nil {
					return l
				}
			}
		}
	}
	return nil
}

func (t *trial) erasure(mine, theirs *edit, selections []*selection) *loss {
	if mine.New == "" || theirs.New == "" || mine.RowID() != theirs.RowID() {
		return nil
	}
	changed := theirs.Columns()
	for column := range mine.Table.Columns {
		sets := mine.access().Set.Has(column) || mine.Old == "" && !slices.Contains(mine.Table.Key, column)
		if !changed.Has(column) || !sets || mine.access().Adds.Has(column) {
			continue
		}
		since := t.lastKnown(mine.turn, theirs, column, selections)
		if since != nil && t.disregards(mine, theirs, column) && !t.actual.stamps(mine, column, true) {
			return &loss{since: since, theirs: *theirs, by: mine.turn, got: mine.New, column: column}
		}
	}
	return nil
}

// lastKnown finds where a turn's saga last selected or wrote a cell. It gives nil if it never has, or has since another's edit.
func (t *trial) lastKnown(u *turn, theirs *edit, column int, selections []*selection) (since *turn) {
	for _, own := range t.actual.turns {
		if own.Saga != u.Saga || own.Seq > u.Seq {
			continue
		}
		wrote := own != u && slices.ContainsFunc(own.edits(), func(e edit) bool {
			return e.RowID() == theirs.RowID() && (!e.Updates() || e.access().Set.Has(column))
		})
		selected := slices.ContainsFunc(selections, func(s *selection) bool {
			return s.turn == own && cellsOf(s.saw, theirs).Or(cellsOf(s.missed, theirs)).Has(column)
		})
		if wrote || selected {
			since = own
		}
	}
	if since == nil || since.Seq > theirs.turn.Seq {
		return nil
	}
	return since
}

// disregards says that an edit would leave the same in a cell, had the cell held something else.
func (t *trial) disregards(mine, theirs *edit, column int) bool {
	u, db := mine.turn, t.world.DB(mine.turn.service())
	met := db.Find(u.before, mine.Table, theirs.New)
	if met == "" {
		return false
	}
	other := theirs.Old.Cell(column)
	if theirs.Old == "" || other == met.Cell(column) {
		other = mine.New.Cell(column)
	}
	if other == met.Cell(column) {
		return false
	}
	state := t.patch(u.Commit, u.before, store.Change{Table: mine.Table, Old: met, New: met.WithCell(column, other)})
	res := t.ask(u.Commit, state, u.Work.SQL.Tx, u.args)
	return res != nil && slices.ContainsFunc(res.Changes, func(c store.Change) bool {
		return c.Table == mine.Table && c.New != "" && c.Key() == mine.Key() && c.New.Cell(column) == mine.New.Cell(column)
	})
}
