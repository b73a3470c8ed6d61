package kernel

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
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
	// Loose says that it is held as it was far off, and nobody knows how much time has passed since.
	Loose bool
	// Asleep is a search's note that it will not let the entry happen before an outage does.
	Asleep bool
}

// Delivery is one passage of a message.
type Delivery struct {
	Message *protocol.Message
	// Tries counts how often its receiver has tried it, and met an error.
	Tries int32
	// Session is the id of the transaction that its receiver has open for it, or 0. The entry is then its next statement.
	Session int32
	Repeat  Repeat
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

// InMemoryOf says that the entry is a request which a node keeps, and would lose in a crash.
func (e *Entry) InMemoryOf(node plan.NodeID) bool { return e.Local && e.Message.To == node }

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

// Likeness is what an entry has in common with its like in another run.
type Likeness struct {
	Timer
	Saga, role, session int32
	kind                protocol.Kind
	held, timed         bool
}

// Likeness gives the entry's.
func (e *Entry) Likeness() Likeness {
	l := Likeness{Timer: e.Timer, Saga: e.Saga, session: e.Session, held: e.Held && !e.Loose, timed: e.Timed}
	if m := e.Message; m != nil {
		l.role, l.kind = int32(m.RoleIndex()), m.Kind
	}
	return l
}

// NewDelivery makes the entry of a message, which is not yet on the agenda.
func (k *Kernel) NewDelivery(m *protocol.Message) (e Entry) {
	e.Message = m
	k.stamp(&e, m.Saga)
	return e
}

// Newest is the Seq of the entry that was made last.
func (k *Kernel) Newest() uint64 { return k.lastSeq }

// stamp fills a new entry in where it stands, as to copy one costs more than to make it.
func (k *Kernel) stamp(e *Entry, saga int32) {
	k.lastSeq++
	e.Seq, e.Saga = k.lastSeq, saga
	if k.background {
		e.Background, e.Rounds = true, k.rounds
	}
}
