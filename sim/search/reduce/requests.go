package reduce

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// clash says that it may matter which of two works of a saga comes first.
func (w *Worker) clash(a, b *plan.Work) bool {
	return a.Action.Node == b.Action.Node && (w.faultsLeft || !w.neighbours.commute(a, b))
}

// requestGroup gives a request, with its saga's others that clash with it and the timeouts of their calls.
func (w *Worker) requestGroup(request *kernel.Entry, possible []int) []int {
	work := request.Message.Work
	group := w.among(possible, func(e *kernel.Entry) bool {
		if e.Message == nil {
			return e.Saga == request.Saga && e.Exempt && w.timesOut(e) && w.clash(work, w.Log(e.Saga).Busy(w.CallOf(e)))
		}
		return e.Saga == request.Saga && e.Message.Kind == protocol.Request && w.clash(work, e.Message.Work)
	})
	w.works = w.works[:0]
	// While a call is open, the coordinator goes on with nothing that comes after it.
	var open *plan.Action
	for _, i := range group {
		e := &w.Agenda()[i]
		switch m := e.Message; {
		case m == nil && !w.timesOutFreely(e, group), m != nil && !w.independence.private(m.Work):
			return nil
		case m == nil:
			continue
		case m.Call() && w.Outlook(m) == protocol.Awaited:
			open = m.Work.Action
		}
		w.works = append(w.works, e.Message.Work)
	}
	if w.disturbed(group, w.works, open) {
		return nil
	}
	return group
}

// timesOut says that an entry is the timer of a call that waits for its answer.
func (w *Worker) timesOut(e *kernel.Entry) bool {
	step := w.CallOf(e)
	return e.Message == nil && step != nil && w.Log(e.Saga).Open(step)
}

// timesOutFreely says that nothing outside a group can answer a timer's call first, or depends on when it fires.
func (w *Worker) timesOutFreely(timer *kernel.Entry, group []int) bool {
	step := w.CallOf(timer)
	for e := range w.outside(group, timer.Saga) {
		if w.CallOf(e) == step {
			return false
		}
	}
	return w.closesFreely(step, group)
}

// disturbed says that something outside a group of requests may come to meet their works in the same instant.
func (w *Worker) disturbed(group []int, works []*plan.Work, open *plan.Action) bool {
	saga, node := w.Agenda()[group[0]].Saga, works[0].Action.Node
	log, coordinates := w.Log(saga), false
	for e := range w.outside(group, saga) {
		m, step := e.Message, w.CallOf(e)
		// After a crash, even a copy begins the saga again.
		if m != nil && m.Kind == protocol.Start && w.faultsLeft && w.Plan().Forgetful() {
			return true
		}
		if w.disturbs(e, step, works) && (!w.Inert(e) || m.To == node.ID) {
			return true
		}
		coordinates = coordinates || step != nil
	}
	if !coordinates {
		return false
	}
	for next := range log.Upcoming(works[0].Action.Definition, open) {
		if w.meets(next, works) {
			return true
		}
	}
	return false
}

// disturbs says that one entry may, unless it can change nothing. It bears on the call of a step, which may be nil.
func (w *Worker) disturbs(e *kernel.Entry, step *plan.Action, works []*plan.Work) bool {
	switch m := e.Message; {
	case slices.ContainsFunc(works, func(own *plan.Work) bool { return own.Action == step }):
		return true
	case m == nil:
		return step == nil || w.meets(w.Log(e.Saga).Busy(step), works)
	case m.Kind != protocol.Request && m.Kind != protocol.Reply:
		return true
	default:
		return m.Work != nil && (w.clashesWithAny(m.Work, works) || w.meets(m.Work, works))
	}
}

func (w *Worker) clashesWithAny(work *plan.Work, works []*plan.Work) bool {
	return slices.ContainsFunc(works, func(o *plan.Work) bool { return w.clash(work, o) })
}

// meets says that a request for one work can lead to something new that clashes with some others.
func (w *Worker) meets(from *plan.Work, works []*plan.Work) bool {
	return slices.ContainsFunc(w.independence.of(from).leads, func(next *plan.Work) bool {
		if !w.clashesWithAny(next, works) {
			return false
		}
		return !slices.Contains(works, next) || !w.independence.copiesAlike(next)
	})
}
