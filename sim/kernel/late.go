package kernel

import (
	"sagasim/scenarios"
	"sagasim/sim/trace"
)

// longWait is how much time a leap lets pass: more than anything that is given for a year.
const longWait = 400 * scenarios.Day

// Hold keeps a message or a node's return back until a move releases it. Where SQL could tell, a long time may pass meanwhile.
func (k *Kernel) Hold(e Entry) {
	e.At, e.Held = scenarios.Forever, true
	if k.untimed {
		e.At = k.After(k.plan.Design.MaxDelay)
	}
	k.Schedule(e)
	k.OfferLeaps()
}

// OfferLeaps lets a long time pass while something is late.
func (k *Kernel) OfferLeaps() {
	// Where SQL cannot tell, a leap can only use up max_delay, so that the next delay reaches a timer.
	if k.untimed && (k.showsTime() || k.plan.Design.MaxDelay != scenarios.Forever) {
		k.offerLeap(k.leap)
	}
	if k.untimed && k.showsTime() {
		k.offerLeap(k.toLimit)
	}
}

func (k *Kernel) showsTime() bool { return k.plan.Clock && !k.Frozen }

func (k *Kernel) offerLeap(kind TimerKind) {
	if !k.agenda.has(func(o *Entry) bool { return o.Kind == kind }) {
		k.Schedule(Entry{Timer: Timer{Kind: kind}, At: scenarios.Forever, Saga: trace.NoSaga, Held: true})
	}
}

func (k *Kernel) defineLeaps() {
	nothingLate := func(*Entry) bool { return !k.AnyLate() }
	k.leap = k.Define(TimerType{
		Class: leap, Cancelled: nothingLate,
		Fire: func(*Entry) { k.WaitUntil(min(k.After(longWait), k.latest())) },
	})
	k.toLimit = k.Define(TimerType{
		Class: toLimit, Cancelled: nothingLate, Verb: scenarios.LimitVerb,
		Fire: func(*Entry) {
			k.WaitUntil(k.NextLimit())
			k.offerLeap(k.toLimit)
		},
	})
}

func (k *Kernel) leaps(e *Entry) bool { return k.classOf(e) == leap || k.classOf(e) == toLimit }

// Returns says that an entry is the return of a node that a move has taken down.
func (k *Kernel) Returns(e *Entry) bool { return k.classOf(e) == Return }

// Late says that an entry is a message that is held back, the return of a node that is down, or a signal that may be sent.
func (k *Kernel) Late(e *Entry) bool {
	return e.Held && (e.Message != nil || e.Loose && !k.dormant(e) || k.Returns(e) || k.classOf(e) == Outside && !k.futile(e))
}

// latest is the time past which something would be later than max_delay.
func (k *Kernel) latest() scenarios.Duration {
	latest := scenarios.Forever
	for i := 0; k.plan.Design.MaxDelay != scenarios.Forever && i < len(k.agenda); i++ {
		if e := &k.agenda[i]; k.Late(e) {
			latest = min(latest, e.At)
		}
	}
	return latest
}

func (k *Kernel) limitBefore(bound scenarios.Duration) bool {
	next := k.NextLimit()
	return next != scenarios.Forever && next <= bound
}
