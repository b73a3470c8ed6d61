package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// failed takes an error at a service. A coordinator hears of it; any other request the service retries itself.
func (w *World) failed(r *request, fault scenarios.FaultKind, refusal string) {
	e := r.event(trace.Failed)
	e.Fault, e.Note = fault, refusal
	why := "it meets an error"
	if refusal != "" {
		why = refusal
	}
	w.blame(r.saga, trouble{work: r.work, why: why, Moment: w.emit(e), lasting: true})
	it := r.it
	switch {
	case r.msg.Attempt > 0:
		w.conclude(&r.handling, w.respond(r, protocol.Answer{Verdict: protocol.Failed, Vars: r.vars}).Messages, func() {})
	case r.crash != "":
		w.die(&r.handling)
	case it.is(sweep):
		w.scheduleSweep(*it)
	case int(it.index) < r.work.Retries:
		w.retry(it, r.work, r.node.ID)
	case !r.work.Recovery:
		w.answer(r, protocol.Answer{Verdict: protocol.Refused, Vars: r.vars}, func() {
			e.Kind, e.Fault, e.Note = trace.Refused, "", "its retries are used up"
			w.emit(e)
		})
	case protocol.Parks(r.work):
		w.passOn(r, true, func() { w.parkRequest(r) })
	case r.work.Action.Handler != nil:
		w.passOn(r, true, func() {
			w.settle(r)
			w.dismiss(r.saga, r.work, r.node.ID)
		})
	default:
		// The chain goes on without it, and so without its confirm.
		a := protocol.Answer{Vars: r.vars}
		if r.work.Phase == scenarios.Do {
			a.Skipped = r.work.Action.Bit()
		}
		w.answer(r, a, func() { w.dismiss(r.saga, r.work, r.node.ID) })
	}
}

// retry keeps a message in its receiver's memory, to try again after the backoff.
func (w *World) retry(failed *item, work *plan.Work, node plan.NodeID) {
	it := *failed
	it.index++
	it.at, it.flags = w.later(protocol.Backoff(w.design, it.index)), it.flags&^(resumed|held)|local|timed|spared
	if work.Endless() {
		w.spin(&it)
	} else {
		it.flags &^= routine
	}
	w.history.Retries++
	e := it.event(trace.Pausing, node)
	e.Work, e.Attempt, e.Until = work, it.index, it.at
	w.emit(e)
	w.agenda.push(it)
}

func (w *World) parkRequest(r *request) {
	if r.state().curse = 0; r.state().parked {
		return
	}
	w.park(r.saga, r.work, r.node.ID)
	r.state().ticket = r.msg
	w.scheduleSweep(w.envelope(r.msg))
}

// scheduleSweep leaves parked work for the next sweep, if there are sweeps and the work has no other.
func (w *World) scheduleSweep(it item) {
	if w.design.Reconcile == scenarios.Forever || it.is(alone) {
		w.release(it.run)
		return
	}
	it.at, it.flags = w.nextMultiple(w.design.Reconcile), sweep|timed|spared|opened
	w.spin(&it)
	w.agenda.push(it)
}

func (w *World) park(s *saga, work *plan.Work, node plan.NodeID) {
	if s.works[work.Index].parked {
		return
	}
	w.progress()
	w.blame(s, trouble{Moment: w.emit(trace.Event{Kind: trace.Parked, Saga: s.Run, Node: node, Work: work}), parked: true})
	w.notice(s, work, node, string(scenarios.Ticket))
	w.setParked(s, work, 1)
}

func (w *World) unpark(s *saga, work *plan.Work) {
	if state := &s.works[work.Index]; state.parked {
		state.ticket = nil
		w.setParked(s, work, -1)
	}
}

func (w *World) setParked(s *saga, work *plan.Work, change int32) {
	s.works[work.Index].parked = change > 0
	if s.parked += change; work.Action.GiveUp == scenarios.Degrade {
		w.degraded[s.Kind.Index] += change
	}
	w.idle = append(w.idle, s.Run)
	w.setOutcome(s, s.outcome(scenarios.Running))
}

// dismiss drops recovery work for good.
func (w *World) dismiss(s *saga, work *plan.Work, node plan.NodeID) {
	w.progress()
	w.emit(trace.Event{Kind: trace.Dismissed, Saga: s.Run, Node: node, Work: work})
	if work.Action.GiveUp == scenarios.Email {
		w.notice(s, work, node, string(scenarios.Email))
	}
}

// retryParked is a person trying a saga's parked work again. It says whether there was any with that role.
func (w *World) retryParked(run int32, role string) bool {
	s := w.runs[run].live
	if s == nil {
		return false
	}
	i := slices.IndexFunc(s.Kind.Actions, func(a *plan.Action) bool { return a.Do.Role == role || a.Undo.Role == role || a.Confirm.Role == role })
	for phase := scenarios.Do; i >= 0 && phase <= scenarios.Confirm; phase++ {
		work := s.Kind.Actions[i].Work(phase)
		switch state := s.works[work.Index]; {
		case work.Role != role || !state.parked:
		case state.ticket != nil:
			it := w.envelope(state.ticket)
			it.flags = sweep | spared | opened | alone
			w.arrive(it)
			return true
		case s.log.Busy(work.Action) == work && !s.log.Open(work.Action):
			timer := w.newItem(callTimer, w.now, run)
			timer.index, timer.node = int32(work.Action.Index), w.plan.Coordinator
			w.setTimer(w.edit(run), timer)
			return true
		}
	}
	return false
}
