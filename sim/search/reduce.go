package search

import (
	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/store"
	"slices"
	"unicode"
	"unicode/utf8"
)

// reductions are the ways in which a search spares itself work. None changes what it finds, or with how few faults.
type reductions struct {
	// With DeadMessages, the search also delivers at once, and without faults, a dead message on which a fault could do nothing.
	sim.Abstraction
	// RepliesFirst delivers a coordinator's one awaited reply before anything else.
	RepliesFirst bool
}

// allReductions is what a search uses unless a test says otherwise.
var allReductions = reductions{sim.Abstraction{Remember: true, DeadMessages: true, RowOrder: true, Symmetry: true}, true}

// soundFor switches off each reduction that could change what the search of a plan finds.
func (r reductions) soundFor(p *plan.Plan) reductions {
	d := p.Design
	// A late message puts off the end of a run, and a coordinator that forgets a saga may come to await its messages again.
	timedEnd := slices.ContainsFunc(p.Invariants, func(inv *plan.Invariant) bool { return inv.Query.Clock() })
	r.DeadMessages = r.DeadMessages && p.Coordinated() && !timedEnd && d.SagaLog
	// An outcome is all that other sagas could see of a reply.
	r.RepliesFirst = r.RepliesFirst && p.Coordinated() && d.Ordering == scenarios.Unordered && d.SagaLog && !outcomesMatter(p)
	// Dice fall on rows in the order in which those are stored.
	r.RowOrder = r.RowOrder && !p.Random && orderless(p)
	r.Symmetry = r.Symmetry && r.RowOrder && p.Sagas > 1 && anonymous(p)
	return r
}

// stateless says that a node's prompt crash loses nothing but the message in hand.
func stateless(p *plan.Plan, id plan.NodeID) bool {
	keepsRequests := slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool {
		// An endless retry that is forgotten comes again, just as after a crash in its own turn.
		retries := a.Handler != nil && (!a.Do.Endless() || p.Design.Delivery == scenarios.AtMostOnce || a.Node.Dedup == scenarios.MarkFirst)
		return a.Definition.InPlay && a.Node.ID == id && (retries || a.Wait != nil || p.Precommits || p.Prepares && p.Sagas > 1)
	})
	return !keepsRequests && (id != p.Coordinator || p.Design.SagaLog)
}

// outcomesMatter says that the moment at which one saga is parked or ended can bear on another, or on a finding.
func outcomesMatter(p *plan.Plan) bool {
	degrades := func(a *plan.Action) bool { return a.GiveUp == scenarios.Degrade }
	seesOutcomes := func(inv *plan.Invariant) bool {
		return inv.Always && slices.Contains(inv.Query.Tables, p.Sim.Table("sagas"))
	}
	return slices.ContainsFunc(p.Actions(), degrades) || slices.ContainsFunc(p.Invariants, seesOutcomes)
}

func orderless(p *plan.Plan) bool {
	for _, a := range p.Actions() {
		schema := a.Node.Schema
		if !schema.Orderless() || slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return !q.Tx.Orderless(schema) }) {
			return false
		}
	}
	return !slices.ContainsFunc(p.Invariants, func(inv *plan.Invariant) bool { return !inv.Query.Orderless() })
}

// anonymous says that no SQL, row or fault can tell one saga's id from another's.
func anonymous(p *plan.Plan) bool {
	names := store.Names{
		Has:     func(text string) bool { return p.Saga(text) >= 0 },
		Numeric: func(variable string) bool { return numeric(p, variable) },
	}
	for _, a := range p.Actions() {
		if !a.Node.Schema.Anonymous(names) || slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return !q.Tx.Anonymous(names) }) {
			return false
		}
	}
	// An id that begins with a letter is 0 as a number, and sorts after any.
	numeral := func(g plan.Group) bool {
		first, _ := utf8.DecodeRuneInString(g.Prefix)
		return !unicode.IsLetter(first)
	}
	holdsIDs := func(schema *store.Schema) bool { return rowsHoldIDs(p, schema) }
	return !slices.ContainsFunc(p.Groups, numeral) && !slices.ContainsFunc(p.Schemas()[:p.Services], holdsIDs) &&
		!slices.ContainsFunc(p.Invariants, func(inv *plan.Invariant) bool { return !inv.Query.Anonymous(names) }) &&
		!slices.ContainsFunc(p.Scenario.Faults, func(f scenarios.Fault) bool { return f.Saga != "" || f.Random })
}

func numeric(p *plan.Plan, variable string) bool {
	for _, a := range p.Actions() {
		if slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return store.IndexOfName(q.Tx.Outputs, variable) >= 0 }) {
			return false
		}
	}
	for saga := range int32(p.Sagas) {
		for name, v := range p.Values(p.Input(saga)) {
			if store.IndexOfName([]string{name}, variable) == 0 && v.Kind() == store.Text {
				return false
			}
		}
	}
	return store.IndexOfName([]string{"saga"}, variable) < 0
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
