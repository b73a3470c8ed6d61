package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// owner is a column in which all of a scope's rows have a variable that no two sagas can share.
type owner struct {
	column   int
	variable string
}

// apart says that two scopes keep to the rows of their own sagas.
func (s *scope) apart(o *scope) bool {
	return slices.ContainsFunc(s.owners, func(own owner) bool { return slices.Contains(o.owners, own) })
}

// findOwners takes all the scopes of a plan, with their lasting pins.
func findOwners(p *plan.Plan, scopes []*scope) {
	keys := freshKeys(p, scopes)
	for _, s := range scopes {
		for _, pin := range s.Pins {
			if pin.Param < 0 {
				continue
			}
			name := s.statement.Params[pin.Param]
			if s.toSaga(pin) {
				s.owners = append(s.owners, owner{pin.Column, "saga"})
			}
			// A key that has not been returned is NULL, for which SQLite would choose a number.
			if i := store.IndexOfName(p.Vars, name); i >= 0 && keys[i] != nil && (!s.Inserts || pin.Column != s.table.Serial) {
				s.owners = append(s.owners, owner{pin.Column, p.Vars[i]})
			}
		}
		// A new row has a number that no other saga has been given.
		for i, table := range keys {
			if table == s.table && s.onlyAppends() {
				s.owners = append(s.owners, owner{table.Serial, p.Vars[i]})
			}
		}
	}
}

// onlyAppends says that a scope inserts rows which SQLite numbers, and goes by no other.
func (s *scope) onlyAppends() bool {
	looks := s.statement.FromTable || s.Scans && (!s.table.InEveryKey(s.table.Serial, false) || s.linked) || s.table.Schema.HasTriggers()
	return s.Inserts && s.Numbered && !s.Deletes && !s.Set.Any() && !looks
}

// freshKeys gives, for each variable that only ever holds the number of a row that its own saga has inserted, the table of that row.
func freshKeys(p *plan.Plan, scopes []*scope) []*store.Table {
	keys, spoilt := make([]*store.Table, len(p.Vars)), make([]bool, len(p.Vars))
	for _, a := range p.Actions() {
		// Such a number may be told to a saga, and yet go to another.
		uncommitted := p.Prepares || a.Node.Publish == scenarios.SendFirst
		for _, name := range slices.Concat(a.Definition.Inputs, a.Brings(), a.Definition.SignalInputs()) {
			spoilt[store.IndexOfName(p.Vars, name)] = true
		}
		for _, q := range a.AllSQL() {
			for i, v := range q.Outputs() {
				table := q.Tx.FreshKey(i, q.Schema)
				spoilt[v] = spoilt[v] || a.Job != nil
				spoilt[v] = spoilt[v] || table == nil || uncommitted || keys[v] != nil && keys[v] != table
				keys[v] = table
			}
		}
	}
	for v, table := range keys {
		frees := func(s *scope) bool { return s.table == table && (s.Deletes || s.Set.Has(table.Serial)) }
		matchesNull := func(q *plan.SQL, _ *plan.Node) bool { return q.Tx.MatchesNull(p.Vars[v]) }
		if table != nil && (spoilt[v] || slices.ContainsFunc(scopes, frees) || p.FindSQL(matchesNull) != nil) {
			keys[v] = nil
		}
	}
	return keys
}
