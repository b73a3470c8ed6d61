package service

import (
	"sagasim/scenarios"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// endWhole commits a try at a whole saga or, after a setback, has it wait, retries it or aborts it.
func (s *Services) endWhole(turn *node.Turn, all *whole, txns []txn.Txn, stop setback) {
	e := turn.Entry
	switch {
	case stop.work == nil:
		s.commitWhole(turn, all, txns, scenarios.Completed)
		return
	case stop.waits:
		s.putAside(e, stop.work, all.vars, txn.Conflict{})
		return
	case stop.awaits:
		s.registry.Start(e.Saga, turn.Node.ID)
		s.hold(e.Message, stop.work.Action)
		s.nodes.Send(turn, nil)
		return
	}
	step, fails := stop.work.Action, stop.injected == scenarios.Error || stop.failure != ""
	event := e.Event(trace.Refused, step.Node.ID)
	event.Work, event.Fault, event.Note, event.Attempt = stop.work, stop.injected, stop.refusal+stop.failure, e.Attempt()
	if fails {
		event.Kind = trace.Failed
	}
	s.kernel.Emit(event)
	if fails && int(e.Tries) < step.Retries {
		s.retry(*e, step.Do)
		return
	}
	s.commitWhole(turn, &whole{vars: turn.Saga.Input}, nil, scenarios.Aborted)
}

func (s *Services) commitWhole(turn *node.Turn, all *whole, txns []txn.Txn, outcome scenarios.Outcome) {
	saga, def, id, out := turn.Saga.Index, turn.Saga.Definition, turn.Node.ID, s.output()
	template := protocol.Message{Saga: saga, From: id, Vars: all.vars}
	out.Publish(def.Started, &template)
	for _, t := range txns {
		done := template
		done.Cause = t.Work
		if t.Work.Action.Each != nil {
			done.Vars = t.Vars
		}
		out.Publish(t.Work.Done, &done)
	}
	out.Finish(def, outcome, &template)
	s.registry.Number(out.Messages)
	s.nodes.BeginCommit(turn, out.Messages)
	s.registry.Start(saga, id)
	for _, step := range def.Steps {
		s.tellPassed(turn, all, step)
	}
	for i := range txns {
		s.databases.Commit(&txns[i])
		s.noteCommit(&txns[i])
	}
	s.registry.Tell(saga, all.vars)
	s.registry.End(saga, outcome, id, true)
	s.nodes.End(turn, out.Messages)
	for _, t := range txns {
		s.wake(t.Work.Action.Node.ID, saga)
	}
}

// tellPassed notes a step that a whole has gone on without, if it has.
func (s *Services) tellPassed(turn *node.Turn, all *whole, step *plan.Action) {
	event := trace.Event{Kind: trace.Skipped, Saga: turn.Saga.Index, Node: turn.Node.ID, Work: step.Do}
	switch bit := step.Bit(); {
	case all.caught&bit != 0:
		event.Kind = trace.Caught
		s.registry.Catch(event, all.vars)
	case step.Unused(all.vars)&bit != 0:
		s.registry.Excuse(event.Saga, bit)
	case all.skipped&bit != 0:
		s.registry.Skip(event, all.vars)
	}
}

// commitExternal commits a step that the saga's one transaction cannot take back. Its service keeps the answer for a retry.
func (s *Services) commitExternal(t *txn.Txn) {
	turn, out := node.Turn{Saga: t.Saga, Node: t.Work.Action.Node}, s.output()
	out.Publish(t.Work.Done, &protocol.Message{Saga: t.Saga.Index, From: turn.Node.ID, Cause: t.Work, Vars: t.Vars})
	s.registry.Number(out.Messages)
	s.nodes.BeginCommit(&turn, out.Messages)
	t.Again = ": the transaction that called it began again"
	s.databases.Commit(t)
	s.noteCommit(t)
	s.editWork(t.Saga.Index, t.Work).kept = t.Vars
	s.nodes.End(&turn, out.Messages)
	s.resumeFirst(turn.Node.ID, t.Saga.Index)
}
