package serial

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Ownership knows which statements of a plan keep to the rows of their own sagas.
type Ownership struct {
	scopes map[*store.Statement][]*scope
	// unordered says that it does not matter in which order rows are stored.
	unordered bool
}

// NewOwnership analyses a plan.
func NewOwnership(p *plan.Plan, unordered bool) *Ownership {
	o := &Ownership{map[*store.Statement][]*scope{}, unordered}
	byTable := map[*store.Table][]*scope{}
	for _, w := range p.Works() {
		for _, s := range scopesOf(w) {
			o.scopes[s.statement], byTable[s.table] = append(o.scopes[s.statement], s), append(byTable[s.table], s)
		}
	}
	for _, all := range byTable {
		keepLastingPins(all)
	}
	return o
}

// Apart says that two statements of two sagas do the same, and leave the same, whichever comes first.
func (o *Ownership) Apart(a, b *store.Statement) bool {
	for _, mine := range o.scopes[a] {
		for _, theirs := range o.scopes[b] {
			if mine.table == theirs.table && mine.meets(theirs, o.unordered) {
				return false
			}
		}
	}
	return true
}

// Keeps says that a statement is apart from all those of some works.
func (o *Ownership) Keeps(st *store.Statement, works []*plan.Work) bool {
	return !slices.ContainsFunc(works, func(w *plan.Work) bool {
		return slices.ContainsFunc(w.Statements(), func(other *store.Statement) bool { return !o.Apart(st, other) })
	})
}

// meets says that it may matter, to either or to the data, which of two sagas' scopes comes first.
func (s *scope) meets(o *scope, unordered bool) bool {
	if !s.Writes() && !o.Writes() {
		return false
	}
	showsRowids := !unordered || s.table.Serial >= 0 || s.statement.NamesRowid() || o.statement.NamesRowid()
	numbers := (s.Inserts || s.Deletes) && (o.Inserts || o.Deletes) && showsRowids
	return numbers || s.mayClash() || o.mayClash() || !s.apart(o)
}

// mayClash says that a key, unique or foreign, may set a write against the rows of another saga.
func (s *scope) mayClash() bool {
	keyedBySaga := slices.ContainsFunc(s.Pins, func(pin store.Pin) bool { return s.bySaga(pin) && s.table.InEveryKey(pin.Column) })
	setsKey := s.Inserts || s.Set.And(s.table.Entangled).Any()
	return setsKey && !keyedBySaga || s.Writes() && s.table.Schema.Linked
}
