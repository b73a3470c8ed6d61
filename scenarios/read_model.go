package scenarios

import (
	"maps"
	"slices"
	"strings"
)

// The keys that a patch can replace: all but the name.
var (
	stepKeys    = []string{"service", "do", "undo", "confirm", "require", "wait", "when", "after", "pivot", "await", "await_for", "for_each", "catch"}
	handlerKeys = []string{"service", "do", "require", "wait", "on", "delay", "emit", "refused", "end", "undoes", "repeats"}
	jobKeys     = []string{"service", "every", "do", "emit"}
)

// model reads a model, and leaves the rules that a patch can mend or break to check. It gives nil past a limit.
func (r *reader) model(top fields) *Model {
	services, sagas := r.distinct(top.get["service"], "service"), r.distinct(top.get["saga"], "saga")
	handlers, jobs, invariants := top.get["handler"].list(), top.get["job"].list(), top.get["invariant"].list()
	if !r.fit(services, MaxServices, "services") || !r.fit(sagas, MaxSagaKinds, "sagas in one model") ||
		!r.fit(handlers, MaxStepsAndHandlers, "steps and handlers") || !r.fit(jobs, MaxJobs, "jobs") || !r.fit(invariants, MaxInvariants, "invariants") {
		return nil
	}
	m := &Model{Services: each(services, r.service), Handlers: each(handlers, r.handler), Jobs: each(jobs, r.job), Invariants: each(invariants, r.invariant)}
	work, steps := len(handlers), map[string]Pos{}
	for _, n := range sagas {
		saga, ok := r.saga(n)
		if work += len(saga.Steps); !ok || !r.within(n.pos, work, MaxStepsAndHandlers, "steps and handlers") {
			return nil
		}
		m.Sagas = append(m.Sagas, saga)
		for _, step := range saga.Steps {
			steps[composed(step.Name)] = step.Pos
		}
	}
	if len(m.Sagas) == 0 && !top.doubtful {
		r.fail(top.pos, "the model has no saga; add one as [saga.NAME]")
	}
	taken := map[string]Pos{}
	for _, h := range m.Handlers {
		r.unique(steps, "step or handler", h.Name, h.Pos)
	}
	for _, job := range m.Jobs {
		r.unique(steps, "step, handler or job", job.Name, job.Pos)
	}
	for _, inv := range m.Invariants {
		r.unique(taken, "invariant", inv.Name, inv.Pos)
	}
	return m
}

func (r *reader) saga(n *node) (saga Saga, withinLimits bool) {
	f := r.fields(n, "a saga", "input", "signal", "step")
	inputs, steps := r.distinct(f.get["input"], "input"), f.get["step"].list()
	signals := r.distinct(f.get["signal"], "signal")
	if !r.fit(steps, MaxSteps, "steps in one saga") || !r.fit(inputs, MaxInputs, "inputs of one saga") || !r.fit(signals, MaxEvents, "signals of one saga") {
		return saga, false
	}
	saga = Saga{Name: r.plainName(keyAsName(n)), Input: each(inputs, r.declaredInput), Signals: each(signals, r.signal), Pos: n.pos}
	taken := map[string]Pos{}
	for i, n := range steps {
		f := r.fields(n, "a step", append([]string{"name"}, stepKeys...)...)
		r.need(f, "name", "service")
		step := Step{AwaitFor: Forever, Pos: n.pos}
		if i > 0 {
			step.After = []string{saga.Steps[i-1].Name}
		}
		set(&step.Name, f.get["name"], r.declared(stepName))
		r.fillStep(&step, f)
		r.unique(taken, "step", step.Name, step.Pos)
		saga.Steps = append(saga.Steps, step)
	}
	return saga, true
}

func (r *reader) fillStep(s *Step, f fields) {
	set(&s.Service, f.get["service"], r.name)
	set(&s.Do, f.get["do"], r.sql)
	set(&s.Undo, f.get["undo"], r.sql)
	set(&s.Confirm, f.get["confirm"], r.sql)
	set(&s.Require, f.get["require"], r.sql)
	set(&s.Wait, f.get["wait"], r.sql)
	set(&s.When, f.get["when"], r.sql)
	set(&s.After, f.get["after"], r.nameSet(MaxSteps, "steps"))
	set(&s.Pivot, f.get["pivot"], r.boolean)
	set(&s.Await, f.get["await"], orNothing(r.name))
	set(&s.AwaitFor, f.get["await_for"], r.pauseOrNever)
	set(&s.ForEach, f.get["for_each"], r.sql)
	set(&s.Catch, f.get["catch"], orNothing(r.variable("variable")))
	s.keys = s.keys.with(f)
}

