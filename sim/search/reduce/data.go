package reduce

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// findSchema gives the first that matches, of the services in which the scenario's sagas work.
func findSchema(p *plan.Plan, match func(*store.Schema) bool) *plan.Source {
	for _, a := range p.Actions() {
		if match(a.Node.Schema) {
			return p.SchemaSource(a.Node)
		}
	}
	return nil
}

// againstSymmetry finds SQL, a row or a fault that can tell one saga's id from another's.
func againstSymmetry(p *plan.Plan) *plan.Source {
	for _, g := range p.Groups {
		// An id that begins with a letter is 0 as a number, and sorts after any.
		if first, _ := utf8.DecodeRuneInString(g.Prefix); !unicode.IsLetter(first) {
			return &plan.Source{Pos: g.Pos, What: "an id that begins with no letter"}
		}
	}
	for _, f := range p.Scenario.Faults {
		if f.Saga != "" || f.Random {
			return &plan.Source{Pos: f.Pos, What: "a fault with a `saga` or a `chance`"}
		}
	}
	for _, n := range p.Nodes[:p.Services] {
		if rowsHoldIDs(p, n.Schema) {
			return &plan.Source{Pos: p.SchemaSource(n).Pos, What: "a saga's id in the first rows of " + n.Name}
		}
	}
	for _, sent := range p.Scenario.Signals {
		if slices.ContainsFunc(sent.Input, func(in scenarios.Input) bool { return p.Saga(in.Value.Text) >= 0 }) {
			return &plan.Source{Pos: sent.Pos, What: "a saga's id in a signal"}
		}
	}
	// A value in a list or a table is hidden in its JSON.
	for name, v := range inputsOf(p) {
		for saga := range int32(p.Sagas) {
			if v.Kind() == store.Text && strings.Contains(v.String(), strconv.Quote(p.ID(saga))) {
				return &plan.Source{Pos: p.Scenario.Pos, What: "a saga's id inside the input " + name}
			}
		}
	}
	ids := idsOf(p)
	return cmp.Or(
		findSchema(p, func(s *store.Schema) bool { return !s.Anonymous(ids) }),
		p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return !q.Tx.Anonymous(ids, q.Schema) }),
		p.FindInvariant(func(inv *plan.Invariant) bool { return !inv.Query.Anonymous(ids) }),
	)
}

// idsOf follows the sagas' ids to every variable and column that may come to hold one.
func idsOf(p *plan.Plan) *store.Names {
	ids := &store.Names{
		Has:       func(text string) bool { return p.Saga(text) >= 0 },
		Numeric:   func(variable string) bool { return numeric(p, variable) },
		Own:       "saga",
		Variables: []string{"saga"},
		Columns:   []store.Column{p.Sim.Table("sagas").Column("id")},
	}
	for name, v := range inputsOf(p) {
		if ids.Has(v.String()) {
			ids.Variables, ids.Columns = append(ids.Variables, name), append(ids.Columns, p.Sim.Table("sagas").Column("input"))
		}
	}
	spreads := func(q *plan.SQL, _ *plan.Node) bool { return ids.Follow(q.Tx, q.Schema) }
	for p.FindSQL(spreads) != nil {
		continue
	}
	return ids
}

// inputsOf yields the variables that sagas and their signals begin with.
func inputsOf(p *plan.Plan) iter.Seq2[string, store.Value] {
	return func(yield func(string, store.Value) bool) {
		for saga := range int32(p.Sagas) {
			all := []*plan.Vars{p.Input(saga)}
			for _, i := range p.Sendings(saga) {
				_, vars := p.Sent(saga, i)
				all = append(all, vars)
			}
			for _, vars := range all {
				for name, v := range p.Values(vars) {
					if !yield(name, v) {
						return
					}
				}
			}
		}
	}
}

func numeric(p *plan.Plan, variable string) bool {
	if p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return store.IndexOfName(q.Tx.Outputs, variable) >= 0 }) != nil {
		return false
	}
	for name, v := range inputsOf(p) {
		if store.SameName(name, variable) && v.Kind() == store.Text {
			return false
		}
	}
	return !store.SameName("saga", variable)
}

// rowsHoldIDs says that the first rows may hold a saga's id.
func rowsHoldIDs(p *plan.Plan, schema *store.Schema) bool {
	db, err := schema.Open()
	if err != nil {
		return true
	}
	defer db.Close()
	namer := p.NewNamer(true)
	for _, t := range schema.Tables {
		rows, err := db.Rows(db.Root(), t)
		if err != nil || slices.ContainsFunc(rows, func(row store.Row) bool { return namer.Owner(row) >= 0 }) {
			return true
		}
	}
	return false
}
