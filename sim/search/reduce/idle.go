package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
)

// idleRequest finds one that will run no SQL, as it meets its mark or a join that is short of other events. It is ample by itself,
// but for an outage. So none may be left to place, and no more than one other fault.
func (w *Worker) idleRequest(possible []int, left int) (entry int, found bool) {
	if w.independence == nil || w.AnyDown() || left > 1 {
		return 0, false
	}
	for _, i := range possible {
		if e := &w.Agenda()[i]; e.InFlight() && (w.echoesEarly(e, left) || w.joinsEarly(e.Message, left)) && w.mayComeFirst(e, left) {
			return i, true
		}
	}
	return 0, false
}

// echoesEarly says that a message only has an answer sent again. If that is awaited, a fault on another copy could yet strike it too.
func (w *Worker) echoesEarly(e *kernel.Entry, left int) bool {
	return (left == 0 || !e.Message.Call() || w.Outlook(e.Message) == protocol.Past) && w.Echoes(e)
}

// hasAwaitedCopy says that an entry is an old attempt at a call, and that the one which counts is in flight with the same variables.
// Whichever of them runs first, the other then echoes.
func (w *Worker) hasAwaitedCopy(e *kernel.Entry) bool {
	m := e.Message
	if w.independence == nil || m == nil || m.Work == nil || !m.Call() || w.Outlook(m) != protocol.Past {
		return false
	}
	return slices.ContainsFunc(w.Agenda(), func(o kernel.Entry) bool {
		same := o.InFlight() && o.Saga == e.Saga && service.ShareMark(o.Message, m) && o.Message.Vars == m.Vars
		return same && w.Outlook(o.Message) == protocol.Awaited && w.Spared(&o)
	})
}

// joinsEarly says that a message need never be the last of its step's join: another that it lacks can come just as late.
func (w *Worker) joinsEarly(m *protocol.Message, left int) bool {
	return left <= w.joinFaults && m.Kind == protocol.Request && m.Work.Action.Handler == nil && w.LeavesJoinShort(m) && w.Quiet()
}

// faultsBesideJoins is the most faults that may be left if events are to reach a step's join in one order, or -1 if none will do.
// A copy that comes before the join is complete does nothing, and one that comes after has the answer sent again in that instant.
func (w *Worker) faultsBesideJoins() int {
	p := w.Plan()
	// A cancel takes the variables that the join has so far.
	cancels := p.Design.Deadline != scenarios.Forever || len(p.Scenario.Signals) > 0
	tells := func(a *plan.Action) bool {
		return a.Job == nil && (!a.Node.Absorbs() || !w.neighbours.plain[a.Node.ID] || w.reductions.refusable(a) || w.independence.sharesOutputs(a))
	}
	if !p.Joins || p.Random || cancels || w.independence.copiesDiffer || slices.ContainsFunc(p.Actions(), tells) {
		return -1
	}
	// One fault cannot stop two copies. A run can do without the search's own copy, unless that outlives an `error always`.
	if len(p.Scenario.Faults) > 0 || slices.ContainsFunc(p.Works(), givenUpUnmarked) {
		return 0
	}
	return 1
}

// givenUpUnmarked says that a work may run out of attempts and have no answer, so that a copy of its request is still tried.
func givenUpUnmarked(work *plan.Work) bool {
	return !work.Endless() && (protocol.Parks(work) || protocol.Hangs(work) || work.Action.Handler != nil)
}
