package fault

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
)

// Draw is one hit by a fault that has a chance.
type Draw struct {
	// Fault is its index in the scenario, and Skip how many occurrences of this role it had spared or hit in this saga.
	Fault, Skip int
	Message     *protocol.Message
}

// scenarioSource has the scenario's own faults: those that are scripted, and those that have a chance.
type scenarioSource struct{ *Injector }

// strike counts an occurrence for each fault of one kind that is aimed at this message, and gives the first that strikes.
func (s scenarioSource) strike(kind scenarios.FaultKind, m *protocol.Message, _ int32) (hit *Hit) {
	if kind == scenarios.Drop {
		if cut := s.partition(m); cut != nil {
			return cut
		}
	}
	for _, i := range s.byKind[indexOf(kind)] {
		if !s.aimsAt(i, m) {
			continue
		}
		drawn := s.draw(i, m)
		if !drawn {
			continue
		}
		strikes := s.count(i)
		if strikes && hit == nil {
			hit = s.hitOf(&s.plan.Scenario.Faults[i], m)
		}
	}
	return hit
}

func (s scenarioSource) aimsAt(i int, m *protocol.Message) bool {
	f := &s.plan.Scenario.Faults[i]
	// Where a start is also a request, the work that it asks for can fail like any other.
	anyWork := f.At.Name == scenarios.AnyRole && (f.Kind == scenarios.Error || f.Kind == scenarios.Reject)
	return (anyWork || m.Plays(f.At)) && s.aimsAtSaga(f, m.Saga)
}

// draw throws the dice of a fault for this occurrence, if it has a chance.
func (s scenarioSource) draw(i int, m *protocol.Message) bool {
	f := &s.plan.Scenario.Faults[i]
	if !f.Random || f.Chance >= 1 {
		return true
	}
	saga, own := s.registry.Get(m.Saga), s.sagas.Edit(m.Saga)
	roles := protocol.RoleCount(saga.Definition)
	own.draws = state.Filled(own.draws, roles*len(s.counters))
	count := &own.draws[i*roles+m.RoleIndex()]
	roll := s.plan.Roll(uint64(i), saga.Key(), m.RoleKey(), uint64(*count))
	hit := float64(roll>>11)/(1<<53) < f.Chance
	if hit && s.KeepDraws {
		s.Draws = append(s.Draws, Draw{Fault: i, Message: m, Skip: int(*count)})
	}
	*count++
	return hit
}

// count counts an occurrence of a fault, and says whether that is one of those which it strikes.
func (s scenarioSource) count(i int) bool {
	f, c := &s.plan.Scenario.Faults[i], &s.counters[i]
	nth := int(c.seen) - f.Skip
	if nth >= f.Times {
		return false
	}
	skipped, endless := nth < 0, f.Times == scenarios.Endless
	if skipped || !endless {
		c.seen++
	}
	// What a fault causes every time is no news to a retry.
	if skipped || !endless || f.Random && f.Chance < 1 {
		s.kernel.ResetRounds()
	}
	c.struck = c.struck || !skipped
	return !skipped
}

func (s scenarioSource) hitOf(f *scenarios.Fault, m *protocol.Message) *Hit {
	hit := &Hit{Kind: f.Kind, For: f.By, Recurs: f.Times == scenarios.Endless}
	switch {
	case f.Kind == scenarios.Crash:
		hit.For, hit.Point = f.For, f.Point
	case f.Kind == scenarios.Drop:
		hit.For = s.plan.Design.Redeliver
	case f.Kind == scenarios.Timeout && f.By < 0 && m.Work.Action.Timeout == scenarios.Forever:
		hit.For = scenarios.Second * 3 / 2
	case f.Kind == scenarios.Timeout && f.By < 0:
		hit.For = m.Work.Action.Timeout * 3 / 2
	}
	return hit
}

// Unstruck lists the scenario's faults that had to strike, and have not.
func (in *Injector) Unstruck() (faults []scenarios.Fault) {
	for i, f := range in.plan.Scenario.Faults {
		if !f.Random && !in.counters[i].struck {
			faults = append(faults, f)
		}
	}
	return faults
}
