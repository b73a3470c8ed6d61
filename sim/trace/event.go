// Package trace is the record of a run: the events that checks point to, and that screens and reports show.
package trace

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// Kind is what happened.
type Kind uint8

// A kind's number is part of every digest, so new ones go last.
//
// What happens to messages. Each of these has a Message and a Flight.
const (
	// Queued is put in the outbox of Node, and Cleared is marked as sent there.
	Queued Kind = iota
	Cleared
	// Sent leaves Node, and is due at Until. A message that is sent again is another Flight.
	Sent
	// Blocked has waited behind an earlier message since Until, and now goes on. Stalled waits for Node, which is down.
	Blocked
	Stalled
	// Dropped is lost to Fault. It comes again at Until, unless that is Forever. With no Fault it was not acknowledged.
	Dropped
	// Duplicated is the new Flight of a copy, and Delayed is late. Both are due at Until: Forever while held back.
	Duplicated
	Delayed
	// Lost is gone for good, for the reason in Note.
	Lost
	// Arrived reaches Node. What that makes of it follows, in the same Step.
	Arrived

	// Started means that the saga has been accepted, and TurnedAway that it was not, as another is parked.
	Started
	TurnedAway
	// Joined is one of several messages that Work needs, and not the last. Note lists those still missing.
	Joined
	// Repeated met a mark, and is answered with Verdict again. Note says so if the mark has no answer.
	Repeated
	// Barred met the barrier: a do is refused, an undo does nothing.
	Barred
	Skipped
	// Waiting is put aside for its `wait`, or with Others for their locks, and Resumed is taken up again.
	Waiting
	Resumed
	// Failed is an error, and Refused a refusal: by Fault, or else for the reason in Note.
	Failed
	Refused
	// Committed has Changes. A 2pc step is Prepared with those that it will make, and later Committed or Released.
	Committed
	Prepared
	Released
	// Marked records Work in the inbox, and Expired takes it out. Attempt is the message's id, where marks go by that.
	Marked
	Expired

	// Asked is a coordinator's Attempt at Work, which times out at Until. Answered is the Verdict that it logs.
	Asked
	Answered
	// Ignored is a reply or a start that the coordinator does not await.
	Ignored
	TimedOut
	// Pausing is the backoff after Attempt, until Until.
	Pausing
	// Abandoned is a do that is given up with no answer. Dismissed is recovery that is given up for good.
	Abandoned
	Dismissed
	// Parked waits for a person, and Swept is tried again by one, or by the sweep.
	// Hung is a do that has failed with nobody to act on that.
	Hung
	Parked
	Swept
	// Noticed is a ticket or an email, as Note says.
	Noticed
	// DeadlinePassed is the deadline.
	DeadlinePassed
	// Ended gives the saga an Outcome.
	Ended

	// Down is a crash at the point in Note, or an outage, of Node until Until. Up is its return.
	Down
	Up
	// Forgotten is a saga that the coordinator lost with its memory.
	Forgotten
	// Wiped is an event store's loss of its tables, and Rebuilt their return from Attempt events.
	Wiped
	Rebuilt
	// Cut begins a partition between Node and Peer, and Healed ends it.
	Cut
	Healed

	// Found has a Finding.
	Found

	// Precommitted has heard that every service has said yes. Inquired has heard nothing for too long, and asks the other services.
	Precommitted
	Inquired
	// DecidedAlone commits or rolls back without the coordinator, as the phase of Work says.
	DecidedAlone

	// Awaiting waits for the signal of Work until Until. Signalled is a signal that is taken, and Missed one that has not come in time.
	Awaiting
	Signalled
	Missed
	// Caught goes on past the refusal of Work.
	Caught
	// Polled is a job that publishes Attempt events. Note names the rows that are of no saga under way.
	Polled
	// Executed is statement Attempt of Work, in a transaction that is still open. It has Changes, and in Note what it has read.
	Executed
	// Locked waits for the row in Note, which Others have locked.
	Locked
)

// NoSaga is the Saga of an event that belongs to none.
const NoSaga int32 = -1

// Event is one thing that happened. Fields that do not apply to its Kind are zero.
type Event struct {
	Kind       Kind
	Verdict    protocol.Verdict
	Node, Peer plan.NodeID
	Saga       int32
	Attempt    int32
	// Move counts the world's moves. The events of one step happen together.
	Move      int
	At, Until scenarios.Duration
	Work      *plan.Work
	Message   *protocol.Message
	// Flight tells one passage of a message from another.
	Flight  uint64
	Fault   scenarios.FaultKind
	Outcome scenarios.Outcome
	Note    string
	Changes []store.Change
	// Locks are the rows that a statement's transaction holds, if its SQL has a clause such as FOR UPDATE.
	Locks   []store.RowID
	Others  []int32
	Finding *Finding
}

// Finding is something that went wrong. All cases of one kind at one step are one finding, told by the first.
type Finding struct {
	Key
	// Sagas are the ids of those involved, in all cases.
	Sagas []string
	Cases int
	// Detail says what happened, and Advice what to try.
	Detail, Advice string
	// Contrast is nil unless the check knows what should have happened.
	Contrast *Contrast
	// Events are the indexes of the events behind it, in order.
	Events []int
	// Steps are those that its story names, where no one step is in its key.
	Steps []string
	// Raced says that it is an anomaly of transactions that were open together, and not one of whole sagas.
	Raced bool
}

// Is says whether an entry of a list of findings, such as expect.allow, stands for this one.
func (f *Finding) Is(entry string) bool {
	step, atStep := strings.CutPrefix(entry, f.Kind+"@")
	return entry == f.Kind || atStep && (step == f.Step || slices.Contains(f.Steps, step))
}

// Key is a kind of finding, such as orphan or invariant:paid-once, and the step at which it shows, if any.
type Key struct {
	Kind, Step string
	// Harmless says that the run is right all the same.
	Harmless bool
}

// Harmful is the same kind at the same step, where it does harm. A result that has that leaves the harmless one out.
func (k Key) Harmful() Key { return Key{Kind: k.Kind, Step: k.Step} }

func (k Key) String() string {
	if k.Step == "" {
		return k.Kind
	}
	return k.Kind + "@" + k.Step
}

// Trace is a run's events, in order.
type Trace struct {
	Plan   *plan.Plan
	Events []Event
}

// Digest goes on with an event. It takes only what is the same on every machine.
func Digest(h store.Hash, e *Event) store.Hash {
	work := 0
	if e.Work != nil {
		work = e.Work.Index + 1
	}
	h = h.Mix(uint64(e.Kind) | uint64(e.Verdict)<<8 | uint64(uint16(e.Node))<<16 | uint64(e.Saga)<<32)
	h = h.Mix(uint64(e.At) ^ uint64(e.Until)<<1).Mix(e.Flight<<16 ^ uint64(work) ^ uint64(e.Attempt)<<48)
	for _, c := range e.Changes {
		h = h.Then(store.HashOf(c.Row()))
	}
	return h
}
