package serial

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// OwnRows gives a test for a work that does the same, and leaves the same, whatever other sagas do before or after it.
// Unordered says that the order in which rows are stored is no part of that.
func OwnRows(p *plan.Plan, unordered bool) func(*plan.Work) bool {
	byTable := map[*store.Table][]*scope{}
	scopes := map[*plan.Work][]*scope{}
	for _, def := range p.Definitions {
		for i := 0; def.InPlay && i < len(def.Works); i++ {
			w := def.Works[i]
			scopes[w] = scopesOf(w)
			for _, s := range scopes[w] {
				byTable[s.table] = append(byTable[s.table], s)
			}
		}
	}
	for _, all := range byTable {
		keepLastingPins(all)
	}
	return func(w *plan.Work) bool {
		return !slices.ContainsFunc(scopes[w], func(s *scope) bool {
			return slices.ContainsFunc(byTable[s.table], func(o *scope) bool { return s.meets(o, unordered) })
		})
	}
}

// meets says that it may matter, to either or to the data, which of two sagas' scopes comes first.
func (s *scope) meets(o *scope, unordered bool) bool {
	if !s.Writes() && !o.Writes() {
		return false
	}
	numbers := (s.Inserts || s.Deletes) && (o.Inserts || o.Deletes) && (!unordered || s.table.Serial >= 0)
	return numbers || s.mayClash() || o.mayClash() || !s.apart(o)
}

// mayClash says that a key, unique or foreign, may set a write against the rows of another saga.
func (s *scope) mayClash() bool {
	keyedBySaga := slices.ContainsFunc(s.Pins, func(pin store.Pin) bool { return s.bySaga(pin) && s.table.InEveryKey(pin.Column) })
	setsKey := s.Inserts || s.Set.And(s.table.Entangled).Any()
	return setsKey && !keyedBySaga || s.Writes() && s.table.Schema.Linked
}
