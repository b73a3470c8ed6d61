package scenarios

import (
	"fmt"
	"strings"
)

// FaultKind is a way for things to go wrong.
type FaultKind string

// The kinds of fault.
const (
	Drop      FaultKind = "drop"
	Duplicate FaultKind = "duplicate"
	Delay     FaultKind = "delay"
	Timeout   FaultKind = "timeout"
	Error     FaultKind = "error"
	Reject    FaultKind = "reject"
	Crash     FaultKind = "crash"
	Outage    FaultKind = "outage"
	Partition FaultKind = "partition"
)

// FaultKinds is every kind of fault.
var FaultKinds = []FaultKind{Drop, Duplicate, Delay, Timeout, Error, Reject, Crash, Outage, Partition}

// CrashPoint is how far a node gets with a message before it dies.
type CrashPoint string

// The points of a crash.
const (
	BeforeCommit CrashPoint = "before-commit"
	AfterCommit  CrashPoint = "after-commit"
	AfterPublish CrashPoint = "after-publish"
)

// Fault is one scripted failure, with its defaults filled in.
type Fault struct {
	Kind FaultKind
	At   Role
	// Times is Endless for "always", and for a Chance without `times`.
	Times, Skip int
	Saga        string
	// Random says that the fault has a Chance.
	Random bool
	Chance float64
	// By is negative for a timeout that leaves it to the design.
	By    Duration
	Point CrashPoint

	Node      string
	Between   [2]string
	Both      bool
	From, For Duration
	Pos       Pos
}

// NewFault is a fault with the defaults of its kind.
func NewFault(kind FaultKind) Fault {
	f := Fault{Kind: kind, Times: 1}
	switch kind {
	case Duplicate:
		f.By = Millisecond
	case Timeout:
		f.By = -1
	case Crash:
		f.Point, f.For = AfterCommit, 500*Millisecond
	case Outage:
		f.For = Forever
	case Partition:
		f.Both, f.For = true, Forever
	}
	return f
}

// Window says that the fault lasts for a time, and has no occurrences to count.
func (f Fault) Window() bool { return f.Kind == Outage || f.Kind == Partition }

// TakesTime says that the fault holds something up for a set time. The others only do what SQL can.
func (f Fault) TakesTime() bool { return f.Kind != Error && f.Kind != Reject }

// String describes the fault in a few words, such as "delay at charge of o1 by 3s, 2 times".
func (f Fault) String() string {
	var b strings.Builder
	add := func(wanted bool, text string) {
		if wanted {
			b.WriteString(text)
		}
	}
	usual := NewFault(f.Kind)
	switch {
	case f.Kind == Outage:
		b.WriteString("outage of " + f.Node)
	case f.Kind == Partition && f.Both:
		b.WriteString("partition between " + f.Between[0] + " and " + f.Between[1])
	case f.Kind == Partition:
		b.WriteString("partition of " + f.Between[0] + " to " + f.Between[1])
	default:
		b.WriteString(string(f.Kind) + " at " + f.At.String())
	}
	add(f.Saga != "", " of "+f.Saga)
	add(f.By != usual.By, " by "+f.By.String())
	add(f.Point != "", " "+string(f.Point))
	add(f.From != 0, " from "+f.From.String())
	add(f.For != usual.For && f.For != Forever, " for "+f.For.String())
	add(f.For != usual.For && f.For == Forever, " for good")
	add(f.Skip > 0, fmt.Sprintf(", skipping %d", f.Skip))
	add(f.Random && !f.Window(), fmt.Sprintf(", %.4g%% of the time", f.Chance*100))
	add(f.Times == Endless && !f.Random, ", always")
	add(f.Times == 1 && f.Random && !f.Window(), ", once")
	add(f.Times != Endless && f.Times > 1, fmt.Sprintf(", %d times", f.Times))
	return b.String()
}

// Optional is the same fault, which need not strike: a fix may well take its target away.
func (f Fault) Optional() Fault {
	if !f.Random {
		f.Random, f.Chance = true, 1
	}
	return f
}
