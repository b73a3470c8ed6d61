package edit

import (
	"sagasim/sim/trace"
)

// handlingEnd is an event of the move that ends the work on the message which landed at event i. That is a later move if it opens a transaction.
func handlingEnd(events []trace.Event, i int) int {
	next := stepEnd(events, i)
	for next > i && !goesOn(events[next-1]) {
		next--
	}
	if next == i {
		return i
	}
	for j := next; j < len(events); j++ {
		if endsHandling(events[j], events[i]) {
			return j
		}
	}
	return i
}

func goesOn(e trace.Event) bool {
	return e.Kind == trace.Executed || e.Kind == trace.Locked || e.Kind == trace.Resumed
}

func endsHandling(e, landing trace.Event) bool {
	switch {
	case e.Kind == trace.Down:
		return e.Node == landing.Node
	case e.Saga != landing.Saga:
		return false
	case landing.Work == nil && (e.Kind == trace.Awaiting || e.Kind == trace.Ended):
		// The start of a saga that is one transaction.
		return true
	case e.Kind == trace.Committed || e.Kind == trace.Prepared:
		return e.Work == landing.Work
	}
	return e.Flight == landing.Flight && e.Kind > trace.Arrived && !goesOn(e)
}
