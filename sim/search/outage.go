package search

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"slices"
)

// placesOutages says that a search of every run takes nodes down, as it cannot leave that to the faults that stand for an outage.
func placesOutages(p *plan.Plan) bool {
	standIns := allows(p, scenarios.Delay) && allows(p, scenarios.Drop) && allows(p, scenarios.Crash)
	return allows(p, scenarios.Outage) && (!standIns || fault.TimeMatters(p))
}

// stallingMessage finds a message in flight to a node that is down. It will be in flight again once that is up.
func (w *worker) stallingMessage() (entry int, found bool) {
	if !w.outages || !w.AnyDown() {
		return 0, false
	}
	agenda := w.Agenda()
	for i := range agenda {
		if e := &agenda[i]; e.InFlight() && w.Stalls(e) {
			return i, true
		}
	}
	return 0, false
}

// duringOutage narrows the possible entries while a node is down. An outage that ends in the midst of finite retries does what
// `delay always` does, so those run out first, in one order. One that has outlasted a mark of hours outlasts those of the same minute.
func (w *worker) duringOutage(entries []int) []int {
	delays := allows(w.Plan(), scenarios.Delay)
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
