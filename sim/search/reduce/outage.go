package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
)

// PlacesOutages says that a search of every run takes nodes down, as it cannot leave that to the faults that stand for an outage.
func PlacesOutages(p *plan.Plan) bool {
	return p.Allows(scenarios.Outage) && (!standsIn(p) || fault.TimeMatters(p))
}

func standsIn(p *plan.Plan) bool {
	return p.Allows(scenarios.Delay) && p.Allows(scenarios.Drop) && p.Allows(scenarios.Crash)
}

// stalling finds a message in flight to a node that is down, or a timer that is due there. Either can happen at any moment once that is up.
func (w *Worker) stalling() (entry int, found bool) {
	if !w.outages || !w.AnyDown() {
		return 0, false
	}
	agenda := w.Agenda()
	for i := range agenda {
		if e := &agenda[i]; e.InFlight() && w.Stalls(e) {
			return i, true
		}
	}
	if !w.reductions.Outages {
		return 0, false
	}
	for _, i := range w.candidates() {
		if w.TimerStalls(&agenda[i]) {
			return i, true
		}
	}
	return 0, false
}

// duringOutage narrows the possible entries while a node is down. An outage that ends in the midst of finite retries does what
// `delay always` does, so those run out first, in one order. One that has outlasted a mark of hours outlasts those of the same minute.
func (w *Worker) duringOutage(entries []int) []int {
	delays := w.Plan().Allows(scenarios.Delay)
	for _, i := range entries {
		if e := &w.Agenda()[i]; w.ExpiresSoon(e) || delays && w.RetriesInVain(e) {
			return append(entries[:0], i)
		}
	}
	return slices.DeleteFunc(entries, func(i int) bool {
		// What is held back for a node that is down may as well be released once that is up.
		e := &w.Agenda()[i]
		return e.Held && w.Stalls(e) && w.FaultsOver() || delays && w.CutsRetriesShort(e)
	})
}
