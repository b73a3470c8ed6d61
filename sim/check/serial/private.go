package serial

import (
	"maps"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Private marks the services in which each saga could as well have a database of its own: all their SQL keeps to its saga's rows,
// and nothing can tell in which order those were added. Ordered is as for NewOwnership.
func Private(p *plan.Plan, ordered func(*store.Table) bool) []bool {
	o, works := NewOwnership(p, ordered), p.Works()
	scopes := slices.Concat(slices.Collect(maps.Values(o.scopes))...)
	keys := freshKeys(p, scopes)
	for table, own := range byTable(scopes) {
		renumbered := table.Serial >= 0 && renumberable(p, table, keys)
		for _, s := range own {
			s.renumbered = renumbered
		}
	}
	private := slices.Repeat([]bool{true}, p.Services)
	for _, w := range works {
		if slices.ContainsFunc(w.Statements(), func(st *store.Statement) bool { return !o.Keeps(st, works) }) {
			private[w.Action.Node.ID] = false
		}
	}
	return private
}

// renumberable says that a model would do the same if the new rows of a table had other numbers. Keys is what freshKeys gives.
func renumberable(p *plan.Plan, table *store.Table, keys []*store.Table) bool {
	var names []string
	for v, of := range keys {
		if of == table {
			names = append(names, p.Vars[v])
		}
	}
	tells := func(q *plan.SQL, _ *plan.Node) bool {
		if q.Schema == table.Schema {
			return !q.Tx.Renumberable(table, names)
		}
		return slices.ContainsFunc(q.Tx.Params, func(name string) bool { return store.IndexOfName(names, name) >= 0 })
	}
	serial := store.Column{Table: table, Index: table.Serial}
	return !serial.Mentioned() && p.FindSQL(tells) == nil && p.FindInvariant(func(inv *plan.Invariant) bool { return !inv.Query.Renumberable(table) }) == nil
}
