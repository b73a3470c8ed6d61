// Package protocol decides what a saga does next: state and a message go in, and state, messages and timers come out.
// It knows nothing of faults, of the network or of SQL.
package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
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
	// Cancel is a choreography's deadline, on its way to the step that it counts as the refusal of.
	Cancel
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
	Kind     Kind
	Verdict  Verdict
	From, To plan.NodeID
	// Slot is its place among the messages that its receiver joins.
	Slot uint8
	// Origin is the step whose refusal began this chain of undos.
	Origin uint8
	Saga   int32
	// Attempt counts a coordinator's calls for one work, from 1. It is 0 in any other message.
	Attempt int32
	// ID tells it from the other messages for the same work of the same saga.
	ID int32
	// Work is what it asks for, and Cause the work whose answer or event it is. Either may be nil.
	Work, Cause *plan.Work
	// Event is the name under which a handler gets it.
	Event string
	// Skipped has a bit for each step that a choreography has passed over.
	Skipped uint64
	Vars    *plan.Vars
}

// Role names the message as faults and moves do.
func (m *Message) Role() string {
	switch {
	case m.Kind == Start:
		return scenarios.StartRole
	case m.Kind == Cancel:
		return m.Work.Role + ".cancel"
	case m.Work == nil || m.Work.Action == m.Work.Action.Definition.Finish:
		return m.Cause.Role + ".reply"
	}
	return m.Work.Role
}

// Plays says whether the message has a role. A choreography's event has two: one step's reply, and the next one's request.
func (m *Message) Plays(role scenarios.Role) bool {
	work := m.Work
	switch {
	case role.Name == scenarios.AnyRole:
		return m.Kind != Start
	case role.Name == scenarios.StartRole:
		return m.Kind == Start
	case role.Reply:
		work = m.Cause
	case m.Kind == Cancel:
		return false
	}
	return work != nil && work.Phase == role.Phase && work.Action.Name == role.Name
}

// Output is what a node's commit sets going.
type Output struct {
	Messages []*Message
	// Notes are a coordinator's, in the order in which they happened.
	Notes []Note
	// End is how the saga ends with this commit, if it does.
	End scenarios.Outcome
}

// Reset empties the output for use again.
func (o *Output) Reset() { *o = Output{Messages: o.Messages[:0], Notes: o.Notes[:0]} }

// Publish sends events to their handlers. The template gives the saga, the sender, the cause and the variables.
func (o *Output) Publish(listeners []plan.Listener, template *Message) {
	for _, l := range listeners {
		m := o.request(l.Handler.Do, template)
		m.Event, m.Slot = l.Event, l.Slot
	}
}

func (o *Output) request(work *plan.Work, template *Message) *Message {
	m := &Message{
		Kind: Request, Saga: template.Saga, From: template.From, To: work.Action.Node.ID,
		Work: work, Cause: template.Cause, Vars: template.Vars, Skipped: template.Skipped,
	}
	o.Messages = append(o.Messages, m)
	return m
}

// Finish ends a saga that has steps, and publishes that.
func (o *Output) Finish(saga *plan.Definition, outcome scenarios.Outcome, template *Message) {
	if o.End = outcome; outcome == scenarios.Completed {
		o.Publish(saga.Completed, template)
	} else {
		o.Publish(saga.Aborted, template)
	}
}
