package compose

import (
	"sagasim/sim"
	"sagasim/store"
)

// A silent transition needs its answer, and does nothing to the common parts, as when a request must wait. A saga may take it
// any number of times, or none. So its set takes in all that this leads to, and the state with the larger set stands for the other.

func (t *transition) silent() bool { return t != nil && t.edge.label == store.Hash{} }

// widen takes a silent step that leads to a new state, if there is one. That state has the same common parts, and the same layer.
func (p *Product) widen(from *state, steps []step) (wider *state) {
	for _, s := range steps {
		if !s.silent() {
			continue
		}
		to := p.after(from, s, func() *sim.Common { return from.common.world })
		to.common, to.layer = from.common, from.layer
		if fresh := p.visit(&to); fresh {
			to.trail = &trail{before: from.trail, step: s}
			p.sight(&to, sim.Deed{Findings: p.deadlock(to.common.world, &to)})
			return &to
		}
	}
	return nil
}

// silentArcs lists those by which a node takes a silent transition, which may be nil. The common parts must give its answer.
func (a *automaton) silentArcs(common *sim.Common, n *node, t *transition) []arc {
	if t == nil {
		return nil
	}
	for _, o := range n.offers {
		if o.key == t.ask.key {
			a.edges(common, o, t.answer)
		}
	}
	return n.edgesOf(t)
}
