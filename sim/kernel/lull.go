package kernel

import (
	"sagasim/scenarios"
)

// A lull is the time between two timers of an untimed run, with nothing in flight. What is held can happen at any moment of it.

// Running yields the timers and the delayed messages for which an untimed run will stop the clock while something is held, to read.
func (k *Kernel) Running(yield func(*Entry) bool) {
	for i := range k.agenda {
		if e := &k.agenda[i]; !e.Held && !e.InFlight() && k.followed(e, true) && !yield(e) {
			return
		}
	}
}

// LastMoment is the latest at which something that is held could still come before the next timer. It is now if there is no such thing.
func (k *Kernel) LastMoment() scenarios.Duration {
	if k.flying() || !k.agenda.has(func(e *Entry) bool { return k.Late(e) || k.classOf(e) == Start }) {
		return k.now
	}
	return max(k.now, k.lullEnd())
}

// lullEnd is when the next timer is due, or something would be later than max_delay.
func (k *Kernel) lullEnd() scenarios.Duration { return min(k.nextDue(true), k.latest()) }

// Wait lets some time pass, if nothing need happen before its end, and says whether that is so.
func (k *Kernel) Wait(span scenarios.Duration) (possible bool) {
	until := k.After(span)
	if !k.untimed || k.flying() || until == scenarios.Forever || until > k.lullEnd() {
		return false
	}
	k.WaitUntil(until)
	return true
}

// WaitUntil lets time pass in which nothing happens but retries that are let lie.
func (k *Kernel) WaitUntil(at scenarios.Duration) {
	k.AdvanceTo(at)
	k.lastProgress = k.now
}
