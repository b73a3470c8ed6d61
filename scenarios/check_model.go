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
	services, handlers := m.ServiceNames(), m.handlerNames()
	for _, saga := range m.Sagas {
		for i := range saga.Steps {
			if step := &saga.Steps[i]; step.Service != "" {
				r.resolve(step.keys["service"], "service", &step.Service, services)
			}
		}
		r.checkOrder(saga)
	}
	for i := range m.Handlers {
		h := &m.Handlers[i]
		if h.Service != "" {
			r.resolve(h.keys["service"], "service", &h.Service, services)
		}
		if h.Undoes != "" && len(meant(h.Undoes, handlers)) > 0 {
			r.resolve(h.keys["undoes"], "handler", &h.Undoes, handlers)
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
	switch i := slices.IndexFunc(m.Handlers, func(other Handler) bool { return other.Name == h.Undoes }); {
	case h.Undoes == h.Name:
		r.fail(pos, "handler %q cannot undo itself", h.Name)
	case i < 0 && slices.Contains(m.StepNames(), h.Undoes):
		r.fail(pos, "undoes must name a handler; %q is a step, and has its own `undo`", h.Undoes)
	case i < 0:
		r.unknown(pos, "handler", h.Undoes, m.handlerNames())
	case m.Handlers[i].Undoes != "":
		r.fail(pos, "%q is itself an undo, and cannot be undone", h.Undoes)
	case m.Handlers[i].Service != h.Service:
		r.fail(pos, "%q must be in the same service as %q, which it undoes", h.Name, h.Undoes)
	}
}
