package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// idleRequest finds one that will run no SQL, as it meets its mark or a join that is short of other events. It is ample by itself,
// but for an outage. So none may be left to place, and no more than one other fault.
func (w *Worker) idleRequest(possible []int, left int) (entry int, found bool) {
	if w.independence == nil || w.AnyDown() || left > 1 {
		return 0, false
	}
	for _, i := range possible {
		if e := &w.Agenda()[i]; e.InFlight() && (w.Echoes(e) || w.joinsEarly(e.Message, left)) && w.mayComeFirst(e, left) {
			return i, true
		}
	}
	return 0, false
}

// joinsEarly says that a message need never be the last of its step's join: another that it lacks can come just as late.
func (w *Worker) joinsEarly(m *protocol.Message, left int) bool {
	if !w.joinsCommute || m.Kind != protocol.Request || m.Work.Action.Handler != nil || !w.LeavesJoinShort(m) {
		return false
	}
	// A copy of that other event would then have the answer sent twice, where one fault cannot stop both.
	// A run can do without a copy that the search has made, but not without the scenario's own.
	return w.Quiet() && (left == 0 || len(w.Plan().Scenario.Faults) == 0)
}

// joinsCommute says that the order in which events reach a step's join shows only in how often its answer is sent in that instant,
// and that no receiver can tell.
func joinsCommute(p *plan.Plan, in *independence, n *neighbours) bool {
	// A cancel takes the variables that the join has so far.
	cancels := p.Design.Deadline != scenarios.Forever || len(p.Scenario.Signals) > 0
	return p.Joins && !p.Random && !cancels && !in.copiesDiffer && !slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool {
		return a.Job == nil && (!a.Node.Absorbs() || !n.plain[a.Node.ID] || runsOut(a) || a.Step() && in.sharesOutputs(a))
	})
}
