package service

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

const rolledBack = "it has given the saga up already"

// decide takes the coordinator's commit or abort. A saga's steps in one service are one branch, so the first to hear it does for all.
func (r *request) decide() {
	s, commits := r.s, r.work.Phase == scenarios.Confirm
	if conflict := r.decisionConflict(); len(conflict.Blockers) > 0 {
		r.wait(conflict)
		return
	}
	if injected := r.beginBare(); injected != "" {
		r.meet(injected)
		return
	}
	var decision *txn.Decision
	if commits {
		decision = s.databases.TryCommit(r.Saga, r.Node.ID, r.vars)
	} else {
		decision = s.databases.TryRollback(r.Saga, r.Node.ID)
	}
	if refusal := decision.Refusal(); refusal != "" {
		r.served(Ran, protocol.Failed, r.vars)
		r.fail("", refusal)
		return
	}
	r.served(Ran, protocol.Succeeded, r.vars)
	ran := commits && !r.state().answered && s.ran(r.msg.Saga, r.work.Action.Do)
	r.commit(&commit{answer: &protocol.Answer{Ran: ran, Vars: r.vars}, decision: decision, bars: r.undone()})
}

// precommit takes the coordinator's word that every service has said yes.
func (r *request) precommit() {
	if injected := r.beginBare(); injected != "" {
		r.meet(injected)
		return
	}
	r.commit(&commit{answer: &protocol.Answer{Vars: r.vars}, event: r.event(trace.Precommitted), precommits: true})
}

// beginBare begins a request that has no transaction of its own, and gives the fault that strikes it, if any.
func (r *request) beginBare() scenarios.FaultKind {
	r.txn = txn.Txn{Vars: r.vars}
	return r.begin()
}

// tooLate says that the request asks for a yes from a service that has rolled the saga back.
func (r *request) tooLate() bool {
	return r.work.Phase.BeforeDecision() && r.s.termination.hasAborted(r.msg.Saga, r.work.Action)
}

func (r *request) refuseAborted() {
	e := r.event(trace.Refused)
	e.Note = rolledBack
	r.commit(&commit{answer: r.refusal(), event: e})
}

// decisionConflict finds whom a decision must wait for. An abort waits for nobody.
func (r *request) decisionConflict() txn.Conflict {
	if r.work.Phase != scenarios.Confirm {
		return txn.Conflict{}
	}
	r.s.asking(txn.Question{Saga: r.Saga, Work: r.work, Vars: r.vars})
	return r.s.databases.CommitConflict(r.Saga, r.Node.ID, r.vars)
}

func (r *request) carryOut(decision *txn.Decision) {
	e := r.event(trace.Released)
	if r.work.Phase == scenarios.Confirm {
		if r.s.termination.hasAborted(r.msg.Saga, r.work.Action) {
			e.Note = rolledBack
		}
		// The pre-commit may have been lost, and a service that asks this one needs the variables.
		r.s.termination.precommit(r.msg.Saga, r.work.Action, r.vars)
	}
	r.s.carryOut(decision, e)
}

func (s *Services) carryOut(decision *txn.Decision, released *trace.Event) {
	s.databases.Decide(decision, *released)
	for i := range decision.Txns {
		s.noteCommit(&decision.Txns[i])
	}
	s.termination.decided(decision)
}
