package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// request is a service's turn at one message.
type request struct {
	s *Services
	node.Turn
	msg  *protocol.Message
	work *plan.Work
	// vars and skipped are those of the message, with those of the others that it was joined to.
	vars    *plan.Vars
	skipped uint64
	// txn is its transaction, once that has been tried.
	txn txn.Txn
	// success is its answer if that commits, which is here to spare an allocation.
	success protocol.Answer
	// paused says that its transaction is left for another turn.
	paused bool
}

// load makes the request that of a turn.
func (r *request) load(s *Services, turn node.Turn) {
	m := turn.Entry.Message
	r.s, r.Turn, r.msg, r.work, r.skipped, r.paused = s, turn, m, m.Work, m.Skipped, false
	if j := r.rare().join; j != nil {
		r.skipped |= j.skipped
	}
	r.vars = r.received()
	if undone := r.work.Compensates(); undone != nil {
		r.vars = r.vars.Restore(undone.Do.SQL, s.work(m.Saga, undone.Do).kept)
	}
}

// received is the variables that have come for the request: in its message, in those that it joins, and in its signal.
func (r *request) received() *plan.Vars {
	vars := r.msg.Vars
	if j := r.rare().join; j != nil {
		vars = j.vars.Merge(vars)
	}
	if a := r.work.Action; a.Await != nil && r.work == a.Do {
		vars = r.s.signalled(r.msg.Saga, a, vars)
	}
	return vars
}

func (r *request) state() *workState { return r.s.work(r.msg.Saga, r.work) }

func (r *request) edit() *workState { return r.s.editWork(r.msg.Saga, r.work) }

func (r *request) rare() *rareState { return r.s.rare(r.msg.Saga, r.work) }

func (r *request) editRare() *rareState { return r.s.editRare(r.msg.Saga, r.work) }

// event begins an event about the request. It is good until the next one is begun.
func (r *request) event(kind trace.Kind) *trace.Event {
	e := &r.s.event
	*e = r.Entry.Event(kind, r.Node.ID)
	e.Attempt = r.Entry.Attempt()
	return e
}

// serve goes in the order of docs/language.md: dedup, join, barrier, and then the work itself.
func (r *request) serve() {
	a := r.work.Action
	if conflict := r.contested(); len(conflict.Blockers) > 0 {
		r.wait(conflict)
		return
	}
	if r.msg.Kind == protocol.Cancel || r.msg.Kind == protocol.Signal {
		r.cancel()
		return
	}
	if r.msg.Kind == protocol.Start && a.Handler != nil && a.Handler.Delay > 0 {
		r.commit(&commit{setsTimer: true})
		return
	}
	if m := r.mark(); m != nil {
		r.repeat(m)
		return
	}
	if j := r.joined(); j != nil {
		if j.arrived != allSlots(a) {
			r.awaitOthers(j)
			return
		}
		r.editRare().join = j
	}
	r.s.termination.heard(r.msg.Saga, a)
	switch {
	case r.barred():
		r.bar()
	case r.overdue():
		r.refuseOverdue()
	case r.missed():
		r.refuseMissed()
	case r.work == a.Do && !r.msg.Call() && r.s.awaits(r.Saga, a, r.vars):
		r.commit(&commit{holds: true})
	case r.skips():
		r.skip()
	case r.tooLate():
		r.refuseAborted()
	case r.work.Phase == scenarios.Precommit:
		r.precommit()
	case r.decides():
		r.decide()
	case r.s.databases.Interleaves(r.Node):
		r.openSession()
	case r.s.Pausing && r.Crash == nil:
		r.paused = true
		r.s.scheduleStatement(*r.Entry)
	default:
		r.attempt()
	}
}

// attempt runs the request's SQL, unless it has to wait or a fault strikes.
func (r *request) attempt() {
	r.s.asking(txn.Question{Saga: r.Saga, Work: r.work, Vars: r.vars})
	t := &r.txn
	*t = r.s.databases.Try(r.Saga, r.work, r.vars)
	r.label(t)
	if r.s.kernel.Err() != nil {
		return
	}
	if t.Pending() {
		r.wait(t.Conflict)
		return
	}
	r.answer(r.begin())
}

