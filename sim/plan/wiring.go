package plan

import (
	"cmp"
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
	c.signals(s, model)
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
	a.AwaitFor = scenarios.Forever
	// Locks are too dear to hold for a person.
	if c.Atomic() {
		a.Exhausted = scenarios.Abort
	}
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

// rankWorks puts the dos first, and then the other works that have SQL. Most of the rest are never asked for.
func (s *Definition) rankWorks() {
	rarity := func(w *Work) int {
		switch {
		case w.Phase == scenarios.Do:
			return 0
		case w.SQL != nil:
			return 1
		}
		return 2
	}
	s.ByRank = slices.SortedStableFunc(slices.Values(s.Works), func(a, b *Work) int { return cmp.Compare(rarity(a), rarity(b)) })
	for rank, w := range s.ByRank {
		w.Rank = rank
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
	for _, signal := range s.Signals {
		events[signal.Name] = true
	}
	s.polled = slices.Compact(slices.Sorted(slices.Values(c.Scenario.Model.JobEvents())))
	for _, event := range s.polled {
		events[event] = true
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
		if reached[i] && !c.undoesForeignStep(s, &all[i]) || slices.ContainsFunc(all, undone) {
			c.handler(s, &all[i])
		}
	}
	c.wire(s, s.Actions[first:])
}

// undoesForeignStep says that a handler compensates a step which only other sagas have.
func (c *compiler) undoesForeignStep(s *Definition, h *scenarios.Handler) bool {
	isHandler := slices.ContainsFunc(c.Scenario.Model.Handlers, func(o scenarios.Handler) bool { return o.Name == h.Undoes })
	return h.Undoes != "" && !isHandler && !slices.ContainsFunc(s.Steps, func(a *Action) bool { return a.Name == h.Undoes })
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
			c.warn(h.Pos, "no saga's events ever reach handler "+h.Name)
		}
	}
}

// Listeners lists the saga's handlers that wait for some events.
func (s *Definition) Listeners(events ...string) (all []Listener) {
	for _, event := range events {
		all = append(all, s.listeners[event]...)
	}
	return all
}

// FromOutside says that a signal or a job can bring an event.
func (s *Definition) FromOutside(event string) bool {
	return slices.Contains(s.polled, event) || s.Signal(event) != nil
}

// JobListeners lists the handlers that wait for an event which a job can bring.
func (s *Definition) JobListeners() []Listener { return s.Listeners(s.polled...) }

func (c *compiler) wire(s *Definition, handlers []*Action) {
	s.listeners = map[string][]Listener{}
	for _, a := range handlers {
		for slot, event := range a.Handler.On {
			s.listeners[event] = append(s.listeners[event], Listener{event, a, uint8(slot)})
		}
	}
	s.Started = s.Listeners(s.Name + ".started")
	s.Watched = len(s.JobListeners()) > 0
	if len(s.Steps) > 0 {
		s.Completed, s.Aborted = s.Listeners(s.Name+".completed"), s.Listeners(s.Name+".aborted")
	}
	for _, a := range s.Steps {
		a.Do.Done, a.Undo.Done = s.Listeners(a.Name+".done"), s.Listeners(a.Name+".undone")
	}
	for _, a := range handlers {
		a.Do.Done, a.Do.Refused = s.Listeners(a.Handler.Emit...), s.Listeners(a.Handler.Refused...)
		if i := slices.IndexFunc(s.Actions, func(o *Action) bool { return o.Name == a.Handler.Undoes }); i >= 0 {
			a.Undoes = s.Actions[i]
			a.Undoes.UndoneBy = cmp.Or(a.Undoes.UndoneBy, a.Do)
		}
	}
}
