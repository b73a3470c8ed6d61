package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// request is a service's work on one message.
type request struct {
	handling
	msg  *protocol.Message
	work *plan.Work
	// vars and skipped are those of the message, with those of the others that it was joined to.
	vars    *plan.Vars
	skipped uint64
}

func (r *request) state() *workState { return &r.saga.works[r.work.Index] }

func (r *request) event(kind trace.Kind) trace.Event {
	e := r.it.event(kind, r.node.ID)
	if e.Attempt == 0 {
		e.Attempt = r.it.index + 1
	}
	return e
}

func (w *World) newRequest(h handling) request {
	m := h.it.msg
	r := request{handling: h, msg: m, work: m.Work, vars: m.Vars, skipped: m.Skipped}
	if j := r.state().join; j != nil {
		r.vars, r.skipped = j.vars.Merge(r.vars), j.skipped|r.skipped
	}
	if undone := r.work.Compensates(); undone != nil {
		r.vars = r.vars.Restore(undone.Do.SQL, r.saga.works[undone.Do.Index].kept)
	}
	return r
}

// serve handles a message at a service, in the contract's order: dedup, barrier, wait, injected faults, the SQL, and its conclusion.
func (w *World) serve(it *item) {
	if it.msg.Kind == protocol.Start && !w.admit(w.edit(it.run), it) {
		return
	}
	r := w.newRequest(w.handle(it))
	switch a := r.work.Action; {
	case r.msg.Kind == protocol.Cancel:
		w.cancel(&r)
	case r.msg.Kind == protocol.Start && a.Handler != nil && a.Handler.Delay > 0:
		w.passOn(&r, false, func() {})
	case w.repeat(&r), w.joining(&r), w.bar(&r), w.skip(&r):
	case w.plan.Prepares && r.work.Phase != scenarios.Do:
		w.decide(&r)
	default:
		w.attempt(&r)
	}
	if it.is(resumed) {
		w.node(r.node.ID).waking = false
		w.wake(r.node.ID, nil)
	}
}

// attempt runs a request's SQL, unless it has to wait or a fault strikes.
func (w *World) attempt(r *request) {
	t, c, ready := w.try(r)
	if w.err != nil {
		return
	}
	if !ready {
		w.wait(r, c)
		return
	}
	if !w.pass(r, &t) {
		return
	}
	if t.Result != nil && t.Result.Refused() {
		w.refuse(r, &t, "")
		return
	}
	if t.preparing() {
		w.answer(r, protocol.Answer{Vars: t.Vars}, func() { w.prepare(r, &t) })
		return
	}
	w.answer(r, protocol.Answer{Ran: true, Vars: t.Vars}, func() {
		w.raiseBarrier(r)
		w.commit(&t, true)
	})
}

// pass takes a request that is about to run past the injected faults, and says whether none struck.
func (w *World) pass(r *request, t *txn) bool {
	if r.node.Dedup == scenarios.MarkFirst {
		w.mark(r, mark{})
	}
	if undone := r.work.Compensates(); undone != nil {
		w.checker.UndoTried(&r.saga.Saga, undone, t.DB, r.vars, w.moment())
	}
	switch fault := w.inject(r.msg, r.it.index); fault {
	case scenarios.Error:
		if r.node.Publish == scenarios.SendFirst && !t.refused() {
			w.publish(&r.handling, w.respond(r, protocol.Answer{Ran: true, Vars: t.Vars}).Messages)
		}
		w.failed(r, fault, "")
	case scenarios.Reject:
		w.refuse(r, nil, fault)
	default:
		return true
	}
	return false
}

// refuse takes a no, from the transaction's own SQL or from a fault.
func (w *World) refuse(r *request, t *txn, fault scenarios.FaultKind) {
	e := r.event(trace.Refused)
	if e.Fault = fault; t != nil {
		e.Note = t.Result.Refusal
	}
	answered := func() {
		if t != nil {
			t.Moment = w.moment()
			w.checker.Answered(&t.Txn)
		}
	}
	if r.work.MustSucceed {
		answered()
		w.failed(r, fault, e.Note)
		return
	}
	w.answer(r, protocol.Answer{Verdict: protocol.Refused, Vars: r.vars}, func() {
		w.emit(e)
		answered()
	})
}

// respond works out the messages that go with an answer.
func (w *World) respond(r *request, a protocol.Answer) *protocol.Output {
	out := w.output()
	a.Skipped |= r.skipped
	out.Respond(r.msg, a)
	if r.msg.Kind == protocol.Start && !r.it.is(opened) {
		out.Open(r.saga.Kind, r.msg, true)
	}
	r.saga.number(out.Messages)
	return out
}

// answer commits a yes or a no with its mark and its messages.
func (w *World) answer(r *request, a protocol.Answer, commit func()) {
	out := w.respond(r, a)
	m := mark{answered: true, verdict: a.Verdict, sent: slices.Clone(out.Messages)}
	end, after := out.End, r.node.Dedup == scenarios.MarkAfter
	concluded := w.conclude(&r.handling, m.sent, func() {
		w.settle(r)
		if commit(); !after {
			w.mark(r, m)
		}
		if r.msg.Attempt == 0 {
			w.runs[r.saga.Run].told = w.runs[r.saga.Run].told.Merge(a.Vars)
		}
		w.end(r.saga, end, r.node.ID, false)
	})
	if concluded && after {
		w.mark(r, m)
	}
	if r.crash != scenarios.BeforeCommit {
		w.wake(r.node.ID, r.saga)
	}
}

// settle notes, as part of a commit, that a work needs no more attempts.
func (w *World) settle(r *request) {
	if r.msg.Kind == protocol.Start {
		w.begin(r.saga, r.node.ID)
	}
	if state := r.state(); !state.answered {
		state.answered = true
		w.progress()
	}
	if r.msg.Attempt == 0 {
		r.state().curse = 0
		w.unpark(r.saga, r.work)
	}
}

// passOn commits something short of an answer. If the request is a start, that begins the saga and passes it on.
func (w *World) passOn(r *request, taken bool, commit func()) {
	out := w.output()
	start := r.msg.Kind == protocol.Start
	r.interim = true
	if start && !r.saga.started {
		out.Open(r.saga.Kind, r.msg, taken)
		r.saga.number(out.Messages)
	}
	w.conclude(&r.handling, out.Messages, func() {
		if start {
			w.begin(r.saga, r.node.ID)
		}
		commit()
	})
}

// skip passes over a step whose `when` is not true, or its undo, where no coordinator has done so.
func (w *World) skip(r *request) bool {
	a := r.work.Action
	if a.When == nil || r.msg.Attempt > 0 {
		return false
	}
	if r.saga.Skipped&a.Bit() == 0 && (r.saga.Committed(a.Do) || w.holds(r.saga, a, r.vars)) {
		return false
	}
	w.answer(r, protocol.Answer{Skipped: a.Bit(), Vars: r.vars}, func() {
		r.saga.Skipped |= a.Bit()
		w.emit(r.event(trace.Skipped))
	})
	return true
}

// cancel takes a choreography's deadline, which counts as a step's refusal unless the step has had its answer.
func (w *World) cancel(r *request) {
	if r.state().answered {
		w.conclude(&r.handling, nil, func() { w.emit(r.event(trace.Ignored)) })
		return
	}
	w.answer(r, protocol.Answer{Verdict: protocol.Refused, Vars: r.vars}, func() {
		r.state().barred = r.node.Barrier
		e := r.event(trace.Refused)
		e.Note = "the saga's deadline has passed"
		w.emit(e)
	})
}
