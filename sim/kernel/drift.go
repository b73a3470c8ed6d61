package kernel

import (
	"slices"

	"sagasim/scenarios"
)

// Timers counts the entries that wait for a set time.
func (k *Kernel) Timers() (n int) {
	for i := range k.agenda {
		if e := &k.agenda[i]; !e.Held && !e.InFlight() {
			n++
		}
	}
	return n
}

// AnyLate says that a message is held back, or that a node is down until a move brings it back.
func (k *Kernel) AnyLate() bool {
	return slices.ContainsFunc(k.agenda, func(e Entry) bool { return k.late(&e) })
}

// HoldUp keeps the i-th entry back until a move releases it, as another saga's message could that is ahead in its queue.
func (k *Kernel) HoldUp(i int) {
	e := k.Take(i)
	e.At, e.Held = scenarios.Forever, true
	k.Schedule(e)
}

// Drift moves the clock up to the next timer, as another saga's timer could, and says whether it has moved.
func (k *Kernel) Drift() bool {
	if k.busy() || slices.ContainsFunc(k.agenda, func(e Entry) bool { return e.InFlight() }) {
		return false
	}
	at := min(k.nextDue(true), k.latest())
	if at == scenarios.Forever || at <= k.now {
		return false
	}
	k.AdvanceTo(at)
	return true
}
