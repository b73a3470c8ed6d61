package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Choice is a fault that a move brings with it. The zero Choice is none.
type Choice struct {
	Kind  scenarios.FaultKind
	Point scenarios.CrashPoint
	// Always says that it hits every attempt at the work, until its retries are used up.
	Always bool
}

// Faults are those that one move brings, in the order in which they strike, and then zero Choices.
type Faults [3]Choice

// Precedes says that one delivery can meet this fault and then another: a duplicate or a crash leaves it to go on to its receiver.
func (c Choice) Precedes(next Choice) bool {
	injected := next.Kind == scenarios.Error || next.Kind == scenarios.Reject
	switch c.Kind {
	case scenarios.Duplicate:
		return injected || next.Kind == scenarios.Crash || next == Choice{Kind: scenarios.Delay}
	case scenarios.Crash:
		return injected
	}
	return false
}

// Offer is the set of faults that could have struck a move.
type Offer uint8

const (
	offerNetwork Offer = 1 << iota
	offerError
	offerReject
	offerCrash
	offerDropAlways
	offerDelayAlways
	offerErrorAlways
)

// Choices is every fault that a search tries, the simplest first.
var Choices = []Choice{
	{Kind: scenarios.Reject}, {Kind: scenarios.Error}, {Kind: scenarios.Delay}, {Kind: scenarios.Drop}, {Kind: scenarios.Duplicate},
	{Kind: scenarios.Crash, Point: scenarios.BeforeCommit},
	{Kind: scenarios.Crash, Point: scenarios.AfterCommit},
	{Kind: scenarios.Crash, Point: scenarios.AfterPublish},
	{Kind: scenarios.Error, Always: true}, {Kind: scenarios.Drop, Always: true}, {Kind: scenarios.Delay, Always: true},
}

// Has says whether a fault could have struck.
func (o Offer) Has(c Choice) bool {
	switch {
	case c.Kind == scenarios.Error && c.Always:
		return o&offerErrorAlways != 0
	case c.Kind == scenarios.Drop && c.Always:
		return o&offerDropAlways != 0
	case c.Always:
		return o&offerDelayAlways != 0
	case c.Kind == scenarios.Error:
		return o&offerError != 0
	case c.Kind == scenarios.Reject:
		return o&offerReject != 0
	case c.Kind == scenarios.Crash:
		return o&offerCrash != 0
	}
	return o&offerNetwork != 0
}

// chosen says whether the move brings a single fault of this kind, which has then struck.
func (w *World) chosen(kind scenarios.FaultKind) bool {
	return w.choices[0].Kind != "" && w.choices[0].Kind == kind && !w.choices[0].Always && w.spend()
}

func (w *World) spend() bool {
	w.choices = Faults{w.choices[1], w.choices[2]}
	w.progress()
	return true
}

// curse is a fault that hits every attempt at one work.
type curse uint8

const (
	cursedErrors curse = iota + 1
	cursedDrops
	cursedDelays
	// onReplies turns a curse from the requests to their replies.
	onReplies curse = 4
)

// canCurse says that this is the first attempt at a work, and that its attempts can run out.
func (w *World) canCurse(m *protocol.Message, work *plan.Work, attempt int32) bool {
	return attempt == 1 && !work.Endless() && w.runs[m.Saga].live.works[work.Index].curse == 0
}

// call is the work of a command or reply that the coordinator awaits, or nil.
func (w *World) call(m *protocol.Message) *plan.Work {
	switch {
	case m.Attempt == 0 || w.runs[m.Saga].live.log.Standing(m) != protocol.Awaited:
		return nil
	case m.Kind == protocol.Reply:
		return m.Cause
	}
	return m.Work
}

func sideOf(m *protocol.Message) curse {
	if m.Kind == protocol.Reply {
		return onReplies
	}
	return 0
}

func (w *World) offerCurses(m *protocol.Message) {
	if !w.free && w.choices[0].Kind == "" {
		return
	}
	work := w.call(m)
	// A 2pc coordinator aborts at the first timeout, so there is no second attempt to hit.
	if work == nil || !w.canCurse(m, work, m.Attempt) || work.Action.Timeout == scenarios.Forever ||
		w.plan.Prepares && work.Phase == scenarios.Do {
		return
	}
	// A single fault does as much to a lone attempt, but for a drop that is redelivered.
	if work.Retries > 0 {
		w.offer |= offerDropAlways | offerDelayAlways
	} else if w.design.Delivery != scenarios.AtMostOnce {
		w.offer |= offerDropAlways
	}
	if kind := w.choices[0].Kind; w.choices[0].Always && kind != scenarios.Error && w.spend() {
		c := cursedDrops
		if kind == scenarios.Delay {
			c = cursedDelays
		}
		w.edit(m.Saga).works[work.Index].curse = c | sideOf(m)
	}
}

// curseOn is the fault that a curse brings on a message in the network, if any.
func (w *World) curseOn(m *protocol.Message) scenarios.FaultKind {
	if work := w.call(m); work != nil {
		switch w.runs[m.Saga].live.works[work.Index].curse {
		case cursedDrops | sideOf(m):
			return scenarios.Drop
		case cursedDelays | sideOf(m):
			return scenarios.Delay
		}
	}
	return ""
}

// cursedToFail says whether a curse, old or new, brings an error on a request.
func (w *World) cursedToFail(m *protocol.Message, tries int32) bool {
	attempt := tries + 1
	if m.Attempt > 0 {
		if attempt = m.Attempt; w.call(m) == nil {
			return false
		}
	}
	if w.canCurse(m, m.Work, attempt) {
		if m.Work.Retries > 0 {
			w.offer |= offerErrorAlways
		}
		if w.choices[0].Always && w.choices[0].Kind == scenarios.Error && w.spend() {
			w.edit(m.Saga).works[m.Work.Index].curse = cursedErrors
		}
	}
	return w.runs[m.Saga].live.works[m.Work.Index].curse == cursedErrors
}
