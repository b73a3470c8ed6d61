package fault

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// How far the scenario's own faults can still reach. A search must try every order of what they can count.

// Over says that they are over for good.
func (in *Injector) Over() bool { return in.overFor(nil) }

// Spares says that none of them will count a message or its reply, or take a node or a link down.
func (in *Injector) Spares(m *protocol.Message) bool { return in.overFor(m) }

// overFor takes nil for any message.
func (in *Injector) overFor(m *protocol.Message) bool {
	downs := false
	for i, c := range in.counters {
		f := &in.plan.Scenario.Faults[i]
		counts := !f.Window() && int(c.seen)-f.Skip < f.Times
		if c.active || counts && (m == nil || f.TakesDown() || in.mayCount(f, m)) {
			return false
		}
		downs = downs || f.TakesDown()
	}
	return !downs || !in.kernel.AnyDown() && !slices.ContainsFunc(in.kernel.Agenda(), func(e kernel.Entry) bool { return e.Kind == in.beginWindow })
}

func (in *Injector) mayCount(f *scenarios.Fault, m *protocol.Message) bool {
	request := f.At
	request.Reply = false
	return (f.At.Name == scenarios.AnyRole || m.Plays(f.At) || m.Plays(request)) && in.aimsAtSaga(f, m.Saga)
}

func (in *Injector) aimsAtSaga(f *scenarios.Fault, saga int32) bool {
	return f.Saga == "" || f.Saga == in.registry.Get(saga).ID.String()
}

// CanMeet says that one of them is not aimed at another saga, or at a step or handler that only other kinds of saga have.
func CanMeet(p *plan.Plan, f *scenarios.Fault, saga int32) bool {
	named := func(a *plan.Action) bool { return a.Name == f.At.Name }
	def := p.Group(saga).Definition
	own := slices.ContainsFunc(def.Actions, named) || def.FromOutside(f.At.Name)
	return (f.Saga == "" || f.Saga == p.ID(saga)) && (own || !slices.ContainsFunc(p.Actions(), named))
}

// Confine uses up those that a saga cannot meet.
func (in *Injector) Confine(saga int32) {
	for i := range in.counters {
		if f := &in.plan.Scenario.Faults[i]; !CanMeet(in.plan, f, saga) && f.Times != scenarios.Endless {
			in.counters[i].seen = int32(f.Skip + f.Times)
		}
	}
}

// Pass counts an occurrence of the i-th, as if another saga had met it. It says whether that has changed anything.
func (in *Injector) Pass(i int) bool {
	before := in.counters[i].seen
	scenarioSource{in}.count(i)
	return in.counters[i].seen != before
}
