package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// Request is one that the model's service gets.
type Request struct {
	identity
	// message has the variables as they have come.
	message protocol.Message
}

// identity is the same for two requests that no service could tell apart.
type identity struct {
	Saga int32
	Work *plan.Work
	// id tells a retry from a copy, and is 0 where nothing does.
	id     int32
	now    scenarios.Duration
	values store.Row
}

func (m *Mapping) newRequest(served service.Served, now scenarios.Duration) Request {
	work := served.Message.Work
	r := Request{identity{Saga: served.Message.Saga, Work: work}, *served.Message}
	r.message.Kind, r.message.Vars = protocol.Request, served.Sent
	if m.numbered {
		r.id = served.Message.ID
	}
	if m.timed {
		r.now = now
	}
	names := m.request(work).Variables()
	for _, st := range work.Statements() {
		names = append(names, st.Params...)
	}
	for _, name := range names {
		if slot := m.plan.Slot(work, name); slot >= 0 {
			r.values += store.RowOf(served.Sent.At(slot))
		}
	}
	return r
}

// copies says that two requests ask for the same work of one saga.
func (r *Request) copies(o *Request) bool { return r.Saga == o.Saga && r.Work == o.Work }

// marks says that the mark which a request leaves would answer another, in a service that keeps marks for this action.
func (r *Request) marks(o *Request, action *plan.Action) bool {
	return r.copies(o) && (r.id == o.id || !action.ByMessage())
}

// value is that of a variable in a request, as the model has it.
func (m *Mapping) value(r *Request, name string) Value {
	switch slot := m.plan.Slot(r.Work, name); {
	case slot >= 0:
		return valueOf(r.message.Vars.At(slot), m.declared(r.Work.Action.Definition, name))
	case store.SameName(name, scenarios.SagaVariable):
		return Text(m.plan.ID(r.Saga))
	case store.SameName(name, scenarios.RowVariable):
		return valueOf(store.Int(int64(r.Work.Action.Row+1)), scenarios.Input{})
	case store.SameName(name, scenarios.NowVariable):
		return valueOf(store.Int(r.now.Milliseconds()), scenarios.Input{})
	}
	return Text(fmt.Sprintf("%s-%d-%d", m.plan.ID(r.Saga), r.Work.Index, r.id))
}

// declared is the input of a saga or of its signals that has a name, or zero.
func (m *Mapping) declared(def *plan.Definition, name string) scenarios.Input {
	saga := m.Scenario.Model.Sagas[def.Index]
	inputs := slices.Clone(saga.Input)
	for _, signal := range saga.Signals {
		inputs = append(inputs, signal.Input...)
	}
	if i := slices.IndexFunc(inputs, func(in scenarios.Input) bool { return store.SameName(in.Name, name) }); i >= 0 {
		return inputs[i]
	}
	return scenarios.Input{}
}

// Text is the Value of a string.
func Text(s string) Value { return Value{Text: s, JSON: `"` + scenarios.InJSONString(s) + `"`} }

// valueOf gives a value back the type that it was written with, which SQL has lost.
func valueOf(v store.Value, declared scenarios.Input) Value {
	plain := v.String()
	switch {
	case v.Kind() == store.Null:
		return Value{}
	case declared.Boolean && (v == store.Int(0) || v == store.Int(1)):
		plain = strconv.FormatBool(v.Int() == 1)
	case v.Kind() == store.Real:
		plain = scenarios.Value{Kind: scenarios.Real, Real: v.Float()}.String()
	}
	if (v.Numeric() || declared.Nested) && json.Valid([]byte(plain)) {
		return Value{Text: plain, JSON: plain}
	}
	return Text(plain)
}
