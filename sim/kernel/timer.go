package kernel

import (
	"cmp"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Timer says which timer an entry is.
type Timer struct {
	Kind TimerKind
	// Node is where it fires, if it belongs to one.
	Node plan.NodeID
	// Key tells it from the other timers of its kind and saga.
	Key int32
}

// TimerKind stands for a TimerType. It is the same in every world of a plan, and never zero.
type TimerKind uint8

// Class says when a timer may fire in an untimed run.
type Class uint8

// The classes.
const (
	// Ordinary fires once it is the earliest, and no message is in flight.
	Ordinary Class = iota
	// Housekeeping is the same, but keeps no run alive.
	Housekeeping
	// Start is held, and may fire at any moment after the starts that are planned earlier.
	Start
	// Planned is held, and moves the clock to the time at which its saga is planned to start.
	Planned
	// Return is held, and may bring its node back at any moment.
	Return
	// Outside is held, and may fire at any moment once its TimerType no longer calls it futile.
	Outside
	// Optional is held, and may fire at any moment at which anything else can happen, or never.
	Optional
	// Pause is held, and lets time pass between two timers. It is never among the Moves, as only a search knows for how long.
	Pause
	// leap is held, and lets a long time pass. toLimit moves the clock to the next moment that SQL compares it with.
	leap
	toLimit
)

// TimerType is what a part tells the kernel about one kind of its timers.
type TimerType struct {
	Class Class
	Fire  func(*Entry)
	// Cancelled says that a timer has nothing left to act on. It may be nil.
	Cancelled func(*Entry) bool
	// Futile says that for now it would only repeat itself, so that an untimed run lets it lie. It may be nil.
	Futile func(*Entry) bool
	// Role names a timer in a line of `moves`, after its saga. One of no saga goes by its node, and needs none.
	Role func(*Entry) string
	// Verb is that of such a line, where it is not scenarios.TimerVerb.
	Verb string
	// Identity is what tells two timers apart, where their Key does not. It may be nil.
	Identity func(*Entry) uint64
}

// Define adds a kind of timer.
func (k *Kernel) Define(t TimerType) TimerKind {
	k.timers = append(k.timers, t)
	k.classes[len(k.timers)] = t.Class
	return TimerKind(len(k.timers))
}

// NewTimer makes the entry of a timer, which is not yet on the agenda.
func (k *Kernel) NewTimer(t Timer, saga int32, at scenarios.Duration) (e Entry) {
	e.Timer, e.At = t, at
	k.stamp(&e, saga)
	return e
}

// Fire runs a timer that has been taken off the agenda.
func (k *Kernel) Fire(e *Entry) { k.typeOf(e).Fire(e) }

// Name is what a line of `moves` calls an entry.
func (k *Kernel) Name(e *Entry) (target, verb string) {
	if e.Session != 0 {
		verb = scenarios.NextVerb
	}
	if e.Message != nil {
		return k.plan.ID(e.Saga) + " " + e.Message.Role(), verb
	}
	t := k.typeOf(e)
	if t.Class != Start {
		verb = cmp.Or(t.Verb, scenarios.TimerVerb)
	}
	switch {
	case t.Class == leap || t.Class == toLimit || t.Class == Pause:
		return scenarios.ClockSubject, verb
	case e.Saga == trace.NoSaga && t.Role != nil:
		return k.plan.Nodes[e.Node].Name + " " + t.Role(e), verb
	case e.Saga == trace.NoSaga:
		return k.plan.Nodes[e.Node].Name, verb
	}
	return k.plan.ID(e.Saga) + " " + t.Role(e), verb
}

func (k *Kernel) typeOf(e *Entry) *TimerType { return &k.timers[e.Kind-1] }

// classOf takes a delivery as Ordinary.
func (k *Kernel) classOf(e *Entry) Class { return k.classes[e.Kind] }

func (k *Kernel) cancelled(e *Entry) bool {
	if e.Message != nil {
		return false
	}
	cancelled := k.typeOf(e).Cancelled
	return cancelled != nil && cancelled(e)
}

func (k *Kernel) futile(e *Entry) bool {
	return e.Message == nil && k.typeOf(e).Futile != nil && k.typeOf(e).Futile(e)
}

func (k *Kernel) timerIdentity(e *Entry) uint64 {
	if identity := k.typeOf(e).Identity; identity != nil {
		return identity(e)
	}
	return uint64(e.Key)
}
