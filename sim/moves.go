package sim

import (
	"slices"

	"sagasim/scenarios"
)

// Move is one way for a world to go on: an item of its agenda happens, perhaps with faults.
type Move struct {
	Item   int
	Faults Faults
}

// FaultsIn counts the faults that lines of `moves` bring.
func FaultsIn(moves []scenarios.Move) (n int) {
	for _, move := range moves {
		line, _ := parseLine(move)
		if line.verb == killVerb {
			n++
		}
		for _, c := range line.faults {
			n += int(bit(c.Kind != ""))
		}
	}
	return n
}

// followed is how often a search follows an endless retry that changes nothing, before it lets the retry lie.
const followed = 2

// longWait is how much time a clockTimer lets pass: more than anything that is given for a year.
const longWait = 400 * 24 * 60 * 60 * scenarios.Second

func isClock(it item) bool { return it.kind == clockTimer }

// Moves appends the moves that are possible when messages may arrive in any order, without their faults.
// With none, the run is over.
func (w *World) Moves(moves []Move) []Move {
	if w.over {
		return moves
	}
	var flying, holding bool
	firstStart := scenarios.Forever
	for i := range w.agenda {
		switch it := &w.agenda[i]; {
		case it.is(resumed):
			return append(moves, Move{Item: i})
		case it.kind == clientTimer:
			holding, firstStart = true, min(firstStart, w.plan.StartsAt(it.run))
		case it.is(held):
			holding = true
		case it.kind == message && !it.is(timed):
			flying = true
		}
	}
	due := scenarios.Forever
	if !flying {
		due = w.nextDue(holding)
	}
	for i := range w.agenda {
		var possible bool
		switch it := &w.agenda[i]; {
		case it.kind == clientTimer:
			possible = w.plan.StartsAt(it.run) == firstStart
		case it.kind == dueTimer:
			// It holds no timer up, as a saga may also start late.
			possible = !flying && w.plan.StartsAt(it.run) == firstStart && firstStart <= due
		case it.kind == clockTimer:
			// It may not leap over a timer, even a retry that is let lie.
			possible = !slices.ContainsFunc(w.agenda, func(o item) bool { return !o.is(held) })
		case it.kind == message && !it.is(timed):
			possible = true
		default:
			// Timers that are due together may fire in any order, as no two clocks agree.
			possible = max(it.at, w.now) == due && w.awake(it, holding)
		}
		if possible {
			moves = append(moves, Move{Item: i})
		}
	}
	return moves
}

// awake says that a timer can fire. Where SQL reads the clock, a retry may succeed just because time passes, and so never lies.
func (w *World) awake(it *item, holding bool) bool {
	return !w.stale(it) && (it.spins <= followed || w.plan.Clock && !holding)
}

// nextDue is when the earliest timer fires, or Forever if none that matters is left.
func (w *World) nextDue(holding bool) scenarios.Duration {
	due, matters := scenarios.Forever, holding
	for i := range w.agenda {
		if it := &w.agenda[i]; !it.is(held) && w.awake(it, holding) {
			due = min(due, max(it.at, w.now))
			matters = matters || !it.is(routine) || it.kind != expiryTimer && (!w.plan.Clock || it.at-w.lastBusy <= w.horizon)
		}
	}
	if !matters {
		return scenarios.Forever
	}
	return due
}

// Apply makes a move. It gives the faults that could have struck, and says whether all of the move's own did.
func (w *World) Apply(m Move) (offer Offer, struck bool) {
	w.choices = m.Faults
	it := w.agenda.take(m.Item)
	if it.kind == message && (!w.free || w.dead(&it)) {
		it.at = w.now
	}
	w.process(it)
	struck, w.choices = w.choices[0].Kind == "", Faults{}
	// A cancelled timer is only history.
	for i := len(w.agenda) - 1; w.free && i >= 0; i-- {
		if w.stale(&w.agenda[i]) {
			w.agenda.take(i)
			i = len(w.agenda)
		}
	}
	return w.offer, struck
}

// Finish plays the rest as a timed run. So a retry that a search has let lie is still followed to the horizon before it is called stuck.
func (w *World) Finish() {
	for w.Step() {
		continue
	}
}
