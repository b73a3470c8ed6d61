package verify

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// model is the model's service under one design, to be given the same requests as the real one.
type model struct {
	plan    *plan.Plan
	node    plan.NodeID
	live    *scenarios.Live
	standIn *sim.StandIn
	mirror  *store.Mirror
	// queries are those of `same`, and known has their rows in each state that has been seen.
	queries []*store.Query
	known   map[store.Hash][]rows
}

// expectation is what a model has made of one request.
type expectation struct {
	service.Served
	// data has the rows of each `same` after it.
	data []rows
	// ran is the request whose answer it has: itself or, for a repeat, an earlier one.
	ran int
}

// source is an earlier request whose answer has given a variable its value.
type source struct {
	variable string
	request  int
}

func newModel(p *plan.Plan, live *scenarios.Live) (*model, error) {
	calm := *p.Scenario
	calm.Faults = nil
	m := &model{plan: p.WithStarts(&calm), node: p.Node(live.Service), live: live, known: map[store.Hash][]rows{}}
	var err error
	if m.standIn, err = sim.NewStandIn(m.plan); err != nil {
		return nil, err
	}
	if m.mirror, err = store.NewMirror([]*store.Schema{p.Nodes[m.node].Schema}); err != nil {
		m.standIn.Close()
		return nil, err
	}
	var mistakes scenarios.Mistakes
	for _, same := range live.Same {
		q, err := m.mirror.Compile(same.Model.Text)
		if m.queries = append(m.queries, q); err != nil {
			mistakes = append(mistakes, plan.Blame("same, model", err, same.Model))
		}
	}
	if mistakes != nil {
		m.close()
		return nil, mistakes
	}
	return m, nil
}

func (m *model) close() {
	m.mirror.Close()
	m.standIn.Close()
}

// first gives the data before any request.
func (m *model) first() ([]rows, error) {
	m.standIn.Reset()
	return m.data()
}

func (m *model) data() ([]rows, error) {
	source := m.standIn.Data(m.node)
	if all, ok := m.known[source.State.Hash]; ok {
		return all, nil
	}
	var all []rows
	for i, q := range m.queries {
		found, err := m.mirror.Run(q, 0, MaxRows+1, func(*store.Table) store.Source { return source })
		if err == nil && len(found) > MaxRows {
			err = fmt.Errorf("it returns more than the limit of %d rows", MaxRows)
		}
		if err != nil {
			return nil, scenarios.Mistakes{plan.Blame("same, model", err, m.live.Same[i].Model)}
		}
		all = append(all, rowsOf(found))
	}
	m.known[source.State.Hash] = all
	return all, nil
}

// play serves some requests. Each variable that has a source takes this model's own value from there.
func (m *model) play(requests []*Request, sources [][]source) ([]expectation, error) {
	m.standIn.Reset()
	var all []expectation
	for i, r := range requests {
		message := r.message
		message.Work, message.ID = m.own(r.Work), r.id
		if sources != nil {
			for _, s := range sources[i] {
				message.Vars = message.Vars.Replace(m.plan.Slot(message.Work, s.variable), m.returned(all, s))
			}
		}
		served, err := m.standIn.Serve(&message, r.now)
		if err != nil {
			return nil, err
		}
		e := expectation{Served: served, ran: i}
		for j := 0; j < i && served.Handling == service.Repeated; j++ {
			if requests[j].marks(r, message.Work.Action) && all[j].Handling != service.Repeated {
				e.ran = j
			}
		}
		if e.data, err = m.data(); err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}

// own is a work of the same model under another design, as this plan has it.
func (m *model) own(w *plan.Work) *plan.Work {
	return m.plan.Definitions[w.Action.Definition.Index].Works[w.Index]
}

func (m *model) returned(all []expectation, s source) store.Value {
	e := all[all[s.request].ran]
	if e.Handling != service.Ran || e.Verdict != protocol.Succeeded {
		return ""
	}
	// An undo sees what its own do has returned, where the next row of a `for_each` returns the same variables.
	return e.Returned.At(m.plan.Slot(e.Message.Work.Action.Undo, s.variable))
}

// sources finds, for each request, the variables that have come from this service's answers to earlier ones.
func (m *model) sources(requests []*Request, all []expectation) [][]source {
	sources := make([][]source, len(requests))
	for i, r := range requests {
		for j, earlier := range requests[:i] {
			if earlier.Saga != r.Saga || earlier.Work.Phase != scenarios.Do || earlier.Work.SQL == nil || earlier.copies(r) || all[j].ran != j {
				continue
			}
			for _, name := range earlier.Work.SQL.Tx.Outputs {
				s := source{name, j}
				if value := m.returned(all, s); value.Kind() != store.Null && value == r.message.Vars.At(m.plan.Slot(r.Work, name)) {
					sources[i] = withSource(sources[i], s, requests, r)
				}
			}
		}
	}
	return sources
}

// withSource prefers the request's own do, and then the later answer.
func withSource(sources []source, s source, requests []*Request, r *Request) []source {
	i := slices.IndexFunc(sources, func(o source) bool { return store.SameName(o.variable, s.variable) })
	if i < 0 {
		return append(sources, s)
	}
	if requests[sources[i].request].Work.Action != r.Work.Action {
		sources[i] = s
	}
	return sources
}
