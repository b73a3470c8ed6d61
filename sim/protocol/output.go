package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Output is what one commit of a node sets going.
type Output struct {
	Messages []*Message
	// Notes are a coordinator's, in the order in which they happened.
	Notes []Note
	// End is how the saga ends with this commit, if it does.
	End scenarios.Outcome

	plan     *plan.Plan
	protocol *protocol
}

// NewOutput makes an empty output under a plan's protocol.
func NewOutput(p *plan.Plan) *Output { return &Output{plan: p, protocol: protocols[p.Design.Protocol]} }

// Reset empties the output for the next commit.
func (o *Output) Reset() { o.Messages, o.Notes, o.End = o.Messages[:0], o.Notes[:0], "" }

// Answer is what a service has made of a request.
type Answer struct {
	Verdict Verdict
	// Ran says that the SQL has committed, where a barrier, a mark or giving up only answers as if it had.
	Ran bool
	// Caught says that it is a refusal with which the saga goes on.
	Caught bool
	// Skipped has a bit for each step that is known to have been passed over.
	Skipped uint64
	Vars    *plan.Vars
}

// Respond works out what a service sends once it has answered a request.
func (o *Output) Respond(request *Message, answer Answer) {
	work := request.Work
	a := work.Action
	template := Message{Saga: request.Saga, From: a.Node.ID, Cause: work, Vars: answer.Vars, Skipped: answer.Skipped}
	onward := answer.Verdict
	if answer.Caught {
		template.Skipped, onward = template.Skipped|a.Bit(), Succeeded
	}
	switch {
	case a.Handler != nil && answer.Verdict == Succeeded:
		o.Publish(work.Done, &template)
		o.End = a.Handler.End
		return
	case a.Handler != nil:
		o.Publish(work.Refused, &template)
		return
	case request.Call():
		reply := template
		reply.Kind, reply.To, reply.Attempt, reply.Verdict = Reply, o.plan.Coordinator, request.Attempt, answer.Verdict
		o.Messages = append(o.Messages, &reply)
	default:
		// The rule is called through a pointer, which would move the template of every other case to the heap too.
		passed := template
		o.protocol.forward(o, request, onward, &passed)
	}
	switch {
	case !answer.Ran:
	case !a.Node.Prepares:
		o.Publish(work.Done, &template)
	case work.Phase == scenarios.Confirm:
		o.Publish(a.Do.Done, &template)
	}
}

// Open works out what the service that took a start sends with its first commit: the start, passed on to all who wait for it.
// Taken says that the start was also that service's request, and not only a timer to set.
func (o *Output) Open(def *plan.Definition, start *Message, taken bool) {
	template := Message{Saga: start.Saga, From: start.To, Vars: start.Vars}
	for _, a := range def.Steps {
		if o.plan.Joins && len(a.After) == 0 && a != def.First {
			o.request(a.Do, &template)
		}
	}
	for i, l := range def.Started {
		if l.Handler != def.First || !taken {
			o.Publish(def.Started[i:i+1], &template)
		}
	}
}

// Cancel sends the first service's word that the deadline has passed to the one step that can still stop the saga.
func (o *Output) Cancel(def *plan.Definition, saga int32, vars *plan.Vars) {
	m := o.request(def.LastToRefuse().Do, &Message{Saga: saga, From: def.First.Node.ID, Vars: vars})
	m.Kind = Cancel
}

// Signal sends one to all who need it: its handlers, and the steps that it lets go on or cancels.
func (o *Output) Signal(def *plan.Definition, saga int32, signal *plan.Signal, vars *plan.Vars) {
	template := Message{Kind: Signal, Saga: saga, From: o.plan.Client, To: o.plan.Coordinator, Slot: uint8(signal.Index), Event: signal.Name, Vars: vars}
	o.Publish(def.Listeners(signal.Name), &template)
	for _, step := range def.Steps {
		if step.Await != signal && (!signal.Cancels || step != def.LastToRefuse()) {
			continue
		}
		m := template
		o.Messages = append(o.Messages, &m)
		if o.plan.Driver != plan.ByServices {
			return
		}
		m.To, m.Work = step.Node.ID, step.Do
	}
}

// Publish sends events to their handlers. The template gives the saga, the sender, the cause and the variables.
func (o *Output) Publish(listeners []plan.Listener, template *Message) {
	for _, l := range listeners {
		m := o.request(l.Handler.Do, template)
		m.Event, m.Slot = l.Event, l.Slot
	}
}

// Finish ends a saga that has steps, and publishes that.
func (o *Output) Finish(def *plan.Definition, outcome scenarios.Outcome, template *Message) {
	o.End = outcome
	if outcome == scenarios.Completed {
		o.Publish(def.Completed, template)
	} else {
		o.Publish(def.Aborted, template)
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

// lastRow is a step or, once its `for_each` has no further row, the last that it could have had.
func lastRow(step *plan.Action, template *Message) *plan.Action {
	if step.Each == nil {
		return step
	}
	rows := step.Each.Rows
	if step.Row+1 < len(rows) && template.Skipped&rows[step.Row+1].Bit() == 0 {
		return step
	}
	return rows[len(rows)-1]
}

// confirmNext asks for the first confirm from that step on. With none left, the saga is complete.
func (o *Output) confirmNext(def *plan.Definition, from int, template *Message) {
	for _, a := range def.Steps[from:] {
		if a.Confirm.SQL != nil && template.Skipped&a.Bit() == 0 {
			o.request(a.Confirm, template)
			return
		}
	}
	o.Finish(def, scenarios.Completed, template)
}
