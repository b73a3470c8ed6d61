package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// item is something that is yet to happen: a message on its way, or a timer.
type item struct {
	at  scenarios.Duration
	seq uint64
	msg *protocol.Message
	// run is the saga that it belongs to, or trace.NoSaga.
	run int32
	// index is a timer's step, work or fault, or how often a service has tried a message.
	index int32
	node  plan.NodeID
	flags flags
	kind  itemKind
	// spins counts the endless retries that have led to it since anything last made progress.
	spins uint8
}

type itemKind uint8

const (
	message itemKind = iota
	// callTimer is a coordinator's timeout, backoff or sweep for a step, and deadlineTimer a saga's deadline.
	callTimer
	deadlineTimer
	// expiryTimer forgets a mark.
	expiryTimer
	// clientTimer begins a saga.
	clientTimer
	relayTimer
	restartTimer
	// beginTimer and endTimer bound an outage or a partition.
	beginTimer
	endTimer
	// clockTimer lets a long time pass while a message is held back, where SQL could tell.
	clockTimer
	// dueTimer moves the clock to the `at` of a saga that has yet to begin, where SQL could tell.
	dueTimer
)

type flags uint16

const (
	// routine is a retry, a redelivery or a sweep, or comes of one. The horizon may cut it off.
	routine flags = 1 << iota
	// timed is a message that is due at a set time, and not simply in flight.
	timed
	// held waits for a move to release it.
	held
	// spared is out of reach of the network's faults.
	spared
	// inLine has a place in a FIFO queue.
	inLine
	// local is in its receiver's memory, as its own retry or as a request that has done waiting.
	local
	resumed
	// sweep is one more attempt at parked work.
	sweep
	// opened is a start that has been passed on already.
	opened
	// alone is a clientTimer that does not set the next one of its group.
	alone
	// relayed is an outbox entry that has been sent, and not yet marked.
	relayed
	// copied, redelivered and resent say why a message comes again, for the stories.
	copied
	redelivered
	resent
)

func (it *item) is(f flags) bool { return it.flags&f != 0 }

// before says that timers go first, in the order set, and then messages, oldest first.
func (it *item) before(o *item) bool {
	if it.at != o.at {
		return it.at < o.at
	}
	if a, b := it.kind != message || it.is(local), o.kind != message || o.is(local); a != b {
		return a
	}
	return it.seq < o.seq
}

// event begins an event about a message.
func (it *item) event(kind trace.Kind, node plan.NodeID) trace.Event {
	m := it.msg
	return trace.Event{Kind: kind, Node: node, Saga: it.run, Message: m, Flight: it.seq, Work: m.Work, Attempt: m.Attempt}
}

// agenda is a heap. container/heap would allocate for every item.
type agenda []item

func (a *agenda) push(it item) {
	*a = append(*a, it)
	a.up(len(*a) - 1)
}

func (a *agenda) take(i int) item {
	h := *a
	it, last := h[i], len(h)-1
	h[i], h[last] = h[last], item{}
	if *a = h[:last]; i < last {
		a.down(i)
		a.up(i)
	}
	return it
}

// extract takes out all the items that match, in the order in which they are due.
func (a *agenda) extract(match func(*item) bool) []item {
	var found agenda
	kept := (*a)[:0]
	for i := range *a {
		if it := &(*a)[i]; match(it) {
			found.push(*it)
		} else {
			kept = append(kept, *it)
		}
	}
	if len(found) == 0 {
		return nil
	}
	*a = kept
	for i := len(kept)/2 - 1; i >= 0; i-- {
		a.down(i)
	}
	sorted := make([]item, 0, len(found))
	for len(found) > 0 {
		sorted = append(sorted, found.take(0))
	}
	return sorted
}

func (a *agenda) up(i int) {
	h := *a
	for parent := (i - 1) / 2; i > 0 && h[i].before(&h[parent]); i, parent = parent, (parent-1)/2 {
		h[i], h[parent] = h[parent], h[i]
	}
}

func (a *agenda) down(i int) {
	h := *a
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

// newItem makes an item that inherits from the move in hand.
func (w *World) newItem(kind itemKind, at scenarios.Duration, run int32) item {
	w.seq++
	it := item{kind: kind, at: at, seq: w.seq, run: run}
	if w.routine {
		it.flags, it.spins = routine, w.spins
	}
	return it
}

// spin marks an item as one more round of an endless retry.
func (w *World) spin(it *item) {
	it.flags |= routine
	it.spins = min(w.spins+1, followed+1)
}

// progress notes that the move in hand is more than another round of the same.
func (w *World) progress() {
	w.lastBusy, w.nextBusy, w.routine = w.now, 0, false
	w.rouse()
}

// rouse gives each endless retry its rounds again, since something has changed that may let it succeed.
func (w *World) rouse() {
	if w.spins = 0; w.free {
		for i := range w.agenda {
			w.agenda[i].spins = 0
		}
	}
}

// stale says that a timer has been cancelled, or has nothing left to act on.
func (w *World) stale(it *item) bool {
	switch it.kind {
	case callTimer, deadlineTimer:
		s := w.runs[it.run].live
		return s == nil || s.timers[it.index] != it.seq
	case expiryTimer:
		s := w.runs[it.run].live
		return s == nil || s.works[it.index].marks.expiring(it.seq) == nil
	case beginTimer:
		return w.live+w.unlaunched == 0
	case dueTimer:
		return w.runs[it.run].outcome != 0 || w.plan.StartsAt(it.run) <= w.now
	case clockTimer:
		return !slices.ContainsFunc(w.agenda, func(o item) bool { return o.kind == message && o.is(held) })
	}
	return false
}
