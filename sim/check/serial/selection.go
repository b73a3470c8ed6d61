package serial

import (
	"slices"

	"sagasim/store"
)

// selection is a SELECT of the interleaving, and the writes of other turns to what it selected.
type selection struct {
	turn      *turn
	statement int
	// saw are the writes that came before it, and missed those that came after.
	saw, missed []touch
}

// touch is the cells of an edit that a SELECT selects.
type touch struct {
	edit
	columns store.Columns
}

// questionsPerRow is what it costs to tell whether one row decides a SELECT.
const questionsPerRow = 3

// selections lists the SELECTs from tables, with the writes to their cells by turns that are foreign to them.
func (t *trial) selections(foreign func(selecting, writing *turn) bool) (all []*selection) {
	for at, u := range t.actual.turns {
		for i, st := range u.Work.SQL.Tx.Statements {
			if st.Verb != store.Select || st.Guard || !st.FromTable {
				continue
			}
			s, state := &selection{turn: u, statement: i}, t.actual.stateAt(u, i)
			for j, o := range t.actual.turns {
				switch {
				case o.service() != u.service() || !foreign(u, o):
				case j < at:
					s.saw = append(s.saw, t.selected(s, state, o, true)...)
				case j > at:
					s.missed = append(s.missed, t.selected(s, state, o, false)...)
				}
			}
			all = append(all, s)
		}
	}
	return all
}

// selected gives the cells of a turn's changes that a SELECT names, in the rows that decide it or would once changed.
// It asks in the state that the SELECT met, since a row stays selected when it no longer matches.
func (t *trial) selected(s *selection, state *store.State, writer *turn, past bool) []touch {
	st := s.turn.Work.SQL.Tx.Statements[s.statement]
	var named []touch
	var changes []store.Change
	for _, e := range writer.edits() {
		access, columns := &st.Access[e.Table.Index], e.Columns()
		// A row that came or went is all of its cells, even for count(*).
		if e.Updates() || !access.Reads {
			columns = columns.And(access.Read)
		}
		if columns.Any() {
			named, changes = append(named, touch{e, columns}), append(changes, e.Change)
		}
	}
	if len(named) == 0 || !t.world.Spend(questionsPerRow*len(named)) {
		return nil
	}
	if past {
		changes = store.Reversed(changes...)
		slices.Reverse(named)
	}
	var found []touch
	for i, decides := range t.world.DB(writer.service()).Deciding(state, st, s.turn.argsOf(s.statement), changes) {
		if decides {
			found = append(found, named[i])
		}
	}
	return found
}

// cellsOf is the columns of an edit that are among some touches.
func cellsOf(touches []touch, e *edit) (columns store.Columns) {
	for _, o := range touches {
		if o.edit == *e {
			columns = columns.Or(o.columns)
		}
	}
	return columns
}
