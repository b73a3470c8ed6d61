package verify

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Mapping ties the requests of a real service to one scenario.
type Mapping struct {
	Scenario *scenarios.Scenario
	Live     *scenarios.Live

	// plan is that of the scenario, in whose model each do returns all that its request takes.
	plan *plan.Plan
	node *plan.Node
	// numbered says that some request tells which message it is, and timed when it is sent.
	numbered, timed bool
	mistakes        scenarios.Mistakes
}

var builtIn = []string{scenarios.SagaVariable, scenarios.NowVariable, scenarios.MessageVariable, scenarios.RowVariable}

// Map checks a mapping against a scenario. It gives nil if no saga of that has anything to ask of the service.
// The error is scenarios.Mistakes. Close the mapping when done.
func Map(sc *scenarios.Scenario, live *scenarios.Live) (*Mapping, error) {
	live, err := live.For(sc.Model)
	if live == nil || err != nil {
		return nil, err
	}
	m := &Mapping{Scenario: sc, Live: live}
	if err := m.compile(); err != nil {
		return nil, err
	}
	if len(m.works()) == 0 {
		m.Close()
		return nil, nil
	}
	m.checkVariables()
	m.checkIDs()
	if own, err := newModel(m.plan, live); err == nil {
		own.close()
	} else {
		m.Close()
		return nil, err
	}
	if m.mistakes != nil {
		m.Close()
		return nil, m.mistakes.Sorted()
	}
	return m, nil
}

// Close frees the mapping's databases.
func (m *Mapping) Close() { m.plan.Close() }

func (m *Mapping) fail(pos scenarios.Pos, cause string) {
	m.mistakes = append(m.mistakes, scenarios.Mistake{Pos: pos, Cause: cause})
}

// compile has the engine carry a variable that only the real service returns, so that the search tells who has learnt of it.
func (m *Mapping) compile() error {
	p, err := sim.Compile(m.Scenario)
	if err != nil {
		return err
	}
	defer p.Close()
	// No time passes for the real service, so none of its marks expires.
	sc, err := m.Scenario.With(scenarios.Setting{Key: scenarios.ServiceKey(m.Live.Service, "dedup_ttl"), Value: "forever"})
	if err != nil {
		return err
	}
	model := *sc.Model
	sc.Model, sc.Moves = &model, nil
	model.Sagas, model.Handlers = slices.Clone(model.Sagas), slices.Clone(model.Handlers)
	for i := range model.Sagas {
		steps := slices.Clone(model.Sagas[i].Steps)
		for j := range steps {
			m.returnTaken(p, steps[j].Name, steps[j].Service, &steps[j].Do)
		}
		model.Sagas[i].Steps = steps
	}
	for i := range model.Handlers {
		h := &model.Handlers[i]
		m.returnTaken(p, h.Name, h.Service, &h.Do)
	}
	if m.plan, err = sim.Compile(sc); err == nil {
		m.node = m.plan.Nodes[m.plan.Node(m.Live.Service)]
	}
	return err
}

func (m *Mapping) returnTaken(p *plan.Plan, step, service string, do *scenarios.SQL) {
	request := m.Live.Request(step, scenarios.Do)
	if request == nil || service != m.Live.Service {
		return
	}
	for _, take := range request.Take {
		returns := func(a *plan.Action) bool {
			return a.Name == step && a.Do.SQL != nil && store.IndexOfName(a.Do.SQL.Tx.Outputs, take.Variable) >= 0
		}
		switch {
		case store.IndexOfName(p.Vars, take.Variable) < 0:
			do.Text += fmt.Sprintf("\n;SELECT 1 AS %q", take.Variable)
		case !slices.ContainsFunc(p.Definitions, func(d *plan.Definition) bool { return slices.ContainsFunc(d.Actions, returns) }):
			m.fail(take.Pos, fmt.Sprintf("%s cannot take %s: the model has that variable, and this step does not return it", step, take.Variable))
		}
	}
}

// works lists those that the scenario's sagas can ask of the service.
func (m *Mapping) works() []*plan.Work {
	return slices.DeleteFunc(m.plan.Works(), func(w *plan.Work) bool { return w.Action.Node != m.node || w.Action.Job != nil || w.Action.Hidden() })
}

func (m *Mapping) request(w *plan.Work) *scenarios.Request {
	return m.Live.Request(w.Action.Name, w.Phase)
}

func (m *Mapping) checkVariables() {
	var needed []string
	for _, w := range m.works() {
		if request := m.request(w); request != nil {
			m.checkKnown(request, slices.Concat(builtIn, m.plan.Names()))
			needed = append(needed, request.Variables()...)
		}
	}
	m.checkKnown(m.Live.Reset, []string{scenarios.ScenarioVariable})
	for _, same := range m.Live.Same {
		if same.Get != nil {
			m.checkKnown(same.Get, nil)
		}
	}
	m.plan = m.plan.Using(needed)
	m.numbered = store.IndexOfName(needed, scenarios.MessageVariable) >= 0 && store.IndexOfName(m.plan.Vars, scenarios.MessageVariable) < 0
	m.timed = m.plan.Clock && store.IndexOfName(needed, scenarios.NowVariable) >= 0
}

func (m *Mapping) checkKnown(request *scenarios.Request, known []string) {
	for _, name := range request.Variables() {
		if store.IndexOfName(known, name) < 0 {
			m.fail(request.Pos, fmt.Sprintf("nothing defines {%s} for this request%s", name, scenarios.Suggest(name, known)))
		}
	}
}

// checkIDs finds a request that the model tells from another by an id which the real service never gets.
func (m *Mapping) checkIDs() {
	for _, w := range m.works() {
		if request := m.request(w); request != nil && w.Action.ByMessage() && store.IndexOfName(request.Variables(), scenarios.MessageVariable) < 0 {
			m.fail(request.Pos, fmt.Sprintf("the model knows a copy of %s by its message's id, so this request must have {message} in it", w.Role))
		}
	}
}

// unmapped is the mistake of a work that has no request, or nil if it does nothing that one could show.
func (m *Mapping) unmapped(w *plan.Work) error {
	decides := m.node.Prepares && !w.Phase.BeforeDecision()
	if w.SQL == nil && !decides {
		return nil
	}
	key := fmt.Sprintf("live.%s.step.%s.%s", m.Live.Service, w.Action.Name, w.Phase)
	return scenarios.Mistakes{{Pos: m.Live.Pos, Cause: fmt.Sprintf("%s is asked for %s, so it needs a request for that: %s", m.Live.Service, w.Role, key)}}
}

// takes says that a variable's real value can only come from one of the service's answers.
func (m *Mapping) takes(def *plan.Definition, name string) bool {
	return m.declared(def, name).Name == "" && slices.ContainsFunc(m.Live.Steps, func(step scenarios.LiveStep) bool {
		return slices.ContainsFunc(step.Requests[scenarios.Do].Take, func(t scenarios.Take) bool { return store.SameName(t.Variable, name) })
	})
}
