package reduce

import (
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// replyGroup gives an awaited reply, with the other replies and the timer of its call.
func (w *Worker) replyGroup(reply *kernel.Entry, possible []int) []int {
	step := w.CallOf(reply)
	if step == nil || w.Outlook(reply.Message) != protocol.Awaited {
		return nil
	}
	group := w.among(possible, func(e *kernel.Entry) bool {
		return e.Saga == reply.Saga && w.CallOf(e) == step && (e.Message == nil || e.Message.Kind == protocol.Reply)
	})
	for e := range w.outside(group, reply.Saga) {
		// A copy of the command that can only get the same reply again does not count.
		echoes := e.Message != nil && e.Message.Work != nil && reply.Message.Verdict != protocol.Failed && w.Marked(e.Message)
		if w.CallOf(e) == step && !echoes {
			return nil
		}
	}
	if !w.closesFreely(step, group) {
		return nil
	}
	return group
}

// closesFreely says that the end of a step's attempt commutes with all else that its coordinator may hear in this instant.
func (w *Worker) closesFreely(step *plan.Action, group []int) bool {
	saga := w.Agenda()[group[0]].Saga
	alongside := w.Log(saga).Stage != protocol.Forward || w.independence.joinsWhole(step)
	alongside = alongside && !w.independence.sharesOutputs(step)
	for e := range w.outside(group, saga) {
		other := w.CallOf(e)
		deadline := other == nil && (e.Message == nil || e.Message.Kind == protocol.Signal)
		// What the coordinator has sent and has no record of, it may await once this attempt has ended.
		early := other != nil && e.Message != nil && w.Outlook(e.Message) == protocol.Ahead
		if deadline || early || other != nil && other != step && !alongside {
			return false
		}
	}
	return true
}
