package serial

import (
	"cmp"
	"maps"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Private marks those of some services in which each saga could as well have a database of its own: all their SQL keeps to its saga's rows,
// and nothing can tell in which order those were added.
func Private(p *plan.Plan, services []bool) []bool {
	o, works := NewOwnership(p, p.OrderedBySQL()), p.Works()
	scopes := slices.Concat(slices.Collect(maps.Values(o.scopes))...)
	blind := blindKeys(p, scopes)
	private := slices.Clone(services)
	// A key can only be renumbered in private services, so one that turns out not to be may take others with it.
	for settled := false; !settled; {
		for _, s := range scopes {
			keys := blind[s.table]
			s.renumbered = keys != nil && !slices.ContainsFunc(keys.Columns, func(c store.Column) bool { return !private[p.Node(c.Table.Schema.Name)] })
		}
		settled = true
		for _, w := range works {
			if at := w.Action.Node.ID; private[at] && !o.KeepsAll(w, works) {
				private[at], settled = false, false
			}
		}
	}
	return private
}

// blindKeys has the keys of each table, if the whole model is blind to them.
func blindKeys(p *plan.Plan, scopes []*scope) map[*store.Table]*store.Keys {
	fresh, blind := freshKeys(p, scopes), map[*store.Table]*store.Keys{}
	for table, own := range byTable(scopes) {
		if table.Serial < 0 || seesReuse(own) {
			continue
		}
		var variables []string
		for v, of := range fresh {
			if of == table {
				variables = append(variables, p.Vars[v])
			}
		}
		if keys := store.NewKeys(table, variables); blindTo(p, keys) {
			blind[table] = keys
		}
	}
	return blind
}

func blindTo(p *plan.Plan, keys *store.Keys) bool {
	for _, w := range p.Works() {
		if w.SQL != nil {
			keys.Follow(w.SQL.Tx, w.SQL.Schema)
		}
	}
	sees := cmp.Or(
		p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return !keys.BlindTx(q.Tx, q.Schema) }),
		p.FindInvariant(func(inv *plan.Invariant) bool { return !keys.BlindQuery(inv.Query) }),
	)
	return sees == nil && keys.BlindSchemas()
}

// seesReuse takes the scopes on one table. A saga alone gets the number of a row that it has deleted again, where among others it might not.
// The checks can tell, as they ask whether a row is still the same, unless only one do adds rows and only its own undo deletes them.
func seesReuse(scopes []*scope) bool {
	i := slices.IndexFunc(scopes, func(s *scope) bool { return s.Deletes })
	if i < 0 {
		return false
	}
	a := scopes[i].work.Action
	return a.Each != nil || a.UndoneByHandler() || slices.ContainsFunc(scopes, func(s *scope) bool {
		return s.Inserts && s.work != a.Do || s.Deletes && s.work != a.Undo
	})
}
