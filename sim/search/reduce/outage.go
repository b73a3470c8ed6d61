package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// PlacesOutages says that a search of every run takes nodes down, as it cannot leave that to the faults that stand for an outage.
func PlacesOutages(p *plan.Plan) bool {
	return p.Allows(scenarios.Outage) && (!standsIn(p) || fault.TimeMatters(p))
}

func standsIn(p *plan.Plan) bool {
	return p.Allows(scenarios.Delay) && p.Allows(scenarios.Drop) && p.Allows(scenarios.Crash)
}

// delayStandsIn says that `delay always` does all that an outage can which ends in the midst of finite retries.
// It holds up one call, where an outage can hold up several, and end when only some have run out.
// A saga that is searched alone need not care whether another's has.
func delayStandsIn(p *plan.Plan, alone bool) bool {
	counts := func(a *plan.Action) bool { return lateAnswerCounts(p, a) }
	return p.Allows(scenarios.Delay) && (p.Sagas == 1 || alone) && !fault.OutlastsCalls(p) && !slices.ContainsFunc(p.Actions(), counts)
}

// lateAnswerCounts says that it can matter whether a step is answered after one beside it has run out of attempts, or runs out too.
func lateAnswerCounts(p *plan.Plan, step *plan.Action) bool {
	// Steps are prepared one at a time, and after the pivot none runs out.
	if !p.Coordinated() || p.Prepares || !step.Step() || step.Do.Recovery || !step.Parallel() {
		return false
	}
	aborts := step.Catch == "" && !protocol.Parks(step.Do) && !protocol.Hangs(step.Do)
	undoneAlike := !p.Compensates || p.Design.UndoUnknown && step.Node.Barrier
	return !aborts || !undoneAlike || slices.ContainsFunc(step.Definition.Actions, func(o *plan.Action) bool { return hearsInAbort(o, step) })
}

// hearsInAbort says that another action may take a variable of a step's from the coordinator, while the saga is being undone.
func hearsInAbort(other, step *plan.Action) bool {
	if other == step || step.Do.SQL == nil || other.Step() && other.Follows&step.Bit() != 0 {
		return false
	}
	queries := other.AllSQL()
	if other.Step() {
		queries = []*plan.SQL{other.Undo.SQL}
	}
	return slices.ContainsFunc(queries, func(q *plan.SQL) bool { return q != nil && step.Do.SQL.Passes(q) })
}

// stallingMessage finds a message in flight to a node that is down. It will be in flight again once that is up.
func (w *Worker) stallingMessage() (entry int, found bool) {
	agenda := w.Agenda()
	for i := range agenda {
		if e := &agenda[i]; e.InFlight() && w.Stalls(e) {
			return i, true
		}
	}
	return 0, false
}

// outageMove finds, among the candidates while a node is down, a move that loses nothing by being made at once.
func (w *Worker) outageMove(possible []int) (entry int, found bool) {
	for _, i := range possible {
		switch e := &w.Agenda()[i]; {
		case w.Returns(e) && w.calm():
			return i, true
		// Once it is overdue, it can fire at any moment after its node is back.
		case w.TimerStalls(e) && w.DueNow(e):
			return i, true
		case e.Timed && w.Stalls(e) && w.DueNow(e) && !slices.ContainsFunc(possible, w.firesWhileDown):
			return i, true
		case len(possible) == 1 && w.RetriesInVain(e):
			return i, true
		}
	}
	return 0, false
}

// firesWhileDown says that a possible entry is a timer or a delayed message which would not wait for a node.
func (w *Worker) firesWhileDown(entry int) bool {
	e := &w.Agenda()[entry]
	return !e.Held && !w.Stalls(e) && !w.TimerStalls(e)
}

// calm says that an outage could now only put messages in an order that they can have anyway, or lose what a crash would.
func (w *Worker) calm() bool { return w.calms && w.Calm() }

// duringOutage narrows the possible entries while a node is down.
func (w *Worker) duringOutage(entries []int) []int {
	if w.delayStandsIn {
		entries = w.runOut(entries)
	}
	// What is held back for a node that is down may as well be released once that is up.
	return slices.DeleteFunc(entries, func(i int) bool {
		e := &w.Agenda()[i]
		return e.Held && !e.Loose && w.Stalls(e) && w.Spared(e)
	})
}

// runOut narrows them so that finite retries which have begun run out before the outage ends, and in one order.
func (w *Worker) runOut(entries []int) []int {
	agenda := w.Agenda()
	if i := slices.IndexFunc(entries, func(i int) bool { return w.RetriesInVain(&agenda[i]) }); i >= 0 {
		return entries[i : i+1]
	}
	var timedOut []plan.NodeID
	return slices.DeleteFunc(entries, func(i int) bool {
		down := w.AwaitsInVain(&agenda[i])
		if down == plan.Nowhere {
			return w.CutsRetriesShort(&agenda[i])
		}
		// Whichever call to a node times out first, the others follow.
		repeats := slices.Contains(timedOut, down)
		timedOut = append(timedOut, down)
		return repeats
	})
}
