package kernel

import (
	"sagasim/scenarios"
)

// Timers counts the entries that wait for a set time, but for those that Loosen looks after.
func (k *Kernel) Timers() (n int) {
	for i := range k.agenda {
		if e := &k.agenda[i]; !e.Held && !e.InFlight() && !k.far(e) {
			n++
		}
	}
	return n
}

// AnyLate says that a message is held back, or that a node is down until a move brings it back.
func (k *Kernel) AnyLate() bool { return k.agenda.has(k.Late) }

// HoldUp keeps the i-th entry back until a move releases it, as another saga's message could that is ahead in its queue.
func (k *Kernel) HoldUp(i int) {
	e := k.agenda.take(i)
	e.At, e.Held = scenarios.Forever, true
	k.Schedule(e)
}

// Drift moves the clock up to the next timer, as another saga's timer could, and says whether it has moved.
func (k *Kernel) Drift() bool {
	if k.flying() {
		return false
	}
	at := k.nextDue(true)
	if at == scenarios.Forever && k.Loosens {
		at = k.lastDue()
	}
	at = min(at, k.latest())
	if at == scenarios.Forever || at <= k.now {
		return false
	}
	k.AdvanceTo(at)
	return true
}

// lastDue is when all the timers are due, even those that are let lie.
func (k *Kernel) lastDue() scenarios.Duration {
	last := k.now
	for i := range k.agenda {
		if e := &k.agenda[i]; !e.Held {
			last = max(last, e.At)
		}
	}
	return last
}
