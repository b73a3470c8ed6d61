package scenarios

import (
	"slices"
	"strings"
)

// events lists what a saga publishes or is sent with no help from handlers, its start first.
func (s Saga) events() []string {
	events := []string{s.Name + ".started"}
	if len(s.Steps) > 0 {
		events = append(events, s.Name+".completed", s.Name+".aborted")
	}
	for _, step := range s.Steps {
		events = append(events, step.Name+".done", step.Name+".undone")
	}
	return append(events, s.SignalNames()...)
}

func (h Handler) events() []string { return slices.Concat(h.Emit, h.Refused) }

// JobEvents lists what jobs publish, for a saga of any kind.
func (m *Model) JobEvents() []string {
	return slices.Concat(each(m.Jobs, func(j Job) []string { return j.Emit })...)
}

func (r *reader) checkEvents(m *Model) {
	events := slices.Concat(append(each(m.Sagas, Saga.events), each(m.Handlers, Handler.events)...)...)
	events = append(events, m.JobEvents()...)
	heard, spelt := map[string]bool{}, spellings(events)
	// Of the ways in which an event's accents were typed, the first stands for all.
	emitted := func(event string) string {
		all := spelt[loose(event)]
		if i := slices.IndexFunc(all, func(e string) bool { return composed(e) == composed(event) }); i >= 0 {
			return all[i]
		}
		return AsDeclared(event, all)
	}
	for i := range m.Jobs {
		r.respelt(m.Jobs[i].keys["emit"], &m.Jobs[i].Emit, emitted)
	}
	for i := range m.Handlers {
		h := &m.Handlers[i]
		r.respelt(h.keys["on"], &h.On, emitted)
		r.respelt(h.keys["emit"], &h.Emit, emitted)
		r.respelt(h.keys["refused"], &h.Refused, emitted)
		for _, event := range h.On {
			heard[event] = true
			if !slices.Contains(spelt[loose(event)], event) && !r.full() {
				r.fail(h.keys["on"], "nothing emits the event %q%s", event, Suggest(event, slices.Compact(slices.Sorted(slices.Values(events)))))
			}
		}
	}
	for _, saga := range m.Sagas {
		if start := saga.events()[0]; len(saga.Steps) == 0 && !heard[start] {
			r.fail(saga.Pos, "saga %q has no steps, and no handler is on %q", saga.Name, start)
		}
	}
}

// listeners gives, for each event, the handlers that it can set off in a run of the saga.
// A handler can run only once all of its events can arrive.
func listeners(m *Model, saga Saga) map[string][]int {
	waiting := map[string][]int{}
	missing := make([]int, len(m.Handlers))
	for i, h := range m.Handlers {
		missing[i] = len(h.On)
		for _, event := range h.On {
			waiting[event] = append(waiting[event], i)
		}
	}
	running := map[string][]int{}
	for queue := append(saga.events(), m.JobEvents()...); len(queue) > 0; queue = queue[1:] {
		for _, i := range waiting[queue[0]] {
			if missing[i]--; missing[i] > 0 {
				continue
			}
			queue = append(queue, m.Handlers[i].events()...)
			for _, event := range m.Handlers[i].On {
				running[event] = append(running[event], i)
			}
		}
		delete(waiting, queue[0])
	}
	return running
}

// checkCircles refuses handlers that would set each other off without end.
func (r *reader) checkCircles(m *Model, saga Saga) {
	setsOff := listeners(m, saga)
	seen, cleared := make([]bool, len(m.Handlers)), map[string]bool{}
	var path []string
	var follow func(events []string) bool
	follow = func(events []string) (found bool) {
		for _, event := range events {
			if cleared[event] {
				continue
			}
			for _, i := range setsOff[event] {
				h := m.Handlers[i]
				if from := slices.Index(path, h.Name); from >= 0 {
					r.fail(h.keys["on"], "these handlers would set each other off in a circle: %s -> %s", strings.Join(path[from:], " -> "), h.Name)
					return true
				}
				if seen[i] {
					continue
				}
				seen[i], path = true, append(path, h.Name)
				if follow(h.events()) {
					return true
				}
				path = path[:len(path)-1]
			}
			cleared[event] = true
		}
		return false
	}
	follow(append(saga.events(), m.JobEvents()...))
}
