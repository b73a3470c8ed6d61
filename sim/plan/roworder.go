package plan

import (
	"cmp"
	"slices"

	"sagasim/store"
)

// OrderedTables lists the tables in which something could depend on the order of the rows, and gives the first such thing or nil.
func (p *Plan) OrderedTables() (tables []*store.Table, first *Source) {
	return p.orderedTables((*store.Schema).Orderless)
}

// OrderedBySQL gives a test for those tables, but leaves the counters of AUTOINCREMENT aside.
func (p *Plan) OrderedBySQL() func(*store.Table) bool {
	tables, _ := p.orderedTables((*store.Schema).Plain)
	return func(t *store.Table) bool { return slices.Contains(tables, t) }
}

func (p *Plan) orderedTables(orderless func(*store.Schema) bool) (tables []*store.Table, first *Source) {
	for _, a := range p.Actions() {
		schema := a.Node.Schema
		if !orderless(schema) {
			tables, first = append(tables, schema.Tables...), cmp.Or(first, p.SchemaSource(a.Node))
		}
		for _, q := range a.AllSQL() {
			if !q.Pure() && !q.Tx.Orderless(schema) {
				tables, first = append(tables, q.Tx.OrderedTables(schema)...), cmp.Or(first, q.Source())
			}
		}
	}
	for _, inv := range p.Invariants {
		if !inv.Query.Orderless() {
			tables, first = append(tables, inv.Query.Tables...), cmp.Or(first, inv.Source())
		}
	}
	return tables, first
}

// Ordered gives a test for those tables or, with all, for every table.
func (p *Plan) Ordered(all bool) func(*store.Table) bool {
	tables, _ := p.OrderedTables()
	return func(t *store.Table) bool { return all || slices.Contains(tables, t) }
}
