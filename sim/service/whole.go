package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// whole is one try at all of a saga's steps and confirms, as one transaction.
type whole struct {
	txns    []txn.Txn
	vars    *plan.Vars
	skipped []*plan.Action
	// waiting is the step whose `wait` is not true, and stopped the work that was refused or met a fault.
	waiting, stopped *plan.Work
	injected         scenarios.FaultKind
	refusal          string
}

// serveWhole runs a saga as one transaction, which an error makes it try again from the top.
func (s *Services) serveWhole(turn *node.Turn) {
	e := turn.Entry
	all := s.tryWhole(turn.Saga, e)
	switch {
	case all.waiting != nil:
		s.putAside(e, all.waiting, all.vars, txn.Conflict{})
		return
	case all.stopped == nil:
		s.commitWhole(turn, &all, scenarios.Completed)
		return
	}
	step := all.stopped.Action
	event := e.Event(trace.Refused, step.Node.ID)
	event.Work, event.Fault, event.Note, event.Attempt = all.stopped, all.injected, all.refusal, e.Attempt()
	if all.injected == scenarios.Error {
		event.Kind = trace.Failed
	}
	s.kernel.Emit(event)
	if all.injected == scenarios.Error && int(e.Tries) < step.Retries {
		s.retry(*e, step.Do)
		return
	}
	s.commitWhole(turn, &whole{vars: turn.Saga.Input}, scenarios.Aborted)
}

// tryWhole commits nothing. Faults strike only if it is given the start that they would strike.
func (s *Services) tryWhole(saga *plan.Saga, start *kernel.Entry) whole {
	all, data := whole{vars: saga.Input}, make([]*store.State, s.plan.Services)
	for id := range data {
		data[id] = s.databases.Data(plan.NodeID(id))
	}
	for _, phase := range [...]scenarios.Phase{scenarios.Do, scenarios.Confirm} {
		for _, step := range saga.Definition.Steps {
			work := step.Work(phase)
			if phase == scenarios.Do && step.When != nil && !s.databases.Holds(saga, step, all.vars) {
				all.skipped = append(all.skipped, step)
			}
			if slices.Contains(all.skipped, step) || phase == scenarios.Confirm && work.SQL == nil {
				continue
			}
			t := s.databases.TryOn(data[step.Node.ID], saga, work, all.vars)
			if t.Pending() {
				all.waiting = work
				return all
			}
			if start != nil {
				all.injected = s.faults.Failure(&protocol.Message{Kind: protocol.Request, Saga: saga.Index, Work: work}, start.Attempt())
			}
			switch {
			case all.injected != "":
				all.stopped = work
				return all
			case t.Status() == txn.Refused:
				all.stopped, all.refusal = work, t.Result.Refusal
				return all
			}
			all.txns, all.vars, data[step.Node.ID] = append(all.txns, t), t.Vars, t.After()
		}
	}
	return all
}

func (s *Services) commitWhole(turn *node.Turn, all *whole, outcome scenarios.Outcome) {
	saga, def, id, out := turn.Saga.Index, turn.Saga.Definition, turn.Node.ID, s.output()
	template := protocol.Message{Saga: saga, From: id, Vars: all.vars}
	out.Publish(def.Started, &template)
	for _, t := range all.txns {
		done := template
		done.Cause = t.Work
		out.Publish(t.Work.Done, &done)
	}
	out.Finish(def, outcome, &template)
	s.registry.Number(out.Messages)

	s.nodes.BeginCommit(turn, out.Messages)
	s.registry.Start(saga, id)
	for _, step := range all.skipped {
		s.registry.Skip(trace.Event{Kind: trace.Skipped, Saga: saga, Node: id, Work: step.Do})
	}
	for i := range all.txns {
		s.databases.Commit(&all.txns[i])
		s.noteCommit(&all.txns[i])
	}
	s.registry.Tell(saga, all.vars)
	s.registry.End(saga, outcome, id, true)
	s.nodes.End(turn, out.Messages)

	for _, t := range all.txns {
		s.wake(t.Work.Action.Node.ID, saga)
	}
}
