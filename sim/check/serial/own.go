package serial

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Ownership knows which statements of a plan keep to the rows of their own sagas.
type Ownership struct {
	scopes map[*store.Statement][]*scope
	// ordered says whether it matters in which order a table's rows are stored.
	ordered func(*store.Table) bool
}

// NewOwnership analyses a plan.
func NewOwnership(p *plan.Plan, ordered func(*store.Table) bool) *Ownership {
	o := &Ownership{map[*store.Statement][]*scope{}, ordered}
	for _, s := range allScopes(p) {
		// The rows of a `for_each` share their statements.
		if s.work.Action.Row == 0 {
			o.scopes[s.statement] = append(o.scopes[s.statement], s)
		}
	}
	return o
}

// Apart says that two statements of two sagas do the same, and leave the same, whichever comes first.
func (o *Ownership) Apart(a, b *store.Statement) bool {
	for _, mine := range o.scopes[a] {
		for _, theirs := range o.scopes[b] {
			if mine.table == theirs.table && o.meet(mine, theirs) {
				return false
			}
		}
	}
	return true
}

// Keeps says that a statement is apart from all those of some works.
func (o *Ownership) Keeps(st *store.Statement, works []*plan.Work) bool {
	return !slices.ContainsFunc(works, func(w *plan.Work) bool {
		return w.Action.Row == 0 && slices.ContainsFunc(w.Statements(), func(other *store.Statement) bool { return !o.Apart(st, other) })
	})
}

// KeepsAll says that each statement of a work Keeps.
func (o *Ownership) KeepsAll(w *plan.Work, works []*plan.Work) bool {
	return !slices.ContainsFunc(w.Statements(), func(st *store.Statement) bool { return !o.Keeps(st, works) })
}

// meet says that it may matter, to either or to the data, which of two sagas' scopes on one table comes first.
func (o *Ownership) meet(a, b *scope) bool {
	showsRowids := o.ordered(a.table) || a.table.Serial >= 0 && !a.renumbered || a.statement.NamesRowid() || b.statement.NamesRowid()
	switch {
	case !a.bearsOn(b) && !b.bearsOn(a) && !a.locksRows() && !b.locksRows():
		return false
	case a.addsOrRemoves() && b.addsOrRemoves() && showsRowids:
		return true
	case a.changesKeys() && b.changesKeys() && (a.mayClash() || b.mayClash()):
		return true
	}
	return !a.apart(b) || a.strays(b) || b.strays(a)
}

func (s *scope) addsOrRemoves() bool { return s.Inserts || s.Deletes }

// bearsOn says that a scope may write what another reads, or a row that it writes too: a constraint may tie any two of its columns.
func (s *scope) bearsOn(o *scope) bool {
	return s.changesKeys() || s.Set.Any() && (o.Writes() || s.Set.And(o.Depends).Any())
}

// locksRows says that a scope can keep another saga waiting for its rows, whichever columns that wants.
func (s *scope) locksRows() bool {
	n := s.work.Action.Node
	return n.Prepares && s.Writes() || n.Interleaves() && s.statement.Locks()
}

// changesKeys says that a write can bear on a key, unique or foreign.
func (s *scope) changesKeys() bool {
	for column := range s.table.Columns {
		if s.Set.Has(column) && (s.table.Entangled.Has(column) || s.linked && (store.Column{Table: s.table, Index: column}).Constrained()) {
			return true
		}
	}
	return s.addsOrRemoves()
}

// mayClash says that a key may set a write against the rows of another saga.
func (s *scope) mayClash() bool {
	keyed := slices.ContainsFunc(s.owners, func(own owner) bool { return s.table.InEveryKey(own.column, s.renumbered) })
	return s.linked || !keyed && (s.Inserts || s.Set.Any())
}

// strays says that a key may take a scope past the rows that its text names, to those of another scope:
// as it looks for a parent or a child, cascades, or replaces what is in its way.
func (s *scope) strays(o *scope) bool {
	if s.changesKeys() && s.mayClash() && (s.Deletes || s.linked && s.Set.Any()) {
		return true
	}
	return s.linked && s.Reads && s.rekeys && o.changesKeys()
}
