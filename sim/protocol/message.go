package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Kind is what a message is for.
type Kind uint8

// The kinds of message.
const (
	// Start is the client's call. Where no coordinator takes it, it is also the first request.
	Start Kind = iota
	// Request asks for a work: a coordinator's command, or an event that a step or handler listens for.
	Request
	// Reply answers a coordinator's command.
	Reply
	// Cancel is the first service's word that the deadline has passed. It counts as the refusal of its work.
	Cancel
	// Inquiry asks another service how it stands, and Report answers it.
	Inquiry
	Report
	// Signal comes from outside: to the coordinator or, without one, to the service of the step that it is for.
	Signal
)

// Verdict is how a work went.
type Verdict uint8

// The verdicts.
const (
	Succeeded Verdict = iota
	Refused
	Failed
)

func (v Verdict) String() string { return [...]string{"ok", "refused", "error"}[v] }

// Message is what nodes tell each other. It never changes once it is sent.
type Message struct {
	Kind    Kind
	Verdict Verdict
	// From and To follow from its kind and its works.
	From, To plan.NodeID `hash:"-"`
	// Slot is its place among the messages that its receiver joins, or that of a signal among its saga's.
	Slot uint8
	// Origin is a step: in a chain of undos the one that refused, and in an inquiry the asker's lead.
	Origin uint8
	// Broken says that nobody has sent this error: it is what a caller makes of a plain call that breaks.
	Broken bool
	// Saga is told by whose share of a world's hash the message is in.
	Saga int32 `hash:"-"`
	// Attempt counts a coordinator's calls for one work, from 1. It is 0 in any other message.
	Attempt int32
	// ID tells it from the other messages for the same work of the same saga.
	ID int32
	// Work is what it asks for, and Cause the work whose answer or event it is. Either may be nil.
	Work, Cause *plan.Work
	// Event is the name under which a handler gets it, or a signal's. It follows from Slot.
	Event string `hash:"-"`
	// Skipped has a bit for each step that services have passed over, or whose refusal is caught.
	Skipped uint64
	Vars    *plan.Vars
}

// Call says that the message is a coordinator's command, or the reply to one.
func (m *Message) Call() bool { return m.Attempt > 0 }

// Plain says that the message goes straight between a coordinator and a service, with no broker.
func (m *Message) Plain() bool { return m.Call() && m.Subject().Action.Node.Called }

// Break gives the error that the caller sees when a plain call, or its reply, is lost.
func (m *Message) Break(coordinator plan.NodeID) *Message {
	work := m.Subject()
	return &Message{Kind: Reply, Verdict: Failed, Broken: true, From: work.Action.Node.ID, To: coordinator, Saga: m.Saga, Attempt: m.Attempt, Cause: work}
}

// Asks says that the message asks for its work to be done.
func (m *Message) Asks() bool { return m.Work != nil && (m.Kind == Start || m.Kind == Request) }

// Delay is how long after its sending a message is due: that of the handler which it is for.
func (m *Message) Delay() scenarios.Duration {
	if m.Kind != Request {
		return 0
	}
	return m.Work.Delay()
}

// ForCoordinator says that the message is a reply, or a start or a signal that no service takes.
func (m *Message) ForCoordinator() bool {
	return m.Kind == Reply || (m.Kind == Start || m.Kind == Signal) && m.Work == nil
}

// Subject is the work that the message asks for or, if there is none, that it answers. It is nil for a start or a signal that has none.
func (m *Message) Subject() *plan.Work {
	if m.Work != nil {
		return m.Work
	}
	return m.Cause
}

// Target is the role by which a fault can aim at the message.
func (m *Message) Target() scenarios.Role {
	switch {
	case m.Kind == Start:
		return scenarios.Role{Name: scenarios.StartRole}
	case m.Kind == Cancel:
		return scenarios.Role{Name: scenarios.AnyRole}
	case m.Kind == Signal:
		return scenarios.Role{Name: m.Event}
	case m.Work == nil || m.Work.Action.Hidden():
		role := m.Cause.Target()
		role.Reply = true
		return role
	}
	return m.Work.Target()
}

// Role names the message in moves and stories.
func (m *Message) Role() string {
	if m.Kind == Cancel {
		return m.Work.Role + ".cancel"
	}
	return m.Target().String()
}

// Plays says whether the message has a role. An event between services has two: one step's reply, and the next one's request.
func (m *Message) Plays(role scenarios.Role) bool {
	work := m.Work
	switch {
	case role.Name == scenarios.AnyRole:
		return m.Kind != Start
	case role.Name == scenarios.StartRole:
		return m.Kind == Start
	case role.Reply:
		work = m.Cause
	case m.Cause == nil && role == scenarios.Role{Name: m.Event}:
		return true
	case m.Kind == Cancel || m.Kind == Signal:
		return false
	}
	return work != nil && work.Phase == role.Phase && work.Action.Name == role.Name
}

// RoleIndex is the message's place among the RoleCount roles of its saga.
func (m *Message) RoleIndex() int {
	switch {
	case m.Work != nil:
		return 1 + 2*m.Work.Index
	case m.Cause != nil:
		return 2 + 2*m.Cause.Index
	}
	return 0
}

// RoleCount is how many roles a saga's messages can have.
func RoleCount(def *plan.Definition) int { return 1 + 2*len(def.Works) }

// RoleKey stands for the message's role in random draws, and is the same under every design.
func (m *Message) RoleKey() uint64 {
	switch {
	case m.Work != nil:
		return m.Work.Key
	case m.Cause != nil:
		return ^m.Cause.Key
	}
	return 0
}

// Hash goes on with the message, but for its Attempt, which matters only as the coordinator's log sees it.
func (m *Message) Hash(h store.Hash, n *plan.Namer) store.Hash {
	h = h.Mix(uint64(m.Kind)<<56 | uint64(m.Verdict)<<48 | uint64(m.Slot)<<40 | uint64(m.Origin)<<32 | uint64(m.RoleIndex()))
	if m.Broken {
		h = h.Mix(1)
	}
	if m.Skipped != 0 {
		h = h.Mix(m.Skipped)
	}
	if m.Work != nil && n.ByMessage(m.Work.Action) {
		h = h.Mix(uint64(m.ID))
	}
	// A scenario's fault can aim at a message by where it comes from.
	if m.Cause != nil && len(n.Plan.Scenario.Faults) > 0 {
		h = h.Mix(uint64(m.Cause.Index))
	}
	if m.Kind == Request {
		return n.Request(h, m.Work, m.Vars)
	}
	return n.Vars(h, m.Vars)
}
