package reduce

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/protocol"
)

// An ample message does not commute with an outage of the broker or of its receiver, which holds it up.
// So while one can be placed, the moves that are not ample are tried too, but only for its sake: the message is put to sleep
// until it strikes. A run in which that message arrives sooner is one that begins with it.

// Branch is an entry that a search must try, and how.
type Branch struct {
	Entry int32
	// sleeper is the entry to put to sleep first, or -1.
	sleeper int32
	// outages says that they may strike, and wakes that one of the entry's own node would end the sleep, as the broker's does.
	outages, wakes bool
	// owes says that the run is of use only with such an outage, and asleep that the entry cannot arrive without one.
	owes, asleep bool
	// twice says that an earlier branch has the outage that strikes its receiver before it arrives, which holds both up alike.
	twice bool
	// sparesBroker says that its outage would do no more here than in a run in which another call's request is still in flight.
	sparesBroker bool
	// pauses says that its transaction must also be left open, for a fault at another message to lose.
	pauses bool
	// yields says that another branch has a copy of its request, which stands for it if the first to come leaves a mark.
	yields bool
}

// Branches appends what the search must try next, with so many faults left to place. Over says that the run has no move left.
func (w *Worker) Branches(into []Branch, left int) (branches []Branch, over bool) {
	agenda, possible := w.Agenda(), w.candidates()
	if left == 0 && w.Quiet() {
		possible = w.withoutDetached(possible)
	}
	if tie, found := w.Tie(); found {
		possible = append(possible, tie)
	}
	outages := left > 0 && w.outages && !w.calm()
	sleeper := slices.IndexFunc(agenda, func(e kernel.Entry) bool { return e.Asleep })
	first, owes := len(into), sleeper >= 0
	if !outages && !owes {
		if idle, found := w.idleRequest(possible, left); found {
			return append(into, Branch{Entry: int32(idle), sleeper: -1}), false
		}
	}
	var ample []int
	if !owes {
		if ample = w.ample(possible, left); ample != nil {
			sleeper = ample[slices.IndexFunc(ample, func(i int) bool { return agenda[i].InFlight() })]
		}
	}
	for _, i := range w.distinct(possible) {
		e := &agenda[i]
		b := Branch{Entry: int32(i), sleeper: -1, outages: outages, owes: owes, asleep: e.Asleep}
		if ample != nil && !slices.Contains(ample, i) {
			b.sleeper, b.owes = int32(sleeper), true
		}
		// Where services absorb the retry that follows, a timeout gains nothing by coming before the outage.
		canWait := w.onlyCallsRunOut && w.timesOut(e)
		if b.owes && (!outages || canWait) {
			continue
		}
		b.asleep = b.asleep || b.owes && left == 1 && w.canFollowOutage(e)
		b.yields = left == 0 && !e.Timed && w.Quiet() && w.hasAwaitedCopy(e)
		b.pauses = left > 0 && w.mayPause(e)
		b.wakes = b.owes && w.wakes(e, &agenda[sleeper])
		b.twice = outages && slices.ContainsFunc(into[first:], func(o Branch) bool {
			return o.owes == b.owes && o.asleep == b.asleep && heldUpAlike(e, &agenda[o.Entry])
		})
		into = append(into, b)
	}
	if outages && left == 1 && w.reductions.Outages {
		w.narrowCuts(into[first:], sleeper)
	}
	return into, len(possible) == 0
}

func (w *Worker) mayPause(e *kernel.Entry) bool {
	// Few searches have such a node, and to find a start's receiver takes making its message.
	if !slices.Contains(w.exposed, true) {
		return false
	}
	receiver, starts := w.Receiver(e)
	return (starts || e.Message != nil && e.Message.Asks()) && w.exposed[receiver]
}

// heldUpAlike says that two entries are in flight to one node, and that its outage could begin with either.
func heldUpAlike(a, b *kernel.Entry) bool {
	awaited := func(e *kernel.Entry) bool {
		return e.InFlight() && !e.Local && e.Session == 0 && e.Message.Kind != protocol.Start && !e.Message.Plain()
	}
	return awaited(a) && awaited(b) && a.Message.To == b.Message.To
}

// wakes says that an outage of an entry's receiver does more to a sleeper than one that begins with the sleeper's own group.
func (w *Worker) wakes(e, sleeper *kernel.Entry) bool {
	down, _ := w.Receiver(e)
	reachesOthers := down == w.Plan().Coordinator || w.Plan().Sagas > 1 && !w.Alone()
	// The answer to a plain call does not wait for its caller to be back.
	return reachesOthers && (down == sleeper.Message.To || sleeper.Message.Plain())
}
