package moment

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Flight is a message that has been made, and that nobody has dealt with yet.
type Flight struct {
	Message *protocol.Message
	// Last is the kind of the last event that befell it, and Until when it is due.
	Last  trace.Kind
	Until scenarios.Duration
	// Event is the index of that event. Spared says that the network's faults no longer reach it.
	Event  int
	Spared bool

	live bool
}

// Flights lists the messages under way, oldest first.
func (m *Moment) Flights() []*Flight {
	var live []*Flight
	for _, f := range m.flights {
		if f.live {
			live = append(live, f)
		}
	}
	return live
}

func (f *folder) foldFlight(i int, e *trace.Event) {
	if e.Message == nil || e.Message.Broken {
		return
	}
	flight, now := f.passing[e.Flight], Flight{Message: e.Message, Last: e.Kind, Until: e.Until, Event: i, live: true}
	now.Spared = e.Kind == trace.Stalled && flight != nil && flight.Spared ||
		e.Kind == trace.Duplicated || e.Kind == trace.Delayed || e.Kind == trace.Waiting || e.Kind == trace.Pausing
	switch e.Kind {
	case trace.Queued, trace.Sent, trace.Stalled, trace.Dropped, trace.Duplicated, trace.Delayed, trace.Waiting, trace.Pausing:
		// A log reader sends a message under another Flight than the outbox entry's.
		if entry := f.queued[e.Message]; flight == nil && e.Kind == trace.Sent && entry != nil && entry.Last == trace.Queued {
			flight = entry
		}
		if flight == nil {
			flight = &Flight{}
			push(f.j, &f.flights, flight)
		}
		if f.passing[e.Flight] = flight; e.Kind == trace.Queued {
			f.queued[e.Message] = flight
		}
		set(f.j, flight, now)
	case trace.Lost, trace.Arrived, trace.Resumed:
		if flight != nil {
			now.live = false
			set(f.j, flight, now)
		}
	}
}
