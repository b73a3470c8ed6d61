package compose

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/plan"
)

// ample finds a saga whose next steps no other can notice, so that those may come first. It gives -1 if there is none.
// Steps are all that can be taken from the state.
func (p *Product) ample(from *state, steps []step) int32 {
	for i, first := range steps {
		if saga := first.saga; (i == 0 || steps[i-1].saga != saga) && p.keepsToItself(from, saga, steps) {
			return saga
		}
	}
	return -1
}

func (p *Product) keepsToItself(from *state, saga int32, steps []step) bool {
	own := from.sets[saga]
	others := from.bill.minus(own.bill)
	// A question that leads nowhere now may get another answer later.
	asksOthers := slices.ContainsFunc(own.asks, func(k *ask) bool {
		return k.question.Work != nil && !p.worker.Private(k.question.Work) && p.affords(others.plus(k.bill))
	})
	mayRest := slices.ContainsFunc(own.idle, func(n member) bool { return p.affords(others.plus(billOf(n.cost))) })
	shows := slices.ContainsFunc(steps, func(s step) bool { return s.saga == saga && !s.edge.private })
	return !asksOthers && !mayRest && !shows && len(own.waitsAt) == 0
}

// private says that a deed does the same before or after anything that another saga does.
func (p *Product) private(deed *sim.Deed) bool {
	// Sagas that have retired are judged in pairs, and against what a third has done by then.
	judged := deed.Retires && p.plan.Sagas > 2 && p.worker.Judges()
	shared := slices.ContainsFunc(deed.Works, func(w *plan.Work) bool { return !p.worker.Private(w) })
	return p.reduces && !judged && !shared && !deed.Shows
}
