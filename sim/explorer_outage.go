package sim

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// What a search asks of a world in order to place outages, and to get through them.

// Calm says that no saga is yet to begin, and that a coordinator has no call or deadline left that could run out.
func (x *Explorer) Calm() bool {
	for e := range x.kernel.Pending {
		if e.Saga != trace.NoSaga && x.pressing(e) {
			return false
		}
	}
	return true
}

// pressing says that an entry may begin its saga, or that time may yet decide how that ends.
func (x *Explorer) pressing(e *kernel.Entry) bool {
	log := x.Log(e.Saga)
	if log.Stage == protocol.Unknown {
		return x.Starts(e)
	}
	restarts := x.Starts(e) && x.plan.Forgetful()
	// In an abort, a deadline can only abandon calls that can run out.
	overdue := x.coordinator.Deadline(e) && log.Stage != protocol.Aborting
	return restarts || overdue || !log.Endless(x.plan, x.plan.Group(e.Saga).Definition)
}

// KeptByNode says that an entry is a saga's timer that cannot fire while its node is down.
func (x *Explorer) KeptByNode(e *kernel.Entry) bool {
	return x.coordinator.Keeps(e) || x.services.Keeps(e) || x.jobs.Keeps(e)
}

// DueNow says that no time need pass for a timer to fire.
func (x *Explorer) DueNow(e *kernel.Entry) bool { return e.At <= x.kernel.Now() }

// Returns says that an entry brings back a node that a move has taken down.
func (x *Explorer) Returns(e *kernel.Entry) bool { return x.kernel.Returns(e) }

// TimerStalls says that a timer would only be put aside, as its node is down.
func (x *Explorer) TimerStalls(e *kernel.Entry) bool { return x.KeptByNode(e) && x.kernel.Down(e.Node) }

// Stalls says that a message would only be put aside, as its receiver or the broker is down.
func (x *Explorer) Stalls(e *kernel.Entry) bool {
	return e.Message != nil && x.network.Awaited(e) != plan.Nowhere
}

// AwaitsInVain gives the node that is down, if an entry is the timer of a call which must pass it and can run out of attempts.
// Otherwise it gives plan.Nowhere.
func (x *Explorer) AwaitsInVain(e *kernel.Entry) plan.NodeID {
	down, _ := x.coordinator.Retrying(e)
	return down
}

// RetriesInVain says that some call to that node has begun to use up its attempts.
func (x *Explorer) RetriesInVain(e *kernel.Entry) bool {
	down := x.AwaitsInVain(e)
	return down != plan.Nowhere && x.retriedInVain(down)
}

// CutsRetriesShort says that an entry brings such a node back.
func (x *Explorer) CutsRetriesShort(e *kernel.Entry) bool {
	return x.kernel.Returns(e) && x.retriedInVain(e.Node)
}

func (x *Explorer) retriedInVain(id plan.NodeID) bool {
	agenda := x.Agenda()
	for i := range agenda {
		if down, begun := x.coordinator.Retrying(&agenda[i]); down == id && begun {
			return true
		}
	}
	return false
}

// JustAsked says that a reply is awaited, and that no time has passed since its request was sent.
func (x *Explorer) JustAsked(reply *protocol.Message) bool {
	log, step := x.Log(reply.Saga), reply.Cause.Action
	return log.Open(step) && log.Busy(step) == reply.Cause && log.Steps[step.Index].Attempt == reply.Attempt &&
		slices.ContainsFunc(x.Agenda(), func(e kernel.Entry) bool {
			return e.Message == nil && e.Saga == reply.Saga && x.CallOf(&e) == step && e.At-x.kernel.Now() == step.Timeout
		})
}

// AnyDown says that some node is down.
func (x *Explorer) AnyDown() bool { return x.kernel.AnyDown() }

// Late says that an entry is a message that is held back, the return of a node, or a signal that may be sent.
func (x *Explorer) Late(e *kernel.Entry) bool { return x.kernel.Late(e) }
