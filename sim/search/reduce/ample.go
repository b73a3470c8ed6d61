package reduce

import (
	"iter"
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// No timer fires while a message is in flight. So a message need only commute with what the other pending entries can set going
// in the same instant. If it does, with all its faults but an outage, nothing is lost by delivering it first.

// ample gives some of the possible entries that commute with all that can happen before them, or nil if it finds none.
func (w *Worker) ample(possible []int, faultsLeft bool) []int {
	if w.independence == nil || len(possible) < 2 {
		return nil
	}
	w.pending = w.Imminent(w.pending[:0])
	var fewest []int
	for _, i := range possible {
		e := &w.Agenda()[i]
		// A crash that loses more than its own message commutes with nothing at its node.
		if !e.InFlight() || faultsLeft && !w.stateless[e.Message.To] {
			continue
		}
		if group := w.groupOf(e, possible); group != nil && (fewest == nil || len(group) < len(fewest)) {
			fewest = group
		}
		if len(fewest) == 1 {
			break
		}
	}
	if fewest == nil || !w.FaultsOver() {
		return nil
	}
	return fewest
}

// groupOf gives a message with the possible entries that it does not commute with. It is nil if more of those may yet come.
func (w *Worker) groupOf(e *kernel.Entry, possible []int) []int {
	if e.Message.Kind == protocol.Reply {
		return w.replyGroup(e, possible)
	}
	if e.Message.Kind == protocol.Request {
		return w.requestGroup(e, possible)
	}
	return nil
}

// replyGroup gives an awaited reply, with the other replies and the timer of its call.
func (w *Worker) replyGroup(reply *kernel.Entry, possible []int) []int {
	step := w.CallOf(reply)
	if step == nil || w.Standing(reply.Message) != protocol.Awaited {
		return nil
	}
	group := w.among(possible, func(e *kernel.Entry) bool {
		return e.Saga == reply.Saga && w.CallOf(e) == step && (e.Message == nil || e.Message.Kind == protocol.Reply)
	})
	alongside := w.Log(reply.Saga).Stage != protocol.Forward || w.independence.joinsWhole(step)
	for e := range w.outside(group, reply.Saga) {
		other := w.CallOf(e)
		deadline := other == nil && e.Message == nil
		if deadline || other == step || other != nil && (!alongside || w.independence.sharesOutputs(step)) {
			return nil
		}
	}
	return group
}

// requestGroup gives a request, with its saga's others to the same service.
func (w *Worker) requestGroup(request *kernel.Entry, possible []int) []int {
	group := w.among(possible, func(e *kernel.Entry) bool {
		return e.Saga == request.Saga && e.Message != nil && e.Message.Kind == protocol.Request && e.Message.To == request.Message.To
	})
	var works []*plan.Work
	// While a call is open, the coordinator goes on with nothing that comes after it.
	var open *plan.Action
	for _, i := range group {
		m := w.Agenda()[i].Message
		if !w.independence.private(m.Work) {
			return nil
		}
		works = append(works, m.Work)
		if m.Call() && w.Standing(m) == protocol.Awaited {
			open = m.Work.Action
		}
	}
	if w.disturbed(group, works, open) {
		return nil
	}
	return group
}

// disturbed says that something outside a group of requests may come to meet their works in the same instant.
func (w *Worker) disturbed(group []int, works []*plan.Work, open *plan.Action) bool {
	saga, node := w.Agenda()[group[0]].Saga, works[0].Action.Node
	log, coordinates := w.Log(saga), false
	for e := range w.outside(group, saga) {
		step := w.CallOf(e)
		switch m := e.Message; {
		case step != nil && step.Node == node:
			return true
		case m == nil && step == nil, m != nil && m.Kind != protocol.Request && m.Kind != protocol.Reply:
			return true
		case m == nil && w.independence.meets(log.Busy(step), works):
			return true
		case m != nil && m.Work != nil && (m.To == node.ID || w.independence.meets(m.Work, works)):
			return true
		}
		coordinates = coordinates || step != nil
	}
	if !coordinates {
		return false
	}
	for next := range log.Upcoming(works[0].Action.Definition, open) {
		if w.independence.meets(next, works) {
			return true
		}
	}
	return false
}

func (w *Worker) among(possible []int, match func(*kernel.Entry) bool) (found []int) {
	for _, i := range possible {
		if match(&w.Agenda()[i]) {
			found = append(found, i)
		}
	}
	return found
}

// outside yields what a saga can yet do in this instant, but for a group of its entries.
func (w *Worker) outside(group []int, saga int32) iter.Seq[*kernel.Entry] {
	return func(yield func(*kernel.Entry) bool) {
		for _, e := range w.pending {
			inGroup := func(i int) bool { return &w.Agenda()[i] == e }
			if e.Saga == saga && !slices.ContainsFunc(group, inGroup) && !yield(e) {
				return
			}
		}
	}
}
