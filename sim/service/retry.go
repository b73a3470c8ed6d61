package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// RefusedError stops a search that has counted on a work's SQL never being refused.
type RefusedError struct{ Work *plan.Work }

func (e *RefusedError) Error() string { return e.Work.Role + " must succeed, and is refused" }

// fail takes an error: one that was injected, or a refusal where none is allowed.
// A coordinator hears of it, and any other request the service retries itself.
func (r *request) fail(injected scenarios.FaultKind, refusal string) {
	s, e := r.s, r.event(trace.Failed)
	e.Fault, e.Note = injected, refusal
	s.kernel.Emit(*e)
	switch {
	case r.msg.Call():
		s.nodes.Send(&r.Turn, r.respond(&protocol.Answer{Verdict: protocol.Failed, Vars: r.vars}).Messages)
	case r.Crash != nil:
		s.nodes.Die(&r.Turn)
	case r.Entry.Sweep:
		s.network.AwaitSweep(*r.Entry)
	case int(r.Entry.Tries) < r.work.Retries:
		s.retry(*r.Entry, r.work)
	default:
		r.giveUp()
	}
}

// retry keeps a message in its receiver's memory, to try again after the backoff.
func (s *Services) retry(e kernel.Entry, work *plan.Work) {
	e.Tries++
	e.At = s.kernel.After(protocol.Backoff(s.plan.Design, work, e.Tries))
	e.Local, e.Timed, e.Exempt, e.Resumed, e.Background = true, true, true, false, false
	if work.Endless() {
		s.kernel.MarkEndless(&e)
	}
	event := e.Event(trace.Pausing, e.Message.To)
	event.Work, event.Attempt, event.Until = work, e.Tries, e.At
	s.kernel.Emit(event)
	s.kernel.Schedule(e)
}

// followRetry takes a coordinator's endless retry that has been served. An untimed run goes on with it until it stops changing data.
func (s *Services) followRetry(m *protocol.Message) {
	switch {
	case !endlessRetry(m):
	case s.databases.Changed() && m.Attempt < protocol.ChangingRetries:
		s.kernel.ResetRounds()
	default:
		s.faults.Lift(m.Saga, m.Work)
	}
}

func endlessRetry(m *protocol.Message) bool { return m.Attempt > 1 && m.Work.Endless() }

// giveUp takes a request whose retries are used up.
func (r *request) giveUp() {
	switch {
	case protocol.Hangs(r.work):
		r.s.faults.Lift(r.msg.Saga, r.work)
		r.commit(&commit{event: r.event(trace.Hung)})
	case protocol.Parks(r.work):
		r.commit(&commit{parks: true})
	case !r.work.Recovery:
		e := r.event(trace.Refused)
		e.Note = "its retries are used up"
		r.commit(&commit{answer: r.ownRefusal(), event: e})
	case r.work.Action.Handler != nil:
		r.commit(&commit{dismisses: true})
	default:
		// The saga goes on without it, and so without its confirm.
		answer := protocol.Answer{Vars: r.vars}
		if r.work.Phase == scenarios.Do {
			answer.Skipped = r.work.Action.Bit()
		}
		r.commit(&commit{answer: &answer, dismisses: true})
	}
}

func (r *request) park() {
	s, saga := r.s, r.msg.Saga
	s.faults.Lift(saga, r.work)
	again := s.registry.Parked(saga, r.work)
	if r.work.Action.Repeats() {
		own := &s.editRare(saga, r.work).occasions
		again, own.parked = own.parked.Has(r.msg.ID), own.parked.With(r.msg.ID)
	}
	if again {
		return
	}
	s.registry.Park(saga, r.work, r.Node.ID)
	if !r.work.Final() {
		r.editRare().ticket = r.msg
		s.network.AwaitSweep(s.network.Envelope(r.msg))
	}
}

// Ticket gives the request that a service has parked for a saga's work, or nil.
func (s *Services) Ticket(saga int32, work *plan.Work) *protocol.Message {
	return s.rare(saga, work).ticket
}

func (s *Services) dropTicket(saga int32, work *plan.Work) {
	if s.Ticket(saga, work) != nil {
		s.editRare(saga, work).ticket = nil
	}
}
