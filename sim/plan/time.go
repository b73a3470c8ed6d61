package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// ComparesTime says that the time may do more than be stored in columns that nothing reads.
func (p *Plan) ComparesTime() bool { return p.TimeReader != nil }

// timeReader finds SQL that depends on the time, or on a time that other SQL has stored. It gives nil if there is none.
func (p *Plan) timeReader() *Source {
	if found := p.FindInvariant(func(inv *Invariant) bool { return inv.Query.Clock() }); found != nil {
		return found
	}
	for _, a := range p.Actions() {
		for _, q := range a.AllSQL() {
			if !q.Clock() {
				continue
			}
			if q.Pure() {
				return q.Source()
			}
			columns, onlyStored := q.Tx.TimeColumns(a.Node.Schema, builtIn[-1-nowVar])
			if !onlyStored {
				return q.Source()
			}
			if found := p.readerOf(a.Node, columns); found != nil {
				return found
			}
		}
	}
	return nil
}

// readerOf finds what may look at some columns of a service, or gives nil.
func (p *Plan) readerOf(service *Node, columns []store.Column) *Source {
	if slices.ContainsFunc(columns, store.Column.Constrained) {
		return p.SchemaSource(service)
	}
	found := p.FindSQL(func(q *SQL, n *Node) bool {
		// The checks ask what such a write has changed, and whose change it has lost.
		looks := func(c store.Column) bool { return q.Tx.Reads(c) || q.Tx.Overwrites(c, builtIn[-1-nowVar]) }
		return n == service && !q.Pure() && slices.ContainsFunc(columns, looks)
	})
	if found != nil {
		return found
	}
	return p.FindInvariant(func(inv *Invariant) bool { return slices.ContainsFunc(columns, inv.Query.Reads) })
}

// LastingTimers says that a saga can have a timer that outlasts the call or the retry with which it was set.
func (p *Plan) LastingTimers() bool {
	return p.Precommits || p.Design.Deadline != scenarios.Forever || slices.ContainsFunc(p.Actions(), func(a *Action) bool {
		return a.Handler != nil && a.Handler.Delay > 0 || a.Node.DedupTTL != scenarios.Forever
	})
}
