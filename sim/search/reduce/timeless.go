package reduce

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// What an outage has held up arrives in any order as it ends, so any one request can be the first. If neither its service nor anybody
// else can tell when that request runs, the last fault need not be tried after it as well as before.

// timeless says that a request does the same however late it comes, and sets no handler going.
func (w *Worker) timeless(work *plan.Work) bool {
	n := work.Action.Node
	return w.shiftable && w.reductions.Outages && len(work.Heard) == 0 && n.Absorbs() && !n.DualWrites() && w.neighbours.plain[n.ID] && w.Private(work)
}

// unanswered says that such a work is a handler's, which is decided by its first request, and neither sends anything nor ends its saga.
func (w *Worker) unanswered(work *plan.Work) bool {
	a := work.Action
	return a.Handler != nil && a.Handler.End == "" && len(a.Joins) == 0 && !work.MustSucceed && w.timeless(work)
}

// canStall says that an entry is such a request, and that all it could set going is a reply which a coordinator takes only once.
func (w *Worker) canStall(e *kernel.Entry) bool {
	m := e.Message
	if m == nil || e.Local || m.Kind != protocol.Request || !w.Quiet() {
		return false
	}
	// Of the attempts that wait for an outage, the last stands for all.
	call := m.Call() && w.Plan().Design.SagaLog && w.timeless(m.Work) && w.independence.steady(m.Work)
	// A service's own retries and sweeps need no broker.
	return (call || w.unanswered(m.Work)) && !w.Retrying(m.To) && !w.sweeps
}

// canFollowOutage says that it is for a handler, and that those of its service commute with all else that may yet come there.
func (w *Worker) canFollowOutage(e *kernel.Entry) bool {
	if !e.InFlight() || e.Message.Call() || !w.canStall(e) {
		return false
	}
	node := e.Message.Work.Action.Node
	return !w.MayAskFor(e.Saga, func(other *plan.Work) bool { return other.Action.Node == node && w.obstructs(other) })
}

// obstructs says that a work is not unanswered, and cannot change places with all those of its saga and service that are.
func (w *Worker) obstructs(work *plan.Work) bool {
	return !w.unanswered(work) && slices.ContainsFunc(work.Action.Definition.Works, func(o *plan.Work) bool {
		return o.Action.Node == work.Action.Node && w.unanswered(o) && !w.neighbours.commute(o, work)
	})
}
