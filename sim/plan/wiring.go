package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// saga compiles a saga's steps and the handlers that it can reach, and wires their events.
func (c *compiler) saga(model *scenarios.Saga) *Definition {
	s := &Definition{Name: model.Name, Index: len(c.Definitions), Reader: len(model.Steps) > 0}
	s.InPlay = slices.ContainsFunc(c.Scenario.Starts, func(start scenarios.Start) bool { return start.Saga == s.Name })
	for _, input := range model.Input {
		s.Inputs = append(s.Inputs, input.Name)
		c.variable(input.Name)
	}
	c.steps(s, model)
	if c.Driver == ByServices && len(s.Steps) > 0 {
		s.First = s.Steps[0]
	}
	if c.Joins {
		c.finish(s)
	}
	c.handlers(s)
	if len(s.Steps) == 0 {
		for _, l := range s.Started {
			if s.First == nil || l.Handler.Handler.Delay < s.First.Handler.Delay {
				s.First = l.Handler
			}
		}
	}
	return s
}

func (c *compiler) action(s *Definition, name, service string) *Action {
	a := &Action{Name: name, Definition: s, Index: len(s.Actions), Node: c.Nodes[c.Node(service)], StepDesign: c.Design.Step(name)}
	a.Do = a.newWork(scenarios.Do)
	a.Undo = a.newWork(scenarios.Undo)
	a.Confirm = a.newWork(scenarios.Confirm)
	s.Actions = append(s.Actions, a)
	return a
}

func (a *Action) newWork(phase scenarios.Phase) *Work {
	def, role := a.Definition, scenarios.Role{Name: a.Name, Phase: phase}.String()
	w := &Work{
		Action: a, Phase: phase, Index: len(def.Works), Role: role, Key: store.HashOf(role).A,
		Recovery: true, MustSucceed: phase != scenarios.Do, Retries: a.RecoveryRetries,
	}
	def.Works = append(def.Works, w)
	return w
}

func (c *compiler) steps(s *Definition, model *scenarios.Saga) {
	atomic := c.Atomic()
	var pivot *Action
	for i := range model.Steps {
		step := &model.Steps[i]
		a := c.action(s, step.Name, step.Service)
		for _, before := range s.Steps {
			if slices.Contains(step.After, before.Name) {
				a.After, before.Next = append(a.After, before), append(before.Next, a)
				a.Follows |= before.Follows | before.Bit()
			}
		}
		s.Steps = append(s.Steps, a)
		if len(a.After) > 1 && c.Joins {
			a.Joins = doneEvents(a.After)
		}
		c.stepSQL(a, step)
		if c.Precommits {
			a.Precommit, a.Status = a.newWork(scenarios.Precommit), a.newWork(scenarios.Status)
			a.Precommit.Recovery, a.Precommit.Retries = false, a.Retries
		}
		s.Reader = s.Reader && !a.Do.Writes() && !a.Confirm.Writes()

		a.Do.MustSucceed = pivot != nil && !atomic
		if step.Pivot {
			pivot = a
		}
		a.Do.Recovery = pivot != nil && !atomic
		if !a.Do.Recovery {
			a.Do.Retries = a.Retries
		}
		a.MayStay = step.Undo.Set && a.Undo.SQL == nil
		if a.Undo.SQL != nil {
			a.UndoneBy = a.Undo
		}
		if a.Do.Writes() && !step.Undo.Set && pivot == nil {
			c.warn(step.Pos, "step %s writes but has no undo; add one, make it the pivot, or say with undo = \"\" that its effect may stay", a.Name)
		}
	}
	if !atomic {
		s.Pivot = pivot
	}
}

// finish adds the join that ends a choreography, if more than one step has no step after it.
func (c *compiler) finish(s *Definition) {
	last := slices.DeleteFunc(slices.Clone(s.Steps), func(a *Action) bool { return len(a.Next) > 0 })
	if len(last) < 2 {
		return
	}
	s.Finish = c.action(s, "(finish)", last[len(last)-1].Node.Name)
	s.Finish.After, s.Finish.Joins = last, doneEvents(last)
	for _, a := range last {
		a.Next = []*Action{s.Finish}
	}
}

func doneEvents(steps []*Action) []string {
	events := make([]string, len(steps))
	for i, a := range steps {
		events[i] = a.Name + ".done"
	}
	return events
}

func (c *compiler) handlers(s *Definition) {
	events := map[string]bool{s.Name + ".started": true, s.Name + ".completed": len(s.Steps) > 0, s.Name + ".aborted": len(s.Steps) > 0}
	for _, a := range s.Steps {
		events[a.Name+".done"], events[a.Name+".undone"] = true, true
	}
	all := c.Scenario.Model.Handlers
	reached := make([]bool, len(all))
	for grew := true; grew; {
		grew = false
		for i, h := range all {
			if !reached[i] && slices.ContainsFunc(h.On, func(e string) bool { return events[e] }) {
				reached[i], grew = true, true
				for _, e := range slices.Concat(h.Emit, h.Refused) {
					events[e] = true
				}
			}
		}
	}
	first := len(s.Actions)
	for i := range all {
		undone := func(h scenarios.Handler) bool { return h.Undoes == all[i].Name }
		if reached[i] || slices.ContainsFunc(all, undone) {
			c.handler(s, &all[i])
		}
	}
	c.wire(s, s.Actions[first:])
}

func (c *compiler) handler(s *Definition, h *scenarios.Handler) {
	a := c.action(s, h.Name, h.Service)
	a.Handler, a.Do.MustSucceed = h, h.Undoes != ""
	if len(h.On) > 1 {
		a.Joins = h.On
	}
	what := "handler " + h.Name
	a.Do.SQL, a.Wait = c.sql(what, a.Node.Schema, h.Require, h.Do), c.sql(what+", wait", a.Node.Schema, h.Wait, scenarios.SQL{})
}

// idleHandlers checks the SQL of handlers that no saga reaches.
func (c *compiler) idleHandlers() {
	for i := range c.Scenario.Model.Handlers {
		h := &c.Scenario.Model.Handlers[i]
		if !slices.ContainsFunc(c.Definitions, func(s *Definition) bool {
			return slices.ContainsFunc(s.Actions, func(a *Action) bool { return a.Handler == h })
		}) {
			c.handler(&Definition{}, h)
			c.warn(h.Pos, "no saga's events ever reach handler %s", h.Name)
		}
	}
}

func (c *compiler) wire(s *Definition, handlers []*Action) {
	listeners := map[string][]Listener{}
	for _, a := range handlers {
		for slot, event := range a.Handler.On {
			listeners[event] = append(listeners[event], Listener{event, a, uint8(slot)})
		}
	}
	listen := func(events ...string) (all []Listener) {
		for _, event := range events {
			all = append(all, listeners[event]...)
		}
		return all
	}
	s.Started = listen(s.Name + ".started")
	if len(s.Steps) > 0 {
		s.Completed, s.Aborted = listen(s.Name+".completed"), listen(s.Name+".aborted")
	}
	for _, a := range s.Steps {
		a.Do.Done, a.Undo.Done = listen(a.Name+".done"), listen(a.Name+".undone")
	}
	for _, a := range handlers {
		a.Do.Done, a.Do.Refused = listen(a.Handler.Emit...), listen(a.Handler.Refused...)
		if i := slices.IndexFunc(handlers, func(o *Action) bool { return o.Name == a.Handler.Undoes }); i >= 0 {
			a.Undoes = handlers[i]
			if a.Undoes.UndoneBy == nil {
				a.Undoes.UndoneBy = a.Do
			}
		}
	}
}
