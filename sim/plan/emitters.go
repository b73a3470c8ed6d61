package plan

import (
	"fmt"
	"slices"
)

// answer is one of two ways in which something can go, of which a saga has only one.
type answer struct {
	of  string
	yes bool
}

// emitter is one way for an event to be published.
type emitter struct {
	name string
	// needs are the answers without which it cannot be.
	needs []answer
	// often says that it can publish the event more than once.
	often bool
}

// checkEmitters warns of each handler that runs once, though an event can come to it twice.
func (c *compiler) checkEmitters() {
	for _, s := range c.Definitions {
		events := emitters{s, c.Jobs, map[string][]emitter{}}
		for _, a := range s.Actions {
			// An undo is meant to run once, however often it is asked for.
			if a.Handler == nil || a.Repeats() || a.Undoes != nil {
				continue
			}
			for _, event := range a.Handler.On {
				if why := twice(events.of(event)); why != "" {
					c.warn(a.Handler.Pos, fmt.Sprintf("handler %s runs once for each saga, but %s %s; say repeats = true if it should run for each", a.Name, why, event))
				}
			}
		}
	}
}

// twice says who can publish an event more than once, if anybody can.
func twice(all []emitter) string {
	for i, e := range all {
		if e.often {
			return e.name + " can run several times, and publishes"
		}
		for _, earlier := range all[:i] {
			excludes := func(a answer) bool { return slices.Contains(earlier.needs, answer{a.of, !a.yes}) }
			if !slices.ContainsFunc(e.needs, excludes) {
				return earlier.name + " and " + e.name + " can both publish"
			}
		}
	}
	return ""
}

// emitters finds those of a saga's events, on demand.
type emitters struct {
	*Definition
	jobs  []*Action
	known map[string][]emitter
}

func (s emitters) of(event string) (all []emitter) {
	if known, ok := s.known[event]; ok {
		return known
	}
	s.known[event] = nil // Handlers may wait for each other in a circle.
	if event == s.Name+".completed" || event == s.Name+".aborted" {
		all = append(all, emitter{name: "the saga's end", needs: []answer{{yes: event == s.Name+".completed"}}})
	}
	if slices.ContainsFunc(s.Signals, func(signal *Signal) bool { return signal.Name == event }) {
		all = append(all, emitter{name: "the signal"})
	}
	for _, job := range s.jobs {
		if slices.Contains(job.Job.Emit, event) {
			all = append(all, emitter{name: "the job " + job.Name})
		}
	}
	for _, a := range s.Actions {
		switch {
		case a.Row == 1 && (event == a.Name+".done" || event == a.Name+".undone"):
			all = append(all, emitter{name: a.Name, often: true})
		case a.Handler == nil && a.Row == 0 && a.Each == nil && event == a.Name+".undone":
			all = append(all, emitter{name: a.Name, needs: []answer{{yes: false}}})
		case a.Handler == nil:
		case slices.Contains(a.Handler.Emit, event):
			all = append(all, emitter{a.Name, append(s.needs(a), answer{a.Name, true}), a.Repeats()})
		case slices.Contains(a.Handler.Refused, event):
			all = append(all, emitter{a.Name, append(s.needs(a), answer{a.Name, false}), a.Repeats()})
		}
	}
	s.known[event] = all
	return all
}

// needs lists the answers without which a handler cannot run.
func (s emitters) needs(handler *Action) (needs []answer) {
	for _, event := range handler.Handler.On {
		all := s.of(event)
		for i := 0; len(all) > 0 && i < len(all[0].needs); i++ {
			a := all[0].needs[i]
			if !slices.Contains(needs, a) && !slices.ContainsFunc(all, func(e emitter) bool { return !slices.Contains(e.needs, a) }) {
				needs = append(needs, a)
			}
		}
	}
	return needs
}
