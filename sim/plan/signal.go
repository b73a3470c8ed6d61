package plan

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
)

// Signal is one that a saga declares.
type Signal struct {
	*scenarios.Signal
	Index int
	// Inputs names its variables, and variables numbers them.
	Inputs    []string
	variables []int
}

func (c *compiler) signals(s *Definition, model *scenarios.Saga) {
	for i := range model.Signals {
		signal := &Signal{Signal: &model.Signals[i], Index: i}
		for _, in := range signal.Input {
			signal.Inputs, signal.variables = append(signal.Inputs, in.Name), append(signal.variables, c.variable(in.Name))
		}
		s.Signals = append(s.Signals, signal)
	}
}

// Signal finds one of the saga's by name, or gives nil.
func (s *Definition) Signal(name string) *Signal {
	if i := slices.IndexFunc(s.Signals, func(signal *Signal) bool { return signal.Name == name }); i >= 0 {
		return s.Signals[i]
	}
	return nil
}

// SignalInputs names the variables of all the saga's signals.
func (s *Definition) SignalInputs() (names []string) {
	for _, signal := range s.Signals {
		names = append(names, signal.Inputs...)
	}
	return names
}

func (c *compiler) await(a *Action, step *scenarios.Step, each *Each) {
	if a.Await = a.Definition.Signal(step.Await); a.Await == nil {
		return
	}
	a.AwaitFor = step.AwaitFor
	later := a.Await.variables
	if each != nil {
		later = slices.Concat(later, each.Query.outputs)
	}
	a.WhenFirst = a.When != nil && !slices.ContainsFunc(a.When.params, func(v int) bool { return slices.Contains(later, v) })
}

func (p *Plan) indexSendings() {
	p.sendings = map[int32][]int{}
	for i, sent := range p.Scenario.Signals {
		saga := int32(-1)
		if sent.Saga != "" {
			saga = p.Saga(sent.Saga)
		}
		p.sendings[saga] = append(p.sendings[saga], i)
	}
}

// Sendings lists the places among the scenario's signals of those that a saga gets.
func (p *Plan) Sendings(saga int32) []int {
	if len(p.sendings) == 0 {
		return nil
	}
	def := p.Group(saga).Definition
	return slices.DeleteFunc(slices.Concat(p.sendings[saga], p.sendings[-1]), func(i int) bool { return def.Signal(p.Scenario.Signals[i].Name) == nil })
}

// Sent gives the i-th of the scenario's signals as a saga gets it: with the saga's input, and its own variables.
func (p *Plan) Sent(saga int32, i int) (*Signal, *Vars) {
	sent := &p.Scenario.Signals[i]
	signal, vars := p.Group(saga).Definition.Signal(sent.Name), p.Input(saga).clone()
	for j, in := range signal.Input {
		if own := slices.IndexFunc(sent.Input, func(o scenarios.Input) bool { return o.Name == in.Name }); own >= 0 {
			in = sent.Input[own]
		}
		vars.set(signal.variables[j], Value(in.Value))
	}
	return signal, vars
}

// FirstSent gives the variables of the earliest of a signal that the scenario sends to a saga, or nil.
func (p *Plan) FirstSent(saga int32, signal *Signal) *Vars {
	all := p.Scenario.Signals
	own := slices.DeleteFunc(p.Sendings(saga), func(i int) bool { return all[i].Name != signal.Name })
	if len(own) == 0 {
		return nil
	}
	_, vars := p.Sent(saga, slices.MinFunc(own, func(i, j int) int { return cmp.Compare(all[i].At, all[j].At) }))
	return vars
}

// Variables are the numbers of its inputs.
func (s *Signal) Variables() []int { return s.variables }

// Signalled adds the variables that a signal was sent with.
func (v *Vars) Signalled(signal *Signal, sent *Vars) *Vars {
	next := v.clone()
	for _, variable := range signal.variables {
		next.set(variable, sent.cells[variable].value)
	}
	return next
}
