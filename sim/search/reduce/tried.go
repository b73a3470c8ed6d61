package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/kernel"
)

// The steps that were tried beside the one which has led to a state stand for some of that state's branches, as a sleep set does.
// That is no part of the state: those branches are covered as soon as one way to it covers them.

// tried says which they are.
type tried uint8

const (
	// earlierCut says that the broker's outage was tried in the last turn, where it held up all that is now in flight.
	earlierCut tried = iota + 1
	// promptReturn says that an outage has just begun, and that to end it now would do no more than a crash or than no fault.
	promptReturn
	// nextTimers says that the clock has only moved to a tie, from a moment at which the same timers were next.
	nextTimers
)

// Narrow takes from a state's branches what has been tried beside the step that has led to it.
// A search that needs every edge, as one that builds an automaton does, does not call it.
func (w *Worker) Narrow(branches []Branch, last Step) []Branch {
	agenda := w.Agenda()
	switch last.tried {
	case earlierCut:
		for i := range branches {
			e := &agenda[branches[i].Entry]
			branches[i].sparesBroker = branches[i].sparesBroker || e.InFlight() && w.canStall(e)
		}
	case promptReturn:
		return slices.DeleteFunc(branches, func(b Branch) bool { return w.Returns(&agenda[b.Entry]) })
	case nextTimers:
		return slices.DeleteFunc(branches, func(b Branch) bool {
			e := &agenda[b.Entry]
			return !e.Held && (e.Timed || !e.Exempt)
		})
	}
	return branches
}

// triedBeside says what the other steps from the same state cover of the one that a branch's move has led to.
func (w *Worker) triedBeside(made *madeMove, b Branch) tried {
	switch {
	case w.shiftable && w.IsTie(&made.Entry):
		return nextTimers
	case !made.last || !b.outages || !w.reductions.Outages:
	case made.struck.Kind == "" && made.offer.Has(brokerOutage) && !w.Plan().DualWrites() && !w.setsDelay(made):
		return earlierCut
	case made.struck.Kind == scenarios.Outage && w.needsTimer(made):
		return promptReturn
	}
	return 0
}

// setsDelay says that a move has sent an event whose delay has begun, as it would not have while the broker is down.
func (w *Worker) setsDelay(made *madeMove) bool {
	return slices.ContainsFunc(w.Agenda(), func(e kernel.Entry) bool { return e.Message != nil && e.Timed && e.Seq > made.newest })
}

// needsTimer says that a move's outage does nothing new unless a timer fires in it.
func (w *Worker) needsTimer(made *madeMove) bool {
	switch {
	case made.struck.Broker:
		return !w.Plan().DualWrites()
	case made.struck.Point != "":
		return w.Plan().Allows(scenarios.Crash)
	}
	return made.forgetsNothing
}

// settle settles the world, and gives as much of what was tried as still holds there.
func (w *Worker) settle(beside tried, left int) tried {
	w.Settle(left, func(m sim.Move) {
		if beside == nextTimers || beside == promptReturn && !w.Agenda()[m.Entry].InFlight() {
			beside = 0
		}
		w.Apply(m)
	})
	return beside
}
