package kernel

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Entry is something that is yet to happen: a delivery if it has a Message, and else a timer.
type Entry struct {
	At scenarios.Duration
	// Seq numbers the entries in the order in which they were made, which only a timed run goes by.
	Seq uint64 `hash:"-"`
	Delivery
	Timer
	// Saga is the one that it belongs to, or trace.NoSaga.
	Saga int32
	// Background marks a retry, a redelivery or a sweep, and what comes of one. The horizon may cut it off.
	Background bool
	// Rounds counts the endless retries that have led to it since anything last made progress.
	Rounds uint8
	// Held says that it waits for a move to release it. Its At is then the latest that a move may.
	Held bool
}

// Delivery is one passage of a message.
type Delivery struct {
	Message *protocol.Message
	// Tries counts how often its receiver has tried it, and met an error.
	Tries  int32
	Repeat Repeat
	// Timed says that it is due at a set time, and is not simply in flight.
	Timed bool
	// Exempt says that the network's faults no longer reach it. Of a timer, it says that it is overdue.
	Exempt bool
	// Ordered says that it has a place in a FIFO queue.
	Ordered bool
	// Local says that it is in its receiver's memory. Resumed adds that it has just stopped waiting there.
	Local, Resumed bool
	// Sweep marks one more attempt at parked work, and Manual one that a person has asked for.
	Sweep, Manual bool
}

// Repeat says why a message comes again.
type Repeat uint8

// The reasons.
const (
	Original Repeat = iota
	// Duplicated is the network's copy.
	Duplicated
	// Redelivered follows a delivery that was not acknowledged.
	Redelivered
	// Resent is its sender's doing.
	Resent
)

// InFlight says that the entry is a message which may arrive at any moment.
func (e *Entry) InFlight() bool { return e.Message != nil && !e.Timed && !e.Held }

// Event begins an event about a delivery.
func (e *Entry) Event(kind trace.Kind, node plan.NodeID) trace.Event { return *e.NewEvent(kind, node) }

// NewEvent is Event for Kernel.Record.
func (e *Entry) NewEvent(kind trace.Kind, node plan.NodeID) *trace.Event {
	m := e.Message
	return &trace.Event{Kind: kind, Node: node, Saga: e.Saga, Message: m, Flight: e.Seq, Work: m.Work, Attempt: m.Attempt}
}

// Attempt counts this attempt at the message's work, from 1: as the coordinator counts, or else its receiver.
func (e *Entry) Attempt() int32 {
	if e.Message.Call() {
		return e.Message.Attempt
	}
	return e.Tries + 1
}

// NewDelivery makes the entry of a message, which is not yet on the agenda.
func (k *Kernel) NewDelivery(m *protocol.Message) Entry {
	e := k.newEntry(m.Saga)
	e.Message = m
	return e
}

func (k *Kernel) newEntry(saga int32) Entry {
	k.lastSeq++
	e := Entry{Seq: k.lastSeq, Saga: saga}
	if k.background {
		e.Background, e.Rounds = true, k.rounds
	}
	return e
}

// HashEntry adds an entry to its saga's share, with the hash of the place where it is.
func (k *Kernel) HashEntry(h *state.Hasher, e *Entry, place store.Hash) {
	h.Own = e.Saga
	if e.Held && e.At != scenarios.Forever || !e.Held && (e.Message == nil || e.Timed) {
		place = place.Mix(k.dueIdentity(e))
	}
	flags := state.Bits(e.Timed, e.Held, e.Exempt, e.Ordered)
	if e.Message != nil && k.Inert != nil && k.Inert(e) {
		h.Add(e.Saga, place.Mix(flags<<32|uint64(e.Message.Kind)<<16|uint64(e.Message.To)))
		return
	}
	// The other repeats differ only in their stories.
	flags |= state.Bits(e.Background, e.Local, e.Resumed, e.Sweep, e.Manual, e.Repeat == Redelivered) << 4
	place = place.Mix(1<<63 | uint64(e.Kind)<<56 | uint64(e.Rounds)<<48 | flags<<32 | uint64(uint16(e.Node)))
	if e.Message == nil {
		h.Add(e.Saga, place.Mix(k.timerIdentity(e)))
	} else {
		h.Add(e.Saga, e.Message.Hash(place.Mix(k.attemptIdentity(e)), h.Namer))
	}
}

// far is the time past which an entry is known by its order among the others, and not by the second.
const far = 10 * scenarios.Minute

// dueIdentity is as much of an entry's time as can change its future. How many retries have passed since a timer of days was set cannot.
func (k *Kernel) dueIdentity(e *Entry) uint64 {
	left := max(0, e.At-k.now)
	if left <= far || k.plan.Clock || e.At == scenarios.Forever {
		return uint64(left)
	}
	rank := uint64(0)
	for i := range k.agenda {
		if at := k.agenda[i].At; at < e.At && at-k.now > far {
			rank++
		}
	}
	return 1<<63 | rank<<32 | uint64((left-1)/far)
}

// attemptIdentity is as much of a delivery's count of attempts as can change its future.
func (k *Kernel) attemptIdentity(e *Entry) uint64 {
	m := e.Message
	if !m.Call() {
		if e.Tries > 0 && m.Work != nil && m.Work.Endless() {
			return uint64(protocol.Backoff(k.plan.Design, e.Tries))
		}
		return uint64(e.Tries)
	}
	standing := k.Calls.Standing(m)
	// A coordinator that can forget a saga may begin it again, and count its attempts anew.
	if standing == protocol.Ahead || !k.plan.Design.SagaLog {
		return uint64(m.Attempt)<<2 | uint64(standing)
	}
	return uint64(standing)
}
