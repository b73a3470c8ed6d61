package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
)

// Try makes a branch's move, and then the same with each further fault that could have struck it.
// Load puts the world back before each, and each is shown the world that it has led to.
func (w *Worker) Try(b Branch, left int, load func(), each func(Step)) {
	w.try(b, Step{entry: b.Entry}, left, load, each)
	if b.pauses {
		w.try(b, Step{entry: b.Entry, pauses: true}, left, load, each)
	}
}

func (w *Worker) try(b Branch, step Step, left int, load func(), each func(Step)) {
	load()
	if !b.owes {
		w.WakeAll()
	} else if b.sleeper >= 0 {
		w.Sleep(int(b.sleeper))
	}
	made := w.make(step, left)
	var room [6]fault.Choice
	needless := w.needlessFaults(room[:0], &made)
	if b.owes && b.asleep || b.yields && w.Echoes(&made.Entry) {
		w.TakeFindings()
	} else {
		each(step.after(w.settle(w.triedBeside(&made, b), left)))
	}
	if left == 0 {
		return
	}
	for _, i := range w.choices {
		c, next := fault.Choices[i], b
		outage := c.Kind == scenarios.Outage
		if outage && (c.Broker || b.wakes) {
			next.owes = false
		}
		affordable := left > 1 || !next.owes
		repeats := b.twice && c == outageBefore || b.sparesBroker && c.Broker
		if affordable && !repeats && (b.outages || !outage) && made.offer.Has(c) && step.precedes(c) && !slices.Contains(needless, c) {
			w.try(next, step.with(i), left-1, load, each)
		}
	}
}

// madeMove is a move that has just been made.
type madeMove struct {
	kernel.Entry
	// struck is its first fault, and offer has the further ones that could have struck.
	struck fault.Choice
	offer  fault.Offer
	// last says that all nodes were up and just one fault was left before it, and that the worker is shiftable.
	last bool
	// forgetsNothing adds that a crash of its receiver would have lost nothing but its message.
	forgetsNothing bool
	// newest is the Seq of the last entry from before it.
	newest uint64
}

func (w *Worker) make(step Step, left int) madeMove {
	move := step.Move()
	move.Offers = left > 0
	made := madeMove{Entry: w.Agenda()[move.Entry], struck: move.Faults[0], newest: w.Newest()}
	made.last = w.shiftable && left+step.Faults() == 1 && !step.pauses && !w.AnyDown()
	made.forgetsNothing = made.last && made.Message != nil && w.Stateless(made.Message.To) && !w.Retrying(made.Message.To)
	made.offer, _ = w.Apply(move)
	return made
}
