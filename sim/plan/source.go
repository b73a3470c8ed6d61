package plan

import (
	"slices"

	"sagasim/scenarios"
)

// Source is a piece of a scenario, for a message to point at.
type Source struct {
	Pos  scenarios.Pos
	What string
}

// Source is where the SQL stands.
func (q *SQL) Source() *Source { return &Source{q.Pos(), q.What} }

// Source is where the invariant's query stands.
func (inv *Invariant) Source() *Source { return &Source{inv.Never.Pos, "invariant " + inv.Name} }

// SchemaSource is where a service's schema stands.
func (p *Plan) SchemaSource(n *Node) *Source {
	return &Source{p.Scenario.Model.Services[n.ID].Schema.Pos, "the schema of " + n.Name}
}

// FindSQL gives the first SQL of the scenario's sagas that matches, or nil.
func (p *Plan) FindSQL(match func(*SQL, *Node) bool) *Source {
	for _, a := range p.Actions() {
		for _, q := range a.AllSQL() {
			if match(q, a.Node) {
				return q.Source()
			}
		}
	}
	return nil
}

// FindInvariant gives the first invariant that matches, or nil.
func (p *Plan) FindInvariant(match func(*Invariant) bool) *Source {
	if i := slices.IndexFunc(p.Invariants, match); i >= 0 {
		return p.Invariants[i].Source()
	}
	return nil
}

// OutcomeWatcher finds an invariant that can tell at which moment a saga is parked or ended, or gives nil.
func (p *Plan) OutcomeWatcher() *Source {
	return p.FindInvariant(func(inv *Invariant) bool {
		return inv.Always && slices.Contains(inv.Query.Tables, p.Sim.Table("sagas"))
	})
}

// Setting is where a design key has got its value.
func (p *Plan) Setting(key string) *Source {
	set, pos := p.Scenario.Place(key)
	return &Source{pos, set.String()}
}

// FirstJob is where the first job stands, or nil.
func (p *Plan) FirstJob() *Source {
	if len(p.Jobs) == 0 {
		return nil
	}
	return &Source{p.Jobs[0].Job.Pos, "job " + p.Jobs[0].Name}
}

// Step is a step as the model writes it, or nil for a handler or a job.
func (p *Plan) Step(a *Action) *scenarios.Step {
	if a.Job != nil || !a.Step() {
		return nil
	}
	steps := p.Scenario.Model.Sagas[a.Definition.Index].Steps
	return &steps[slices.IndexFunc(steps, func(step scenarios.Step) bool { return step.Name == a.Name })]
}

// Pos is where the model has an action. A hidden one stands at its saga.
func (p *Plan) Pos(a *Action) scenarios.Pos {
	switch {
	case a.Job != nil:
		return a.Job.Pos
	case a.Handler != nil:
		return a.Handler.Pos
	case a.Step():
		return p.Step(a).Pos
	}
	return p.Scenario.Model.Sagas[a.Definition.Index].Pos
}
