package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// coordinate handles a start or a reply at the coordinator.
func (w *World) coordinate(it *item) {
	m := it.msg
	start := m.Kind == protocol.Start
	if start && !w.admit(w.edit(it.run), it) {
		return
	}
	h := w.handle(it)
	s := h.saga
	switch {
	case start && s.log.Stage == protocol.Unknown:
		w.decideNext(&h, func(c *protocol.Coordinator) { c.Start(m.Vars) }, func() {
			w.begin(s, h.node.ID)
			w.setDeadline(s)
		})
	case !start && s.log.Standing(m) == protocol.Awaited:
		w.decideNext(&h, func(c *protocol.Coordinator) { c.Reply(m) }, func() {})
	default:
		w.emit(it.event(trace.Ignored, h.node.ID))
		w.conclude(&h, nil, func() {})
	}
}

// fire takes a timer of a coordinator, or a choreography's deadline.
func (w *World) fire(timer item) {
	if w.nodes[timer.node].down > 0 {
		w.stall(timer, timer.node)
		return
	}
	s := w.edit(timer.run)
	w.cancelTimer(s, int(timer.index))
	w.findBrokenCircle(s, timer)
	h := handling{saga: s, node: w.plan.Nodes[timer.node]}
	e := trace.Event{Kind: trace.Cancelled, Saga: s.Run, Node: timer.node}
	switch {
	case timer.kind == callTimer:
		step := s.Kind.Steps[timer.index]
		call := s.log.Calls[step.Index]
		e.Kind, e.Work, e.Attempt = trace.Swept, step.Work(call.Phase), call.Attempt
		switch open := s.log.Open(step); {
		case open && step.Timeout != scenarios.Forever:
			e.Kind = trace.TimedOut
			w.blame(s, trouble{work: e.Work, why: "no answer comes in time", Moment: w.emit(e)})
		case open || call.Parked:
			w.emit(e)
		}
		w.decideNext(&h, func(c *protocol.Coordinator) { c.Timer(step) }, func() {})
	case s.Kind.First == nil:
		w.emit(e)
		w.decideNext(&h, (*protocol.Coordinator).Deadline, func() {})
	default:
		w.emit(e)
		out := w.output()
		out.Cancel(s.Kind, s.Run, s.input)
		s.number(out.Messages)
		w.conclude(&h, out.Messages, func() {})
	}
}

// decideNext lets the protocol take an input, and commits what it decides.
func (w *World) decideNext(h *handling, input func(*protocol.Coordinator), commit func()) {
	s, out := h.saga, w.output()
	c := &w.coordinator
	*c = protocol.Coordinator{Log: &s.log, Saga: &plan.Saga{Index: s.Run, Definition: s.Kind}, Out: out, Conditions: w}
	if h.crash == scenarios.BeforeCommit {
		var lost protocol.Log
		lost.CopyFrom(&s.log)
		c.Log = &lost
	}
	input(c)
	s.number(out.Messages)
	w.conclude(h, out.Messages, func() {
		commit()
		for _, note := range out.Notes {
			w.follow(s, note)
		}
		w.runs[s.Run].told = w.runs[s.Run].told.Merge(s.log.Vars)
		w.end(s, out.End, h.node.ID, w.design.SagaLog && h.node.Publish != scenarios.SendFirst)
	})
}

// follow carries out one of the coordinator's decisions.
func (w *World) follow(s *saga, note protocol.Note) {
	if note.Kind == protocol.NoDeadline {
		w.cancelTimer(s, len(s.Kind.Steps))
		return
	}
	work, node := note.Work, w.plan.Coordinator
	e := trace.Event{Saga: s.Run, Node: node, Work: work, Attempt: note.Attempt, Verdict: note.Verdict}
	if note.Kind == protocol.Asked || note.Kind == protocol.Pausing || note.Kind == protocol.Parked {
		w.await(s, note, e)
		return
	}
	w.progress()
	w.cancelTimer(s, work.Action.Index)
	s.works[work.Index].curse = 0
	switch note.Kind {
	case protocol.Answered:
		e.Kind = trace.Answered
		w.unpark(s, work)
	case protocol.Abandoned:
		e.Kind = trace.Abandoned
	case protocol.Skipped:
		e.Kind = trace.Skipped
		s.Skipped |= work.Action.Bit()
	default:
		w.dismiss(s, work, node)
		return
	}
	w.emit(e)
}

// await sets a step's timer: its timeout, its backoff, or the next sweep.
func (w *World) await(s *saga, note protocol.Note, e trace.Event) {
	work := note.Work
	sweeping := note.Kind == protocol.Parked || note.Kind == protocol.Asked && work.Action.Timeout == scenarios.Forever
	if note.Kind == protocol.Parked {
		s.works[work.Index].curse = 0
		w.park(s, work, e.Node)
	}
	timer := w.newItem(callTimer, w.later(work.Action.Timeout), s.Run)
	timer.index, timer.node = int32(work.Action.Index), e.Node
	switch {
	case sweeping:
		timer.at = w.nextMultiple(w.design.Reconcile)
		w.spin(&timer)
	case note.Kind == protocol.Pausing:
		timer.at = w.later(protocol.Backoff(w.design, note.Attempt))
		w.history.Retries++
		if work.Endless() {
			w.spin(&timer)
		}
	}
	if !sweeping && !work.Endless() && !s.works[work.Index].parked {
		timer.flags &^= routine
	}
	w.setTimer(s, timer)
	if e.Kind, e.Until = trace.Asked, timer.at; note.Kind == protocol.Pausing {
		e.Kind = trace.Pausing
	}
	if note.Kind != protocol.Parked {
		w.emit(e)
	}
}
