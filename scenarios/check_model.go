package scenarios

import (
	"slices"
)

// check holds a model to the rules that tie its parts together. An empty name has been reported already.
func (r *reader) check(m *Model) {
	if r.checked[m] {
		return
	}
	r.checked[m] = true
	services, works := m.ServiceNames(), m.StepNames()
	for _, saga := range m.Sagas {
		for i := range saga.Steps {
			if step := &saga.Steps[i]; step.Service != "" {
				r.resolve(step.keys["service"], "service", &step.Service, services)
			}
		}
		r.checkOrder(saga)
		r.checkAwaits(saga)
		r.checkCatches(saga)
	}
	for i := range m.Jobs {
		if job := &m.Jobs[i]; job.Service != "" {
			r.resolve(job.keys["service"], "service", &job.Service, services)
		}
	}
	for i := range m.Handlers {
		h := &m.Handlers[i]
		if h.Service != "" {
			r.resolve(h.keys["service"], "service", &h.Service, services)
		}
		if h.Undoes != "" {
			r.resolve(h.keys["undoes"], "step or handler", &h.Undoes, works)
		}
		if h.Repeats && len(h.On) > 1 {
			r.fail(h.keys["repeats"], "%q waits for several events, so it cannot run once for each; give each event a handler of its own", h.Name)
		}
	}
	for _, h := range m.Handlers {
		r.checkUndoes(m, h)
	}
	r.checkEvents(m)
	for _, saga := range m.Sagas {
		r.checkCircles(m, saga)
	}
}

func (r *reader) checkOrder(saga Saga) {
	names := each(saga.Steps, func(s Step) string { return s.Name })
	// Bit j of follows[i] says that step i comes after step j.
	follows := make([]uint64, len(names))
	pivot, sound := -1, true
	for i := range saga.Steps {
		step := &saga.Steps[i]
		r.respelt(step.keys["after"], &step.After, func(name string) string { return AsDeclared(name, names) })
		for _, name := range step.After {
			switch j := slices.Index(names, name); {
			case j < 0:
				r.unknown(step.keys["after"], "step", name, names[:i])
				sound = false
			case j >= i:
				r.fail(step.keys["after"], "after must name steps above %q, and %q is not one", step.Name, name)
				sound = false
			default:
				follows[i] |= follows[j] | 1<<j
			}
		}
		if step.Pivot && pivot >= 0 {
			r.fail(step.keys["pivot"], "saga %q can have only one pivot, and has both %q and %q", saga.Name, names[pivot], step.Name)
		} else if step.Pivot {
			pivot = i
		}
	}
	if pivot < 0 || !sound {
		return
	}
	for i, name := range names {
		if first, last := min(i, pivot), max(i, pivot); i != pivot && follows[last]&(1<<first) == 0 {
			r.fail(saga.Steps[pivot].keys["pivot"], "step %q would run beside the pivot %q; use `after` to make %q follow %q",
				name, names[pivot], names[last], names[first])
		}
	}
}

func (r *reader) checkUndoes(m *Model, h Handler) {
	if h.Undoes == "" {
		return
	}
	pos := h.keys["undoes"]
	if len(h.Refused) > 0 {
		r.fail(h.keys["refused"], "%q is an undo, whose refusal is retried as an error, so it cannot have `refused`", h.Name)
	}
	check := func(service string, manyTimes bool) {
		// An unknown service is a mistake already, and may be this one misspelt.
		if known := m.ServiceNames(); service != h.Service && slices.Contains(known, service) && slices.Contains(known, h.Service) {
			r.fail(pos, "%q must be in the same service as %q, which it undoes", h.Name, h.Undoes)
		}
		if manyTimes {
			r.fail(pos, "%q runs more than once for a saga, so one handler cannot undo it", h.Undoes)
		}
	}
	for _, saga := range m.Sagas {
		if i := slices.IndexFunc(saga.Steps, func(s Step) bool { return s.Name == h.Undoes }); i >= 0 {
			check(saga.Steps[i].Service, saga.Steps[i].ForEach.Text != "")
		}
	}
	switch i := slices.Index(m.handlerNames(), h.Undoes); {
	case i < 0:
	case h.Undoes == h.Name:
		r.fail(pos, "handler %q cannot undo itself", h.Name)
	case m.Handlers[i].Undoes != "":
		r.fail(pos, "%q is itself an undo, and cannot be undone", h.Undoes)
	default:
		check(m.Handlers[i].Service, m.Handlers[i].Repeats)
	}
}

func (r *reader) checkAwaits(saga Saga) {
	names, pastPivot := saga.SignalNames(), false
	for i := range saga.Steps {
		step := &saga.Steps[i]
		limited := step.AwaitFor != Forever
		switch {
		case step.Await == "" && limited && step.keys["await"] == Pos{}:
			r.fail(step.keys["await_for"], "await_for needs `await`, the signal that %q waits for", step.Name)
		case step.Await == "":
		case len(names) == 0:
			r.fail(step.keys["await"], "saga %q has no signal %q; declare it as %s = {}", saga.Name, step.Await, dotted("saga", saga.Name, "signal", step.Await))
		case !r.resolve(step.keys["await"], "signal", &step.Await, names):
		case saga.Signals[slices.Index(names, step.Await)].Cancels:
			r.fail(step.keys["await"], "the signal %q cancels the saga, so no step can go on with it", step.Await)
		case limited && pastPivot && step.Catch == "":
			r.fail(step.keys["await_for"], "%q follows the pivot and cannot be refused, so its await_for needs a `catch`", step.Name)
		}
		pastPivot = pastPivot || step.Pivot
	}
	for _, signal := range saga.Signals {
		if signal.Cancels && len(saga.Steps) == 0 {
			r.fail(signal.Pos, "saga %q has no steps to cancel; put a handler with end = \"aborted\" on %q", saga.Name, signal.Name)
		}
	}
}

// checkCatches keeps each `catch` a variable of its own, since it would overwrite another in silence.
func (r *reader) checkCatches(saga Saga) {
	for i, step := range saga.Steps {
		if step.Catch == "" {
			continue
		}
		same := func(name string) bool { return loose(name) == loose(step.Catch) }
		if slices.ContainsFunc(saga.Input, func(in Input) bool { return same(in.Name) }) {
			r.fail(step.keys["catch"], "%q is already an input of saga %q; give the catch a name of its own", step.Catch, saga.Name)
		} else if j := slices.IndexFunc(saga.Steps[:i], func(s Step) bool { return same(s.Catch) }); j >= 0 {
			r.fail(step.keys["catch"], "%q is already the catch of %q; give each a name of its own", step.Catch, saga.Steps[j].Name)
		}
	}
}
