package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// termination is the protocol by which prepared services finish a saga whose coordinator has gone quiet.
// A service's part in a saga goes by its lead: the first of the saga's steps that it has.
type termination struct {
	*Services
	timerKind kernel.TimerKind
}

func (t *termination) define(s *Services) {
	t.Services = s
	t.timerKind = s.kernel.Define(kernel.TimerType{
		Fire: t.fire,
		Cancelled: func(timer *kernel.Entry) bool {
			return !state.At(s.sagas.Get(timer.Saga).participants, int(timer.Key)).timer.Is(timer)
		},
		Role: func(timer *kernel.Entry) string { return t.leadOf(timer).Status.Role },
	})
}

func (t *termination) leadOf(timer *kernel.Entry) *plan.Action {
	return t.registry.Get(timer.Saga).Definition.Steps[timer.Key]
}

func (t *termination) get(saga int32, lead *plan.Action) participant {
	return state.At(t.sagas.Get(saga).participants, lead.Index)
}

func (t *termination) edit(saga int32, lead *plan.Action) *participant {
	own := t.sagas.Edit(saga)
	own.participants = state.Filled(own.participants, len(lead.Definition.Steps))
	return &own.participants[lead.Index]
}

func (t *termination) prepared(saga int32, a *plan.Action) bool {
	return t.databases.Locks(a.Node.ID).Of(saga) != nil
}

// heard takes a request that gets past the inbox, and a prepare that succeeds. A prepared service's patience begins anew.
func (t *termination) heard(saga int32, a *plan.Action) {
	if t.plan.Precommits && a.Step() && t.prepared(saga, a) {
		t.bePatient(saga, a.Lead())
	}
}

func (t *termination) bePatient(saga int32, lead *plan.Action) {
	p := t.edit(saga, lead)
	p.asking, p.answered = false, 0
	t.registry.SetTimer(&p.timer, t.newTimer(saga, lead, t.plan.Design.Patience))
}

func (t *termination) newTimer(saga int32, lead *plan.Action, after scenarios.Duration) kernel.Entry {
	return t.kernel.NewTimer(kernel.Timer{Kind: t.timerKind, Node: lead.Node.ID, Key: int32(lead.Index)}, saga, t.kernel.After(after))
}

// precommit takes the word that every service has said yes.
func (t *termination) precommit(saga int32, step *plan.Action, vars *plan.Vars) {
	if lead := step.Lead(); t.plan.Precommits && t.prepared(saga, lead) {
		p := t.edit(saga, lead)
		p.stage, p.vars = precommitted, vars
	}
}

// decided takes the commit or the rollback of a branch, whoever decided it.
func (t *termination) decided(d *txn.Decision) {
	if !t.plan.Precommits || d.Branch == nil {
		return
	}
	p := t.edit(d.Saga.Index, d.Branch.Steps()[0].Action.Lead())
	t.registry.CancelTimer(&p.timer, d.Saga.Index)
	p.asking, p.answered = false, 0
	// What it has once committed stays so, even if a copy of a prepare comes later and is rolled back.
	if len(d.Txns) > 0 {
		p.stage = committed
	} else if p.stage != committed {
		p.stage = aborted
	}
}

// hasAborted says that a step's service has given its saga up, and so can no longer say yes.
func (t *termination) hasAborted(saga int32, a *plan.Action) bool {
	if !t.plan.Precommits || !a.Step() {
		return false
	}
	stage := t.get(saga, a.Lead()).stage
	return stage == aborted || stage == withdrawn
}

// crash takes a node that has lost its memory of whom it has asked. It asks again when its timer next fires.
func (t *termination) crash(id plan.NodeID) {
	if !t.plan.Precommits || int(id) >= t.plan.Services {
		return
	}
	for _, b := range t.databases.Locks(id).Branches {
		if t.registry.Get(b.Saga) != nil {
			p := t.edit(b.Saga, b.Steps()[0].Action.Lead())
			p.asking, p.answered = false, 0
		}
	}
}

// fire takes the end of a service's patience, or of its wait for answers.
func (t *termination) fire(timer *kernel.Entry) {
	if t.kernel.Down(timer.Node) {
		t.kernel.Stall(timer, timer.Node)
		return
	}
	lead, turn := t.leadOf(timer), t.nodes.Wake(timer)
	p := t.edit(timer.Saga, lead)
	t.registry.CancelTimer(&p.timer, timer.Saga)
	if p.asking || p.stage == precommitted || len(lead.Peers()) == 0 {
		t.decideAlone(&turn, lead, p.stage == precommitted, p.vars)
		return
	}
	wait := lead.Timeout
	if wait == scenarios.Forever {
		wait = t.plan.Design.Patience
	}
	p.asking = true
	t.registry.SetTimer(&p.timer, t.newTimer(timer.Saga, lead, wait))
	t.kernel.Emit(trace.Event{Kind: trace.Inquired, Saga: timer.Saga, Node: timer.Node, Work: lead.Do})
	out := t.output()
	out.Inquire(timer.Saga, lead)
	t.registry.Number(out.Messages)
	t.nodes.Send(&turn, out.Messages)
}

