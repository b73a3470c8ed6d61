package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
)

// Where sagas share their queues, one's message can wait behind another's for any time. That takes a fault, which jams one queue,
// perhaps again and again. The saga that has met the fault and those that wait behind it share its cost.

// jams is a set of receivers whose queues may be jammed. Two nodes may have one bit, which can only give a saga more runs.
type jams uint64

const allJammed = ^jams(0)

func jamAt(id plan.NodeID) jams { return 1 << (id % 64) }

func (j jams) has(id plan.NodeID) bool { return j&jamAt(id) != 0 }

// unaidedJams has the queues that can jam with no fault of the search's, as their service may keep a request to try again.
func unaidedJams(p *plan.Plan) (jammed jams) {
	if len(p.Scenario.Faults) > 0 {
		return allJammed
	}
	for _, w := range p.Works() {
		if (w.MustSucceed || w.Action.Node.Interleaves()) && w.SQL != nil && (w.Action.Handler != nil || !p.Coordinated()) {
			jammed |= jamAt(w.Action.Node.ID)
		}
	}
	return jammed
}

// jamsAfter has the queues that may be jammed once a saga has made a move. Its own faults count, as what they leave at the head
// of a queue is taken away once it is dead.
func (a *automaton) jamsAfter(from *node, m move, step reduce.Step) jams {
	if !a.plan.SharesQueues() {
		return 0
	}
	if faults := step.Move().Faults; m.kind.foreignFault() || slices.ContainsFunc(faults[:step.Faults()], staysAtHead) {
		return from.jammed | jamAt(m.node)
	}
	return from.jammed
}

// staysAtHead says that a fault leaves its message in its queue, with the receiver up.
func staysAtHead(c fault.Choice) bool {
	return c.Kind == scenarios.Drop || c.Kind == scenarios.Delay || c.Kind == scenarios.Crash || c.Point != ""
}
