package kernel

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
)

// longWait is how much time a leap lets pass: more than anything that is given for a year.
const longWait = 400 * 24 * scenarios.Hour

// Untimed says that messages take no time, and arrive in whatever order the moves say.
func (k *Kernel) Untimed() bool { return k.untimed }

// EndUntimed makes the rest of the run a timed one.
func (k *Kernel) EndUntimed() {
	k.untimed = false
	k.agenda.extract(func(e *Entry) bool { return k.classOf(e) == leap || k.classOf(e) == Planned })
}

// Hold keeps a message back until a move releases it. Where SQL could tell, a long time may pass meanwhile.
func (k *Kernel) Hold(e Entry) {
	e.At, e.Held = scenarios.Forever, true
	k.Schedule(e)
	if k.untimed && k.plan.Clock && !slices.ContainsFunc(k.agenda, func(o Entry) bool { return o.Kind == k.leap }) {
		k.Schedule(Entry{Timer: Timer{Kind: k.leap}, At: scenarios.Forever, Saga: trace.NoSaga, Held: true})
	}
}

// ReleaseHeld lets every message that is held back arrive, and says whether there was any.
func (k *Kernel) ReleaseHeld() bool {
	released := k.agenda.extract(func(e *Entry) bool { return e.Held })
	for _, e := range released {
		e.At, e.Held = k.After(k.plan.Design.Latency), false
		k.Schedule(e)
	}
	return len(released) > 0
}

func (k *Kernel) defineLeap() {
	k.leap = k.Define(TimerType{
		Class: leap,
		Fire: func(*Entry) {
			k.now = k.After(longWait)
			k.Progress()
		},
		Cancelled: func(*Entry) bool {
			return !slices.ContainsFunc(k.agenda, func(e Entry) bool { return e.Message != nil && e.Held })
		},
	})
}

// DropCancelled takes the cancelled timers off the agenda, so that they are no part of a state.
func (k *Kernel) DropCancelled() {
	for i := len(k.agenda) - 1; i >= 0; i-- {
		if k.cancelled(&k.agenda[i]) {
			k.agenda.take(i)
			i = len(k.agenda)
		}
	}
}

// Moves appends the indexes of the entries that can happen next in an untimed run. With none, the run is over.
func (k *Kernel) Moves(moves []int) []int {
	var flying, holding bool
	firstStart := scenarios.Forever
	for i := range k.agenda {
		e := &k.agenda[i]
		if e.Resumed {
			return append(moves, i)
		}
		flying, holding = flying || e.InFlight(), holding || e.Held
		if k.classOf(e) == Start {
			firstStart = min(firstStart, k.plan.StartsAt(e.Saga))
		}
	}
	due := scenarios.Forever
	if !flying {
		due = k.nextDue(holding)
	}
	for i := range k.agenda {
		var possible bool
		switch e := &k.agenda[i]; {
		case e.Message != nil && !e.Timed:
			possible = true
		case k.classOf(e) == Start:
			possible = k.plan.StartsAt(e.Saga) == firstStart
		case k.classOf(e) == Planned:
			// It holds no timer up, as a saga may also start late.
			possible = !flying && k.plan.StartsAt(e.Saga) == firstStart && firstStart <= due
		case k.classOf(e) == leap:
			// It may not leap over a timer, even a retry that is let lie.
			possible = !slices.ContainsFunc(k.agenda, func(o Entry) bool { return !o.Held })
		default:
			// Timers that are due together may fire in any order, as no two clocks agree.
			possible = max(e.At, k.now) == due && k.followed(e, holding)
		}
		if possible {
			moves = append(moves, i)
		}
	}
	return moves
}

// followed says that a timer can fire. Where SQL reads the clock, a retry may succeed just because time passes, and so never lies.
func (k *Kernel) followed(e *Entry, holding bool) bool {
	return !k.cancelled(e) && (e.Rounds <= maxRounds || k.plan.Clock && !holding)
}

// nextDue is when the earliest timer fires, or Forever if none that matters is left.
func (k *Kernel) nextDue(holding bool) scenarios.Duration {
	due, matters := scenarios.Forever, holding
	for i := range k.agenda {
		e := &k.agenda[i]
		if e.Held || !k.followed(e, holding) {
			continue
		}
		due = min(due, max(e.At, k.now))
		withinHorizon := !k.plan.Clock || e.At-k.lastProgress <= k.horizon
		matters = matters || !e.Background || k.classOf(e) != Housekeeping && withinHorizon
	}
	if !matters {
		return scenarios.Forever
	}
	return due
}