// answer tells another service how this one stands.
func (t *termination) answer(turn *node.Turn) {
	m, out := turn.Entry.Message, t.output()
	p := t.get(m.Saga, m.Work.Action)
	// The asker will abort on this answer, so a service that has not voted must never vote yes.
	if p.stage == undecided && !t.prepared(m.Saga, m.Work.Action) && turn.Survives() {
		t.edit(m.Saga, m.Work.Action).stage = withdrawn
		t.breakOff(m.Saga, m.To)
	}
	out.Report(m, p.favoursCommit(), p.vars)
	t.nodes.Send(turn, out.Messages)
	if turn.Node.Interleaves() {
		t.wake(m.To, m.Saga)
	}
}

// takeReport takes another service's answer. One yes is enough to commit, and a no from all to abort.
func (t *termination) takeReport(turn *node.Turn) {
	m := turn.Entry.Message
	lead := turn.Saga.Definition.Steps[m.Origin]
	if !t.get(m.Saga, lead).asking {
		t.kernel.Emit(turn.Entry.Event(trace.Ignored, turn.Node.ID))
		t.nodes.Send(turn, nil)
		return
	}
	p := t.edit(m.Saga, lead)
	p.answered |= m.Cause.Action.Bit()
	silent := slices.ContainsFunc(lead.Peers(), func(peer *plan.Action) bool { return p.answered&peer.Bit() == 0 })
	yes := m.Verdict == protocol.Succeeded
	if turn.Survives() && (yes || !silent) {
		t.decideAlone(turn, lead, yes, m.Vars)
	} else {
		t.nodes.Send(turn, nil)
	}
}

// decideAlone commits or rolls back a service's branch without the coordinator, and so ends the saga.
func (t *termination) decideAlone(turn *node.Turn, lead *plan.Action, commits bool, vars *plan.Vars) {
	s, id := turn.Saga, lead.Node.ID
	var decision *txn.Decision
	work, outcome := lead.Undo, scenarios.Aborted
	if commits {
		t.precommit(s.Index, lead, vars)
		work, outcome, decision = lead.Confirm, scenarios.Completed, t.tryCommit(s, lead, vars)
	} else {
		decision = t.databases.TryRollback(s, id)
	}
	if decision == nil {
		timer := t.newTimer(s.Index, lead, t.plan.Design.Patience)
		t.kernel.MarkEndless(&timer)
		t.registry.SetTimer(&t.edit(s.Index, lead).timer, timer)
		t.nodes.Send(turn, nil)
		return
	}
	out := t.output()
	for _, do := range decision.Branch.Steps() {
		if commits && !t.work(s.Index, do.Action.Confirm).answered {
			// The coordinator's commit, if it ever comes, must not publish this again.
			t.editWork(s.Index, do.Action.Confirm).answered = true
			out.Publish(do.Done, &protocol.Message{Saga: s.Index, From: id, Cause: do.Action.Confirm, Vars: vars})
		}
	}
	t.registry.Number(out.Messages)

	t.nodes.BeginCommit(turn, out.Messages)
	t.kernel.Progress()
	t.kernel.Emit(trace.Event{Kind: trace.DecidedAlone, Saga: s.Index, Node: id, Work: work})
	t.breakOff(s.Index, id)
	t.carryOut(decision, &trace.Event{Kind: trace.Released, Saga: s.Index, Node: id, Work: work})
	t.end(s.Index, outcome, id)
	t.nodes.End(turn, out.Messages)
	t.wake(id, s.Index)
}

// tryCommit gives nil if a confirm must wait for a lock, or is refused.
func (t *termination) tryCommit(s *plan.Saga, lead *plan.Action, vars *plan.Vars) *txn.Decision {
	t.asking(txn.Question{Saga: s, Work: lead.Confirm, Vars: vars})
	id := lead.Node.ID
	if len(t.databases.CommitConflict(s, id, vars).Blockers) > 0 {
		return nil
	}
	if decision := t.databases.TryCommit(s, id, vars); decision.Refusal() == "" {
		return decision
	}
	return nil
}

func (t *termination) end(saga int32, outcome scenarios.Outcome, id plan.NodeID) {
	if !t.registry.EndedAs(saga, outcome) {
		t.registry.End(saga, outcome, id, false)
	}
}
