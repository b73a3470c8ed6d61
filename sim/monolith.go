package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// whole is one try at all of a saga's steps and confirms, as one transaction.
type whole struct {
	txns    []txn
	vars    *plan.Vars
	skipped []*plan.Action
	// waiting is the step whose `wait` is not true, and stopped the work that was refused or met a fault.
	waiting, stopped *plan.Work
	fault            scenarios.FaultKind
	refusal          string
}

// tryMonolith tries the whole saga. Faults strike only if it is given the start that they would strike.
func (w *World) tryMonolith(s *saga, it *item) whole {
	all, states := whole{vars: s.input}, slices.Clone(w.states)
	for _, phase := range [...]scenarios.Phase{scenarios.Do, scenarios.Confirm} {
		for _, a := range s.Kind.Steps {
			work, id := a.Work(phase), a.Node.ID
			switch {
			case phase == scenarios.Do && a.When != nil && !w.holds(s, a, all.vars):
				all.skipped = append(all.skipped, a)
				continue
			case phase == scenarios.Confirm && (work.SQL == nil || slices.Contains(all.skipped, a)):
				continue
			case w.waits(s, work, states[id], all.vars):
				all.waiting = work
				return all
			}
			if it != nil {
				all.fault = w.inject(&protocol.Message{Kind: protocol.Request, Saga: s.Run, Work: work}, it.index)
			}
			t := w.newTxn(s, work, states[id], all.vars)
			if all.fault != "" || t.refused() {
				if all.stopped = work; all.fault == "" {
					all.refusal = t.Result.Refusal
				}
				return all
			}
			all.txns, all.vars, states[id] = append(all.txns, t), t.Vars, t.next()
		}
	}
	return all
}

// monolith runs a saga as one ACID transaction, which an error makes it try again from the top.
func (w *World) monolith(it *item) {
	s, id := w.edit(it.run), w.plan.Coordinator
	if it.is(resumed) {
		w.node(id).waking = false
		defer w.wake(id, nil)
	}
	if !w.admit(s, it) {
		return
	}
	all, outcome := w.tryMonolith(s, it), scenarios.Completed
	if all.waiting != nil {
		w.putAside(it, all.waiting, all.vars, conflict{})
		return
	}
	if work := all.stopped; work != nil {
		e := it.event(trace.Refused, work.Action.Node.ID)
		if e.Work, e.Fault, e.Note, e.Attempt = work, all.fault, all.refusal, it.index+1; all.fault == scenarios.Error {
			e.Kind = trace.Failed
		}
		w.blame(s, trouble{work: work, why: "it meets an error", Moment: w.emit(e)})
		if e.Kind == trace.Failed && int(it.index) < work.Action.Retries {
			w.retry(it, work.Action.Do, id)
			return
		}
		all, outcome = whole{vars: s.input}, scenarios.Aborted
	}
	w.commitMonolith(it, &all, outcome)
}

func (w *World) commitMonolith(it *item, all *whole, outcome scenarios.Outcome) {
	s, id, out := w.edit(it.run), w.plan.Coordinator, w.output()
	from := protocol.Message{Saga: s.Run, From: id, Vars: all.vars}
	out.Publish(s.Kind.Started, &from)
	for _, t := range all.txns {
		done := from
		done.Cause = t.Work
		out.Publish(t.Work.Done, &done)
	}
	out.Finish(s.Kind, outcome, &from)
	s.number(out.Messages)
	w.conclude(&handling{it: it, saga: s, node: w.plan.Nodes[id]}, out.Messages, func() {
		w.begin(s, id)
		for _, a := range all.skipped {
			s.Skipped |= a.Bit()
			w.emit(trace.Event{Kind: trace.Skipped, Saga: s.Run, Node: id, Work: a.Do})
		}
		for i := range all.txns {
			w.commit(&all.txns[i], true)
		}
		w.runs[s.Run].told = all.vars
		w.end(s, outcome, id, true)
	})
	for _, t := range all.txns {
		w.wake(t.Work.Action.Node.ID, s)
	}
}
