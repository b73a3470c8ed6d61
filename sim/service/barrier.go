package service

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// noteCommit is the barrier's record of a commit: a do's variables are kept for its undo, and an undo bars its do.
func (s *Services) noteCommit(t *txn.Txn) {
	saga, a := t.Saga.Index, t.Work.Action
	own := s.editWork(saga, t.Work)
	own.committed = true
	if !a.Node.Barrier {
		return
	}
	if t.Work.Phase == scenarios.Do && a.UndoneBy != nil {
		own.kept = t.Vars
	}
	if undone := t.Work.Compensates(); undone != nil {
		s.editWork(saga, undone.Do).barred = true
	}
}

// ran says that a saga's do has committed, or is prepared.
func (s *Services) ran(saga int32, do *plan.Work) bool {
	return s.work(saga, do).committed || s.databases.Locks(do.Action.Node.ID).Prepared(saga, do)
}

// undoesPrepared says that the request is a handler's undo of a step that may yet roll back, so that the barrier has no answer for it.
func (r *request) undoesPrepared() bool {
	step := r.work.Action.Undoes
	return step != nil && r.Node.Barrier && r.Node.Prepares && r.s.databases.Locks(r.Node.ID).Prepared(r.msg.Saga, step.Do)
}

// barred says whether the barrier answers a request: a do after its undo, or an undo with no do.
func (r *request) barred() bool {
	if undone := r.work.Compensates(); undone != nil {
		return r.Node.Barrier && !r.s.ran(r.msg.Saga, undone.Do)
	}
	return r.state().barred
}

// bar refuses a do, or lets an undo succeed by doing nothing.
func (r *request) bar() {
	c := commit{answer: r.refusal(), event: r.event(trace.Barred), bars: r.undone()}
	if c.bars != nil {
		c.answer.Verdict = protocol.Succeeded
	}
	c.event.Verdict = c.answer.Verdict
	r.served(Barred, c.answer.Verdict, r.vars)
	r.commit(&c)
}

// undone is the do that the request compensates, or nil.
func (r *request) undone() *plan.Work {
	if a := r.work.Compensates(); a != nil {
		return a.Do
	}
	return nil
}
