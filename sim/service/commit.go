package service

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// commit is all that a service writes, at once, to deal with a request. A crash before it leaves none of it.
type commit struct {
	// answer is the yes or no. It is nil for a commit that only takes the message in.
	answer *protocol.Answer
	// event tells of it, where nothing below does.
	event *trace.Event
	// txn says that the request's transaction commits, is prepared or is refused, as its status says.
	txn bool
	// decision commits or rolls back the saga's branch.
	decision *txn.Decision
	// precommits notes that every service has said yes.
	precommits bool
	// bars is a do that the barrier refuses from now on.
	bars *plan.Work
	// join is the messages that have come so far, of several.
	join *join
	// skips passes the step over. parks and dismisses give its work up: to a person, or for good.
	skips, parks, dismisses bool
	// holds keeps the request until its signal comes.
	holds bool
	// setsTimer says that the message is a start which only sets the timer of its handler.
	setsTimer bool
}

// commit writes and publishes in the order of the service's design, as far as a crash lets it.
func (r *request) commit(c *commit) {
	s := r.s
	out := r.outputOf(c)
	var answered *mark
	if c.answer != nil {
		answered = answeredMark(c.answer.Verdict, out.Messages)
	}
	marksAfter := r.Node.Dedup == scenarios.MarkAfter
	r.Interim = c.answer == nil

	s.nodes.BeginCommit(&r.Turn, out.Messages)
	if r.Survives() {
		r.write(c)
		if c.answer != nil && !marksAfter {
			r.setMark(answered)
		}
		r.conclude(c.answer, out.End)
	}
	s.nodes.End(&r.Turn, out.Messages)

	if c.answer == nil || !r.Survives() {
		return
	}
	if marksAfter && r.Crash == nil {
		r.setMark(answered)
	}
	s.wake(r.Node.ID, r.msg.Saga)
}

// outputOf works out what a commit sends. The first commit of a start passes it on.
func (r *request) outputOf(c *commit) *protocol.Output {
	if c.answer != nil {
		return r.respond(c.answer)
	}
	out := r.s.output()
	if r.msg.Kind == protocol.Start && !r.s.registry.Started(r.msg.Saga) {
		out.Open(r.Saga.Definition, r.msg, !c.setsTimer)
		r.s.registry.Number(out.Messages)
	}
	return out
}

// respond works out the messages that go with an answer.
func (r *request) respond(a *protocol.Answer) *protocol.Output {
	out := r.s.output()
	a.Skipped |= r.skipped
	if step := r.work.Action; r.work == step.Do {
		a.Skipped, a.Vars = a.Skipped|step.Unused(a.Vars), a.Vars.Caught(step, a.Caught)
	}
	out.Respond(r.msg, *a)
	// A start that comes back with a sweep was passed on when it was parked.
	if r.msg.Kind == protocol.Start && !r.Entry.Sweep {
		out.Open(r.Saga.Definition, r.msg, true)
	}
	r.s.registry.Number(out.Messages)
	return out
}

func (r *request) write(c *commit) {
	s, saga := r.s, r.msg.Saga
	if r.msg.Kind == protocol.Start {
		s.registry.Start(saga, r.Node.ID)
	}
	if c.answer != nil || c.dismisses {
		r.settle(c.answer == nil)
	}
	// The barrier would refuse it, and without one the step would run for a saga that is over.
	if r.work.Phase == scenarios.Undo || r.work.Phase == scenarios.Do && c.answer != nil {
		s.unhold(saga, r.work.Action)
	}
	// Nobody need try a step again that has been undone.
	if do := r.work.Action.Do; r.work.Phase == scenarios.Undo && !r.msg.Call() && s.registry.Parked(saga, do) {
		s.dropTicket(saga, do)
		s.registry.Unpark(saga, do)
	}
	if r.Node.Prepares && r.work.Phase == scenarios.Undo {
		s.breakOff(saga, r.Node.ID)
	}
	if c.bars != nil && r.Node.Barrier {
		s.editWork(saga, c.bars).barred = true
	}
	if c.event != nil {
		s.kernel.Emit(*c.event)
	}
	switch {
	case c.txn:
		r.endTxn()
	case c.decision != nil:
		r.carryOut(c.decision)
	case c.precommits:
		s.termination.precommit(saga, r.work.Action, r.vars)
	case c.join != nil:
		r.keepJoin(c.join)
	case c.holds:
		s.hold(r.msg, r.work.Action)
	case c.skips:
		s.editWork(saga, r.work.Action.Do).skipped = true
		s.registry.Skip(*r.event(trace.Skipped), r.vars)
	case c.parks:
		r.park()
	case c.dismisses:
		s.registry.Dismiss(saga, r.work, r.Node.ID)
	}
}

// settle notes that a work needs no more attempts, as it has been answered or dismissed.
func (r *request) settle(dismissed bool) {
	switch own := r.state(); {
	case !own.answered:
		r.edit().answered, r.edit().dismissed = true, dismissed
		r.s.kernel.Progress()
	case own.dismissed && !dismissed:
		r.edit().dismissed = false
	}
	if r.work.Action.Repeats() {
		own, event := &r.s.editRare(r.msg.Saga, r.work).occasions, state.IDs("").With(r.msg.ID)
		own.parked = own.parked.Without(event)
		if !dismissed {
			own.decided = own.decided.With(r.msg.ID)
		}
	}
	// A call is settled when its answer reaches the coordinator.
	if !r.msg.Call() && r.s.rare(r.msg.Saga, r.work).occasions.parked == "" {
		r.s.dropTicket(r.msg.Saga, r.work)
		r.s.faults.Lift(r.msg.Saga, r.work)
		r.s.registry.Unpark(r.msg.Saga, r.work)
	}
}

func (r *request) endTxn() {
	switch t := &r.txn; {
	case t.Status() == txn.Refused:
		r.s.databases.Refuse(t)
	case t.Prepares():
		r.s.databases.Prepare(t, *r.event(trace.Prepared))
		r.s.termination.heard(r.msg.Saga, r.work.Action)
	default:
		r.s.databases.Commit(t)
		r.s.noteCommit(t)
	}
}

// conclude passes on what an answer means for the saga as a whole.
func (r *request) conclude(answer *protocol.Answer, end scenarios.Outcome) {
	if answer != nil && !r.msg.Call() {
		r.s.registry.Tell(r.msg.Saga, answer.Vars)
		r.excuse(answer)
	}
	if end != "" {
		r.s.registry.End(r.msg.Saga, end, r.Node.ID, false)
		r.s.endDeadline(r.Saga, r.Node.ID)
	}
}

// excuse notes the steps that an answer has the saga go on without, where no coordinator does.
func (r *request) excuse(answer *protocol.Answer) {
	step := r.work.Action
	if r.work != step.Do {
		return
	}
	r.s.registry.Excuse(r.msg.Saga, step.Unused(answer.Vars))
	if answer.Caught {
		r.edit().caught = true
		r.s.registry.Catch(*r.event(trace.Caught), answer.Vars)
	}
}
