package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// order says, for two works of one definition, whether the first leads to the second.
type order [][]bool

func orderOf(def *plan.Definition) order {
	o := make(order, len(def.Works))
	for _, w := range def.Works {
		o[w.Index] = make([]bool, len(def.Works))
		o.reach(w, w)
	}
	return o
}

func (o order) reach(from, w *plan.Work) {
	if o[from.Index][w.Index] {
		return
	}
	o[from.Index][w.Index] = true
	for _, next := range successors(w) {
		o.reach(from, next)
	}
}

// successors are the works that can only run after this one, if it runs at all.
func successors(w *plan.Work) (next []*plan.Work) {
	a, def := w.Action, w.Action.Definition
	listeners := slices.Concat(w.Done, w.Refused)
	if a.Step() {
		listeners = slices.Concat(listeners, def.Completed, def.Aborted)
		for _, step := range def.Steps {
			next = append(next, step.Undo, step.Confirm)
		}
	}
	for i := 0; w == a.Do && i < len(a.Next); i++ {
		next = append(next, a.Next[i].Do)
	}
	for _, l := range listeners {
		next = append(next, l.Handler.Do)
	}
	return slices.DeleteFunc(next, func(n *plan.Work) bool { return n.Index >= len(def.Works) || def.Works[n.Index] != n })
}

func (o order) concurrent(a, b *plan.Work) bool { return !o[a.Index][b.Index] && !o[b.Index][a.Index] }

// A handler's delay of shortestTimer or more is a timer. A shorter one only stands for a slow message.
const shortestTimer = 10 * scenarios.Second

// timed says that a work runs when a timer fires, or because of that.
func (o order) timed(w *plan.Work) bool {
	return slices.ContainsFunc(w.Action.Definition.Actions, func(a *plan.Action) bool {
		return a.Handler != nil && a.Handler.Delay >= shortestTimer && o[a.Do.Index][w.Index]
	})
}
