package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
)

// deadMessage finds a message that can change nothing, even by a fault that is left to block a queue or crash a node.
// Left counts the search's own, and faultsLeft is what mayStrike says of that.
func (w *Worker) deadMessage(left int, faultsLeft bool) (entry int, found bool) {
	if !w.reductions.DeadMessages {
		return 0, false
	}
	agenda := w.Agenda()
	for i := range agenda {
		e := &agenda[i]
		if e.Held && w.sendsInVain(e, faultsLeft) {
			return i, true
		}
		if e.Message == nil || e.Timed && !w.Unheeded(e) || !w.Dead(e) {
			continue
		}
		if w.holdsNobodyUp(e, faultsLeft) && (!faultsLeft || w.meetsNoMemory(e)) && !w.marksMoment(e, left > 0) {
			return i, true
		}
	}
	return 0, false
}

// sendsInVain says that an entry sends a signal that will be dead, and that nothing goes by when it does.
func (w *Worker) sendsInVain(e *kernel.Entry, faultsLeft bool) bool {
	p := w.Plan()
	unnoticed := p.Design.Ordering == scenarios.Unordered && !p.ComparesTime() && len(p.Scenario.Faults) == 0
	return unnoticed && w.NeedlessSignal(e) && (!faultsLeft || w.Stateless(p.Coordinator))
}

// negligible says that deadMessage will find a message as soon as it can arrive.
func (w *Worker) negligible(e *kernel.Entry, spent bool) bool {
	queued := w.Plan().Design.Ordering != scenarios.Unordered
	if queued && !w.passesFreely(e, !spent) {
		return false
	}
	return w.Dead(e) && (spent || w.meetsNoMemory(e) && !w.marksMoment(e, true))
}

// marksMoment says that a dead message may be all there is to try something at its time: to let go what is late, or to begin an outage.
// That matters beside the scenario's own faults, which keep to their times where those of the search take any.
func (w *Worker) marksMoment(e *kernel.Entry, faultsLeft bool) bool {
	return (e.Timed || faultsLeft && w.outages) && w.OwnFaultsLast()
}

// holdsNobodyUp says that it cannot matter for how long a message stays at the head of a queue.
func (w *Worker) holdsNobodyUp(e *kernel.Entry, faultsLeft bool) bool {
	return !e.Ordered || !w.Stalls(e) && w.passesFreely(e, faultsLeft)
}

// passesFreely says that nothing is lost if a message leaves the head of its queue as soon as its receiver is up.
func (w *Worker) passesFreely(e *kernel.Entry, faultsLeft bool) bool {
	// A saga that is searched alone may have its next message held up instead, as any fault there jams the queue.
	free := w.Alone() && w.Plan().SharesQueues()
	return free || e.InFlight() && !faultsLeft
}

// meetsNoMemory says that a dead message and its answers reach only nodes that are stateless.
func (w *Worker) meetsNoMemory(e *kernel.Entry) bool {
	if m := e.Message; w.Inert(e) {
		return w.Stateless(m.To) && (!m.Call() || w.Stateless(w.Plan().Coordinator))
	}
	return slices.Max(w.memories) == nothing
}
