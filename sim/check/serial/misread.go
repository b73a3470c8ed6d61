package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
)

// misreads finds the fuzzy reads and the read skew of the interleaving.
func (t *trial) misreads() (found []Anomaly) {
	all := t.foreignSelections()
	for _, s := range t.sagas {
		own := slices.DeleteFunc(slices.Clone(all), func(o *selection) bool { return o.turn.Saga != s.Index })
		// A write that a saga selects again is no longer one that it has missed.
		var missed []sighting
		for _, again := range own {
			missed = slices.DeleteFunc(missed, func(m sighting) bool {
				seen := cellsOf(again.saw, &m.edit).And(m.columns).Any()
				if seen && m.by.turn.Work.Action != again.turn.Work.Action {
					found = append(found, t.fuzzy(m, again))
				}
				return seen
			})
			for _, m := range again.missed {
				missed = append(missed, sighting{again, m})
			}
		}
		found = append(found, t.skews(own, missed)...)
	}
	return found
}

// sighting is a write, and a SELECT of its cells.
type sighting struct {
	by *selection
	touch
}

func (t *trial) foreignSelections() []*selection {
	if t.selects == nil {
		t.selects = t.selections(func(a, b *turn) bool { return a.Saga != b.Saga })
	}
	return t.selects
}

func (t *trial) fuzzy(m sighting, again *selection) Anomaly {
	story := func() trace.Account { return t.tellFuzzy(m, again.turn) }
	return Anomaly{Kind: FuzzyRead, Work: again.turn.Work, Sagas: []int32{again.turn.Saga, m.turn.Saga}, Story: story}
}

// skews finds a saga that has seen one write of a completed saga, and missed another.
func (t *trial) skews(own []*selection, missed []sighting) []Anomaly {
	for _, s := range own {
		for _, saw := range s.saw {
			for _, m := range missed {
				// To see one row as it once was is no skew, unless a column of it is ahead of another.
				apart := saw.RowID() != m.RowID() || saw.Updates() && m.Updates() && saw.columns.Without(m.columns).Any()
				if m.turn.Saga != saw.turn.Saga || !apart || t.saga(m.turn.Saga).Outcome != scenarios.Completed {
					continue
				}
				last := s.turn.Work
				if m.by.turn.Work.Index > last.Index {
					last = m.by.turn.Work
				}
				story := func() trace.Account { return t.tellSkew(sighting{s, saw}, m) }
				return []Anomaly{{Kind: ReadSkew, Work: last, Sagas: []int32{s.turn.Saga, m.turn.Saga}, Story: story}}
			}
		}
	}
	return nil
}