// answer ends a request whose transaction is ready or refused, unless a fault is injected.
func (r *request) answer(injected scenarios.FaultKind) {
	switch t := &r.txn; {
	case injected != "":
		r.meet(injected)
	case t.Status() == txn.Refused:
		r.served(Ran, protocol.Refused, r.vars)
		r.refuse("")
	default:
		r.served(Ran, protocol.Succeeded, t.Vars)
		r.success = protocol.Answer{Ran: !t.Prepares(), Vars: t.Vars}
		r.commit(&commit{answer: &r.success, txn: true})
	}
}

// label tells a transaction what the checks need to know of its request.
func (r *request) label(t *txn.Txn) {
	t.Again = whyAgain(r.Entry)
	if r.work.Action.Repeats() {
		t.Occasion = r.msg.ID
	}
}

// begin is the moment at which a request is about to run. It gives the error or reject that is injected then, if any.
func (r *request) begin() scenarios.FaultKind {
	if r.Node.Dedup == scenarios.MarkFirst {
		r.setMark(&mark{})
	}
	if undone := r.work.Compensates(); undone != nil {
		r.s.Observer.UndoTried(r.Saga, undone, r.vars)
	}
	return r.s.faults.Failure(r.msg, r.Entry.Attempt())
}

// meet takes an injected fault. An error strikes at the commit, by when a node that sends first has told of its success.
func (r *request) meet(injected scenarios.FaultKind) {
	if injected == scenarios.Reject {
		r.refuse(injected)
		return
	}
	if r.Node.Publish == scenarios.SendFirst && r.txn.Status() == txn.Ready {
		r.s.nodes.BeginCommit(&r.Turn, r.respond(&protocol.Answer{Ran: true, Vars: r.txn.Vars}).Messages)
	}
	r.fail(injected, "")
}

// refuse takes a no, from a fault or else from the transaction's own SQL.
func (r *request) refuse(injected scenarios.FaultKind) {
	own, e := injected == "", r.event(trace.Refused)
	e.Fault = injected
	if own {
		e.Note = r.txn.Result.Refusal
	}
	if !r.work.MustSucceed {
		r.commit(&commit{answer: r.ownRefusal(), event: e, txn: own})
		return
	}
	if own {
		r.s.databases.Refuse(&r.txn)
	}
	if own && !r.msg.Call() && r.s.Unrefused.Has(r.work) {
		r.s.kernel.Fail(&RefusedError{r.work})
	}
	r.fail(injected, e.Note)
}

func (r *request) refusal() *protocol.Answer {
	return &protocol.Answer{Verdict: protocol.Refused, Vars: r.vars}
}

// ownRefusal is a no that comes from the step, which a `catch` takes. One from the barrier or the deadline ends the saga.
func (r *request) ownRefusal() *protocol.Answer {
	answer := r.refusal()
	answer.Caught = r.work.Action.Catch != ""
	return answer
}

// skips says that the request is for a step that is not due, or for its undo, and that no coordinator has seen to that.
// It gives the request the rows of the step's `for_each`.
func (r *request) skips() bool {
	a := r.work.Action
	if r.msg.Call() || !a.Conditional() && a.Catch == "" {
		return false
	}
	var due bool
	r.vars, due = r.s.databases.Due(r.Saga, a, r.vars)
	do := r.s.work(r.msg.Saga, a.Do)
	return do.skipped || !do.committed && (!due || do.caught && r.work != a.Do)
}

func (r *request) skip() {
	r.commit(&commit{answer: &protocol.Answer{Skipped: r.work.Action.Bit(), Vars: r.vars}, skips: true})
}

// whyAgain says why a request has come, if it may have come before.
func whyAgain(e *kernel.Entry) string {
	switch {
	case e.Repeat == kernel.Duplicated:
		return ": the network delivered its request twice"
	case e.Repeat == kernel.Redelivered:
		return ": a delivery was not acknowledged, so it came again"
	case e.Repeat == kernel.Resent:
		return ": its request was sent again"
	case e.Message.Attempt > 1 && e.Message.Plain():
		return ": the first call broke or timed out, so the coordinator asked again"
	case e.Message.Attempt > 1 && e.Message.Work.Action.Timeout == scenarios.Forever:
		return ": the coordinator had no yes or no for an earlier attempt, and asked again"
	case e.Message.Attempt > 1:
		return ": its first reply did not come in time, so the coordinator asked again"
	case e.Message.ID > 1 && !e.Message.Work.Action.Repeats():
		return ": what leads to it ran twice"
	}
	return ""
}
