package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Answer is what a service has made of a request.
type Answer struct {
	Verdict Verdict
	// Ran says that the SQL has committed, where a barrier, a mark or giving up only answers as if it had.
	Ran bool
	// Skipped has a bit for each step that is known to have been passed over.
	Skipped uint64
	Vars    *plan.Vars
}

// Respond works out what a service sends once it has answered a request.
func (o *Output) Respond(p *plan.Plan, request *Message, answer Answer) {
	work := request.Work
	a := work.Action
	from := Message{Saga: request.Saga, From: a.Node.ID, Cause: work, Vars: answer.Vars, Skipped: answer.Skipped}
	switch {
	case a.Handler != nil && answer.Verdict == Succeeded:
		o.Publish(work.Done, &from)
		o.End = a.Handler.End
		return
	case a.Handler != nil:
		o.Publish(work.Refused, &from)
		return
	case request.Attempt > 0:
		reply := from
		reply.Kind, reply.To, reply.Attempt, reply.Verdict = Reply, p.Coordinator, request.Attempt, answer.Verdict
		o.Messages = append(o.Messages, &reply)
	default:
		o.choreograph(request, answer.Verdict, &from)
	}
	if !answer.Ran {
		return
	}
	switch twoPhase := p.Design.Protocol == scenarios.TwoPhase; {
	case !twoPhase:
		o.Publish(work.Done, &from)
	case work.Phase == scenarios.Confirm:
		o.Publish(a.Do.Done, &from)
	}
}

// Open works out what the service that took a start sends with its first commit: the start, passed on to all who wait for it.
// Taken says that the start was also that service's request, and not only a timer to set.
func (o *Output) Open(saga *plan.Definition, start *Message, taken bool) {
	from := Message{Saga: start.Saga, From: start.To, Vars: start.Vars}
	for _, a := range saga.Steps {
		if len(a.After) == 0 && a != saga.First {
			o.request(a.Do, &from)
		}
	}
	for i, l := range saga.Started {
		if l.Handler != saga.First || !taken {
			o.Publish(saga.Started[i:i+1], &from)
		}
	}
}

// Backoff is the pause after a work's n-th attempt.
func Backoff(d *scenarios.Design, n int32) scenarios.Duration {
	pause := d.Backoff
	for ; n > 1 && pause > 0 && pause < d.BackoffMax && pause < scenarios.Forever/4; n-- {
		pause *= 2
	}
	return min(pause, d.BackoffMax)
}

// Parks says that a work whose retries are used up goes to a person, and is not dropped.
func Parks(work *plan.Work) bool {
	a := work.Action
	return a.GiveUp == scenarios.Ticket || a.GiveUp == scenarios.Degrade || a == a.Definition.Pivot && work.Phase == scenarios.Do
}
