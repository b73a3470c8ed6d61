package trace

import (
	"sagasim/scenarios"
	"sagasim/store"
)

// Moment is a time, and the index of the event that happened then.
type Moment struct {
	At    scenarios.Duration
	Event int
}

// Recorder takes the events of one run.
type Recorder struct {
	// Events are all of them, if Keep says so, and Digest is their hash, unless NoDigest does.
	Events         []Event
	Keep, NoDigest bool
	Digest         store.Hash

	listeners []func(*Event, Moment)
	last      Event
	// count is the events so far, and before those that came before the move in hand.
	count, before int
	// moves counts the moves that had any event, and movesThen those of them at the time of the last.
	moves, movesThen int
	lastMove         scenarios.Duration
}

// Listen has each later event shown to a listener, which must not keep it, but for those of a routine kind.
func (r *Recorder) Listen(listener func(*Event, Moment)) { r.listeners = append(r.listeners, listener) }

// Record takes an event that happens now, and fills in its time and move.
func (r *Recorder) Record(now scenarios.Duration, e *Event) Moment {
	e.At, e.Move = now, r.moves
	if !r.NoDigest {
		r.Digest = Digest(r.Digest, e)
	}
	if r.Keep {
		r.Events = append(r.Events, *e)
	}
	r.count++
	at := r.Moment(now)
	if e.Kind.routine() {
		return at
	}
	// A listener gets a copy, or else every event would be allocated.
	r.last = *e
	for _, listen := range r.listeners {
		listen(&r.last, at)
	}
	return at
}

// Skips takes an event of a kind that has yet to be made. It says whether to count that is all that Record would have done.
func (r *Recorder) Skips(kind Kind) bool {
	if r.Keep || !r.NoDigest || !kind.routine() {
		return false
	}
	r.count++
	return true
}

// Moment is now, with the last event.
func (r *Recorder) Moment(now scenarios.Duration) Moment { return Moment{now, max(0, r.count-1)} }

// EndMove says that later events belong to another move.
func (r *Recorder) EndMove(now scenarios.Duration) {
	if r.count == r.before {
		return
	}
	r.movesThen = r.MovesAt(now) + 1
	r.moves, r.before, r.lastMove = r.moves+1, r.count, now
}

// MovesAt counts the moves that have had events at a time, which must not be earlier than the last move's.
func (r *Recorder) MovesAt(at scenarios.Duration) int {
	if at != r.lastMove {
		return 0
	}
	return r.movesThen
}

// routine says that every step of every saga has such events, and that no check goes by them.
func (k Kind) routine() bool { return k.plumbing() || k == Asked || k == Answered }
