package service

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// decide takes the coordinator's commit or abort. A saga's steps in one service are one branch, so the first to hear it does for all.
func (r *request) decide() {
	s, commits := r.s, r.work.Phase == scenarios.Confirm
	if conflict := r.decisionConflict(); len(conflict.Blockers) > 0 {
		r.wait(conflict)
		return
	}
	r.txn = txn.Txn{Vars: r.vars}
	if injected := r.begin(); injected != "" {
		r.meet(injected)
		return
	}
	decision := s.databases.TryRollback(r.Saga, r.Node.ID)
	if commits {
		decision = s.databases.TryCommit(r.Saga, r.Node.ID, r.vars)
	}
	if refusal := decision.Refusal(); refusal != "" {
		r.fail("", refusal)
		return
	}
	ran := commits && !r.state().answered && s.ran(r.msg.Saga, r.work.Action.Do)
	r.commit(&commit{answer: &protocol.Answer{Ran: ran, Vars: r.vars}, decision: decision, bars: r.undone()})
}

// decisionConflict finds whom a decision must wait for. An abort waits for nobody.
func (r *request) decisionConflict() txn.Conflict {
	if r.work.Phase != scenarios.Confirm {
		return txn.Conflict{}
	}
	return r.s.databases.Locks(r.Node.ID).CommitConflict(r.Saga, r.vars)
}

func (s *Services) carryOut(decision *txn.Decision, released *trace.Event) {
	s.databases.Decide(decision, *released)
	for i := range decision.Txns {
		s.noteCommit(&decision.Txns[i])
	}
}