func (r *reader) handler(n *node) Handler {
	f := r.fields(n, "a handler", append([]string{"name"}, handlerKeys...)...)
	r.need(f, "name", "service", "on")
	h := Handler{Pos: n.pos}
	set(&h.Name, f.get["name"], r.declared(handlerName))
	r.fillHandler(&h, f)
	return h
}

func (r *reader) fillHandler(h *Handler, f fields) {
	events := r.nameSet(MaxEvents, "events")
	set(&h.Service, f.get["service"], r.name)
	set(&h.Do, f.get["do"], r.sql)
	set(&h.Require, f.get["require"], r.sql)
	set(&h.Wait, f.get["wait"], r.sql)
	set(&h.On, f.get["on"], events)
	set(&h.Emit, f.get["emit"], orNothing(events))
	set(&h.Refused, f.get["refused"], orNothing(events))
	set(&h.Delay, f.get["delay"], r.duration)
	set(&h.End, f.get["end"], orNothing(oneOf(r, "end", Completed, Aborted)))
	set(&h.Undoes, f.get["undoes"], orNothing(r.name))
	set(&h.Repeats, f.get["repeats"], r.boolean)
	if on := f.get["on"]; on != nil && len(on.list()) == 0 {
		r.fail(on.pos, "on needs at least one event")
	}
	h.keys = h.keys.with(f)
}

// nameSet reads a name or a list of different names.
func (r *reader) nameSet(limit int, what string) func(*node) []string {
	return func(n *node) []string {
		if !r.fit(n.list(), limit, what+" in one "+fold(n.key)) {
			return nil
		}
		var names []string
		for _, item := range n.list() {
			switch name := r.plainName(item); {
			case slices.Contains(names, name):
				r.fail(item.pos, "%s lists %q twice", n.key, name)
			case name != "":
				names = append(names, name)
			}
		}
		return names
	}
}

func (p places) with(f fields) places {
	all := places{}
	maps.Copy(all, p)
	for key, n := range f.get {
		all[key] = n.pos
	}
	return all
}

func (r *reader) invariant(n *node) Invariant {
	f := r.fields(n, "an invariant", "name", "never", "when")
	r.need(f, "name", "never")
	inv := Invariant{Pos: n.pos}
	set(&inv.Name, f.get["name"], r.name)
	set(&inv.Never, f.get["never"], r.query)
	if when := f.get["when"]; when != nil {
		inv.Always = oneOf(r, "when", "end", "always")(when) == "always"
	}
	return inv
}

// query is SQL that would check nothing if it were empty.
func (r *reader) query(n *node) SQL {
	if strings.TrimSpace(n.text) == "" {
		r.wrong(n, "a query")
		return SQL{}
	}
	return r.sql(n)
}

// patched is the model with a scenario's patches, validated.
func (r *reader) patched(m *Model, n *node) *Model {
	patches := r.entries(n, "patch")
	if len(patches) > 0 {
		copied := *m
		m = &copied
		m.Handlers, m.Jobs = slices.Clone(m.Handlers), slices.Clone(m.Jobs)
		m.Sagas = each(m.Sagas, func(s Saga) Saga { s.Steps = slices.Clone(s.Steps); return s })
	}
	for _, p := range patches {
		name := p.key
		if !r.resolve(p.pos, "step or handler", &name, slices.Concat(m.StepNames(), m.JobNames())) {
			continue
		}
		for _, saga := range m.Sagas {
			if i := slices.IndexFunc(saga.Steps, func(s Step) bool { return s.Name == name }); i >= 0 {
				r.fillStep(&saga.Steps[i], r.fields(p, "the patch of a step", stepKeys...))
			}
		}
		if i := slices.Index(m.handlerNames(), name); i >= 0 {
			r.fillHandler(&m.Handlers[i], r.fields(p, "the patch of a handler", handlerKeys...))
		}
		if i := slices.Index(m.JobNames(), name); i >= 0 {
			r.fillJob(&m.Jobs[i], r.fields(p, "the patch of a job", jobKeys...))
		}
	}
	r.check(m)
	return m
}
