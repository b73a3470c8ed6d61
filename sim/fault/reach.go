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
func (in *Injector) Over() bool {
	return !in.anyLive(func(*scenarios.Fault) bool { return true })
}

// Spares says that none of them will count or cut off a message, or its reply.
func (in *Injector) Spares(m *protocol.Message) bool {
	return len(in.counters) == 0 || !in.anyLive(func(f *scenarios.Fault) bool { return in.reaches(f, m) })
}

// MayStop says that one of them may yet have a node lose its memory.
func (in *Injector) MayStop() bool {
	return in.anyLive(func(f *scenarios.Fault) bool { return f.Kind == scenarios.Crash || f.Kind == scenarios.Outage })
}

// MayCrash says that one of them may take a node down as some message arrives.
func (in *Injector) MayCrash(node plan.NodeID) bool {
	return in.anyLive(func(f *scenarios.Fault) bool { return f.Kind == scenarios.Crash && mayReceive(in.plan, f.At, node) })
}

// anyLive says that one matches which is on, or may yet strike.
func (in *Injector) anyLive(match func(*scenarios.Fault) bool) bool {
	for i, c := range in.counters {
		f := &in.plan.Scenario.Faults[i]
		live := int(c.seen)-f.Skip < f.Times
		if f.Window() {
			live = c.active || slices.ContainsFunc(in.kernel.Agenda(), func(e kernel.Entry) bool { return e.Kind == in.beginWindow && int(e.Key) == i })
		}
		if (live || neverEnds(f)) && match(f) {
			return true
		}
	}
	return false
}

// neverEnds says that a fault takes a node or a link down for good. Even a message that changes nothing may then be stuck.
func neverEnds(f *scenarios.Fault) bool {
	return (f.Window() || f.Kind == scenarios.Crash) && f.For == scenarios.Forever
}

func (in *Injector) reaches(f *scenarios.Fault, m *protocol.Message) bool {
	switch {
	case neverEnds(f):
		return true
	case f.Kind == scenarios.Outage:
		return false
	case f.Kind == scenarios.Partition:
		a, b := in.ends(f)
		return a == m.From || a == m.To || b == m.From || b == m.To
	}
	request := f.At
	request.Reply = false
	return (f.At.Name == scenarios.AnyRole || m.Plays(f.At) || m.Plays(request)) && in.aimsAtSaga(f, m.Saga)
}

// mayReceive says that a message of some role may be for a node.
func mayReceive(p *plan.Plan, role scenarios.Role, node plan.NodeID) bool {
	named, there, listens := false, false, false
	for _, def := range p.Definitions {
		if def.FromOutside(role.Name) {
			return true
		}
		for _, a := range def.Actions {
			named = named || a.Name == role.Name
			there = there || a.Name == role.Name && a.Node.ID == node
			listens = listens || a.Handler != nil && a.Node.ID == node
		}
	}
	if role.Reply {
		return !p.Coordinated() || node == p.Coordinator || listens
	}
	return there || !named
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
