package kernel

import (
	"sagasim/scenarios"
)

// Untimed says that messages take no time, and arrive in whatever order the moves say.
func (k *Kernel) Untimed() bool { return k.untimed }

// EndUntimed makes the rest of the run a timed one.
func (k *Kernel) EndUntimed() {
	k.untimed = false
	k.agenda.extract(func(e *Entry) bool { return k.leaps(e) || k.classOf(e) == Planned || k.needless(e) })
}

// ReleaseHeld lets every message that is held back arrive, and says whether there was any.
func (k *Kernel) ReleaseHeld() bool {
	released := k.agenda.extract(func(e *Entry) bool { return e.Held })
	for _, e := range released {
		e.At, e.Held, e.Loose = k.After(k.plan.Design.Latency), false, false
		k.Schedule(e)
	}
	return len(released) > 0
}

// DropCancelled takes the cancelled timers off the agenda, so that they are no part of a state.
func (k *Kernel) DropCancelled() {
	for i := len(k.agenda) - 1; i >= 0; i-- {
		if e := &k.agenda[i]; e.Message == nil && k.cancelled(e) {
			k.agenda.remove(i)
			i = len(k.agenda)
		}
	}
}

// Moves appends the indexes of the entries that can happen next in an untimed run. With none, the run is over.
func (k *Kernel) Moves(moves []int) []int {
	flying, holding := k.busy(), false
	firstStart, latest := scenarios.Forever, k.latest()
	for i := range k.agenda {
		e := &k.agenda[i]
		if e.Resumed {
			return append(moves, i)
		}
		flying, holding = flying || e.InFlight(), holding || e.Held && !k.needless(e) && !k.dormant(e)
		if k.classOf(e) == Start {
			firstStart = min(firstStart, k.plan.StartsAt(e.Saga))
		}
	}
	due := scenarios.Forever
	if !flying {
		due = k.nextDue(holding)
	}
	before, optional := len(moves), 0
	for i := range k.agenda {
		var possible bool
		e := &k.agenda[i]
		switch class := k.classOf(e); {
		case e.Loose:
			possible = !flying && !k.dormant(e) && k.followed(e, holding)
		case e.Message != nil && !e.Timed, class == Return:
			possible = true
		case e.Message == nil && e.Exempt:
			// It has waited for its node, as the messages have, and need not come after them.
			possible = !k.cancelled(e)
		case class == Outside:
			possible = !k.futile(e)
		case class == Optional:
			if possible = !k.futile(e); possible {
				optional++
			}
		case class == Pause:
		case class == Start:
			possible = k.plan.StartsAt(e.Saga) == firstStart
		case class == Planned:
			// It holds no timer up, as a saga may also start late.
			possible = !flying && k.plan.StartsAt(e.Saga) == firstStart && firstStart <= min(due, latest)
		case class == leap:
			possible = !flying && latest > k.now && (due == scenarios.Forever && k.showsTime() || due != scenarios.Forever && due > latest)
		case class == toLimit:
			possible = !flying && k.limitBefore(min(due, latest))
		default:
			// Timers that are due together may fire in any order, as no two clocks agree.
			possible = max(e.At, k.now) == due && due <= latest && k.followed(e, holding)
		}
		if possible {
			moves = append(moves, i)
		}
	}
	if len(moves) == before+optional {
		return moves[:before]
	}
	return moves
}

// needless says that a run can end without an entry.
func (k *Kernel) needless(e *Entry) bool { return k.classOf(e) == Optional || k.classOf(e) == Pause }

// flying says that something is in flight, so that no time can pass.
func (k *Kernel) flying() bool { return k.busy() || k.agenda.has((*Entry).InFlight) }

func (k *Kernel) busy() bool { return k.Busy != nil && k.Busy() }

// followed says that a timer can fire. Where SQL compares the time, a retry may succeed just because time passes, and so never lies.
func (k *Kernel) followed(e *Entry, holding bool) bool {
	return !k.cancelled(e) && !k.futile(e) && (e.Rounds <= maxRounds || k.plan.ComparesTime() && !holding)
}

// nextDue is when the earliest timer fires, or Forever if none that matters is left.
func (k *Kernel) nextDue(holding bool) scenarios.Duration {
	due, matters := scenarios.Forever, holding
	for i := range k.agenda {
		e := &k.agenda[i]
		// Asking whether a timer is followed costs the most.
		if e.Held || matters && e.At >= due || !k.followed(e, holding) {
			continue
		}
		due = min(due, max(e.At, k.now))
		withinHorizon := !k.plan.ComparesTime() || e.At-k.lastProgress <= k.horizon
		matters = matters || !e.Background || k.classOf(e) != Housekeeping && withinHorizon
	}
	if !matters {
		return scenarios.Forever
	}
	return due
}
