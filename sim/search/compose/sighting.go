package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// Fact is one thing that a run can show: a finding, the outcome of some saga of a definition, or SQL that commits.
type Fact struct {
	Finding    trace.Key
	Definition *plan.Definition
	Outcome    scenarios.Outcome
	SQL        *plan.SQL
}

// Sighting is a run of the product that shows a fact.
type Sighting struct {
	Fact
	// Faults is how many it takes if no two sagas meet the same one.
	Faults int

	automata []*automaton
	sets     []*set
	shared   int
	trail    *trail
}

// Hint is a move that one saga makes on the way to a sighting.
type Hint struct {
	Entry kernel.Likeness
	// Step has its faults. Its index of the entry holds only where the saga is alone.
	Step reduce.Step
}

// Turn is a hint, and whose it is.
type Turn struct {
	Hint
	Saga int32
}

// trail is the steps that lead to a state, the last first.
type trail struct {
	before *trail
	step
	// last is the node in which the saga is left, in place of a transition. Deed is what its finish has shown.
	last *node
	deed *sim.Deed
	// data is what it has then made of the private services.
	data *txn.Private
}

// isNews says that a deed shows a fact which the watcher does not know.
func (p *Product) isNews(deed *sim.Deed) bool {
	return slices.ContainsFunc(deed.Findings, func(key trace.Key) bool { return !p.watcher.Knows(Fact{Finding: key}) }) ||
		slices.ContainsFunc(deed.Ran, func(work *plan.Work) bool { return !p.watcher.Knows(Fact{SQL: work.SQL}) })
}

func (p *Product) sight(s *state, deed sim.Deed) {
	for _, key := range deed.Findings {
		p.report(s, Fact{Finding: key})
	}
	for _, work := range deed.Ran {
		p.report(s, Fact{SQL: work.SQL})
	}
}

func (p *Product) report(s *state, fact Fact) {
	if p.halted || p.watcher.Knows(fact) {
		return
	}
	seen := &Sighting{Fact: fact, automata: p.automata, sets: s.sets, trail: s.trail}
	_, seen.shared = s.bill.cheapest()
	for _, own := range s.sets {
		faults, _ := own.bill.cheapest()
		seen.Faults += faults
	}
	p.sightings++
	p.watcher.Sighted(seen)
}

// Turns lists the moves of the sighting's run, in order.
func (s *Sighting) Turns() (turns []Turn) {
	var steps []*trail
	for t := s.trail; t != nil; t = t.before {
		steps = append(steps, t)
	}
	slices.Reverse(steps)
	stretches := make([][][]Hint, len(s.sets))
	for saga, a := range s.automata {
		own := slices.DeleteFunc(slices.Clone(steps), func(t *trail) bool { return int(t.saga) != saga })
		stretches[saga] = a.retrace(own, s.sets[saga].bill.within(s.shared))
	}
	for _, t := range steps {
		if len(stretches[t.saga]) == 0 {
			continue
		}
		for _, hint := range stretches[t.saga][0] {
			turns = append(turns, Turn{hint, t.saga})
		}
		stretches[t.saga] = stretches[t.saga][1:]
	}
	return turns
}

// footstep is a node that a saga can be in after so many of its steps, and how it gets there.
type footstep struct {
	arc
	cost   cost
	steps  int
	before *footstep
}

// retrace finds moves by which a saga takes its steps within a cost, and gives those that lead up to each.
// It takes the simplest faults that will do, and does without those of other sagas if it can, since a real run might not have them.
func (a *automaton) retrace(steps []*trail, within cost) [][]Hint {
	var end *footstep
	for most := 1; end == nil && most <= 2*fault.MostIntricate; most++ {
		end = a.walk(steps, within, func(next arc) bool { return next.kind <= pass && next.hint.Step.Intricacy() <= most })
	}
	if end == nil {
		end = a.walk(steps, within, func(arc) bool { return true })
	}
	stretches := make([][]Hint, len(steps))
	for f := end; f != nil && f.before != nil; f = f.before {
		if f.kind == ownMove {
			stretches[f.before.steps] = append(stretches[f.before.steps], f.hint)
		}
	}
	for _, hints := range stretches {
		slices.Reverse(hints)
	}
	return stretches
}

// walk finds the fewest moves that take the steps, of those that are allowed. It gives the last footstep, or nil.
func (a *automaton) walk(steps []*trail, within cost, allowed func(arc) bool) *footstep {
	type place struct {
		member
		steps int
	}
	queue, seen := []*footstep{{arc: arc{to: a.start}}}, map[place]bool{}
	for i := 0; i < len(queue); i++ {
		f := queue[i]
		if f.steps == len(steps) || steps[f.steps].last == f.to {
			return f
		}
		follow := func(next arc, steps int) {
			if at := (place{f.cost.along(next), steps}); !seen[at] && allowed(next) && at.cost.covers(within) {
				seen[at], queue = true, append(queue, &footstep{next, at.cost, steps, f})
			}
		}
		for _, next := range f.to.arcs {
			follow(next, f.steps)
		}
		t, after := steps[f.steps].transition, f.steps+1
		if t.silent() {
			follow(arc{to: f.to, kind: stay}, after)
			after = f.steps
		}
		for _, next := range f.to.edgesOf(t) {
			follow(next, after)
		}
	}
	return nil
}

// edgesOf lists the arcs by which a node takes a transition, which may be nil.
func (n *node) edgesOf(t *transition) (arcs []arc) {
	for _, o := range n.offers {
		if t == nil || o.key != t.ask.key {
			continue
		}
		edges, _ := o.known(t.answer)
		for _, e := range edges {
			if e.label == t.edge.label {
				arcs = append(arcs, e.arc)
			}
		}
	}
	return arcs
}
