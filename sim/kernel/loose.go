package kernel

import (
	"sagasim/scenarios"
)

// A saga that is searched alone cannot know for how long another has held it up, and so what is left of its far timers.
// They are then loose: each may fire whenever no message is in flight. That gives it every real run, and some more.

// Little is a time within which two far timers may come in either order, as the near ones that went before are not added up.
const Little = 6 * Far

// Loosen lets go of the times of the far entries, unless the next timer is sure to come well before them, or is the only one at its time.
// Open says that something else can happen at any moment.
func (k *Kernel) Loosen(open bool) {
	if !k.agenda.has(k.far) || k.flying() {
		return
	}
	due := k.nextDue(open)
	if due == scenarios.Forever || !k.uncertain(due, open) {
		return
	}
	for _, e := range k.agenda.extract(k.far) {
		e.At, e.Held, e.Loose = scenarios.Forever, true, true
		k.Schedule(e)
	}
}

func (k *Kernel) far(e *Entry) bool { return k.Loosens && !e.Held && e.At-k.now > Far }

// uncertain says that it is not known what comes first, once the clock has moved to the next timer.
func (k *Kernel) uncertain(due scenarios.Duration, open bool) bool {
	within := func(span scenarios.Duration) (count int, acts bool) {
		for i := range k.agenda {
			if e := &k.agenda[i]; k.far(e) && e.At-due <= span {
				count, acts = count+1, acts || k.classOf(e) != Housekeeping
			}
		}
		return count, acts
	}
	if due-k.now <= Far {
		nearing, _ := within(Far)
		return nearing > 0
	}
	rivals, acts := within(Little)
	return open || rivals > 1 && acts
}

// dormant says that an entry is loose housekeeping. That is no move: it is done, or not, when something would notice.
func (k *Kernel) dormant(e *Entry) bool { return e.Loose && k.classOf(e) == Housekeeping }
