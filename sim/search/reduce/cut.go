package reduce

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// An outage cuts each open call before its request, before its reply, or after both. If it is the last fault, two of the three will do:
// a request to another node can come before a node's outage, and one that nobody can notice after the broker's.

// narrowCuts takes from the branches those outages for which another run stands. The sleeper is an entry if any of them wakes it.
func (w *Worker) narrowCuts(branches []Branch, sleeper int) {
	agenda := w.Agenda()
	early := slices.ContainsFunc(branches, func(b Branch) bool { return b.wakes }) && w.runsMeanwhile(agenda[sleeper].Message.To)
	for i := range branches {
		branches[i].wakes = branches[i].wakes && !early
		if !w.couldWait(&agenda[branches[i].Entry]) {
			continue
		}
		for j := range branches {
			branches[j].sparesBroker = branches[j].sparesBroker || j != i
		}
	}
}

// runsMeanwhile says that some messages in flight would arrive although a node is down, and are ample.
func (w *Worker) runsMeanwhile(down plan.NodeID) bool {
	agenda := w.Agenda()
	group := w.ampleBeside(down, w.candidates(), 1)
	return len(group) > 0 && !slices.ContainsFunc(group, func(i int) bool {
		e := &agenda[i]
		return e.Message == nil || e.Message.To == down || w.canFollowOutage(e)
	})
}

// couldWait says that a reply's request might as well have waited for an outage of the broker to end, as nobody could tell it had run.
func (w *Worker) couldWait(reply *kernel.Entry) bool {
	m := reply.Message
	if !w.shiftable || !w.onlyCallsRunOut || w.AnyDown() || !reply.InFlight() || m.Kind != protocol.Reply || m.Verdict != protocol.Succeeded {
		return false
	}
	return w.independence.solitary(m.Cause) && w.independence.steady(m.Cause) && w.neighbours.plain[m.From] && w.JustAsked(m)
}

// solitary says that a work is the do of its service's only action, and sets no handler going.
func solitary(p *plan.Plan, work *plan.Work) bool {
	a := work.Action
	shared := slices.ContainsFunc(p.Actions(), func(o *plan.Action) bool { return o != a && o.Node == a.Node })
	return work == a.Do && len(work.Done) == 0 && !shared && a.Node.ID != p.Coordinator
}
