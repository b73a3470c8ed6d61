package reduce

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// withoutDetached takes the timers from the possible entries, if all that run are detached and something else can happen.
// No other timer could then tell that time has passed, so what is late need not wait for these.
func (w *Worker) withoutDetached(possible []int) []int {
	agenda := w.Agenda()
	if !w.detaches || !slices.ContainsFunc(possible, func(i int) bool { return w.Late(&agenda[i]) }) {
		return possible
	}
	for i := range agenda {
		e := &agenda[i]
		// A timer that is overdue and let lie stays so.
		lies := e.Message == nil && w.DueNow(e) && !slices.Contains(possible, i)
		if !e.Held && !lies && !w.detached(e) {
			return possible
		}
	}
	return slices.DeleteFunc(possible, func(i int) bool { return !agenda[i].Held })
}

// detached says that an entry is a delayed request, or the expiry of a mark, for a handler that tells nobody and that nothing else to come can meet.
func (w *Worker) detached(e *kernel.Entry) bool {
	var work *plan.Work
	switch {
	case w.Expires(e):
		work = w.Expiring(e)
	case e.Timed && e.Message.Kind == protocol.Request && !w.DueNow(e) && !w.Stalls(e):
		work = e.Message.Work
	default:
		return false
	}
	a := work.Action
	return work.Silent() && a.Handler.End == "" && w.Private(work) && !w.MayAskAnew(e.Saga, func(o *plan.Work) bool {
		return o.Action.Node == a.Node && !w.neighbours.commute(work, o)
	})
}
