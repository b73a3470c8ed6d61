package sim

import (
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// prospect is what can still happen to a saga. It may have too much, and lacks only what a job may yet publish. Only a search asks.
type prospect struct {
	// asked has the work of each request that can arrive at any moment, and delayed that of each which is due at a set time.
	asked, delayed []*plan.Work
	// unasked has the works that its steps, its start, its signals and its outboxes may yet ask for. Handlers may follow them, as they may the others.
	unasked []*plan.Work
	// unstarted says that it may yet begin, or begin again.
	unstarted bool
	// reached marks those of all three by their index, with the handlers that follow. It is worked out on demand.
	reached []bool
}

// pending lists a saga's entries that are yet to happen, wherever they wait. They are to read, and the list is good until the next call.
func (w *World) pending(saga int32) []*kernel.Entry {
	w.entries = w.entries[:0]
	take := func(e *kernel.Entry) bool {
		if e.Saga == saga {
			w.entries = append(w.entries, e)
		}
		return true
	}
	agenda := w.kernel.Agenda()
	for i := range agenda {
		take(&agenda[i])
	}
	for id := plan.NodeID(0); w.kernel.AnyDown() && int(id) < len(w.plan.Nodes); id++ {
		stalled := w.kernel.Stalled(id)
		for i := range stalled {
			take(&stalled[i])
		}
		w.nodes.Unsent(id)(take)
	}
	w.network.Blocked(take)
	for waiter := range w.services.AllWaiters {
		take(&waiter.Entry)
	}
	return w.entries
}

// foresee gives a saga's prospect, which is good until the next call.
func (w *World) foresee(saga int32) *prospect {
	p, def := &w.prospect, w.plan.Group(saga).Definition
	*p = prospect{asked: p.asked[:0], delayed: p.delayed[:0], unasked: p.unasked[:0], reached: p.reached[:0]}
	steered := false
	for _, e := range w.pending(saga) {
		if w.services.Expires(e) {
			continue
		}
		m := e.Message
		switch {
		case m == nil && e.Kind == w.client.signals.timer:
			p.expect(def.Listeners(w.plan.Scenario.Signals[e.Key].Name))
		case m == nil || m.Kind == protocol.Start:
			p.unstarted = p.unstarted || m != nil || e.Kind == w.client.single
		case m.Work != nil && w.kernel.Ahead(e):
			p.delayed = append(p.delayed, m.Work)
		case m.Work != nil:
			p.asked = append(p.asked, m.Work)
		}
		// In an outbox, its delay has yet to begin.
		if m != nil && m.Delay() > 0 && !e.Timed && !e.Held {
			p.unasked = append(p.unasked, m.Work)
		}
		steered = steered || !forHandler(e)
	}
	if steered {
		w.foreseeSteps(p, saga)
	}
	return p
}

func forHandler(e *kernel.Entry) bool {
	m := e.Message
	return m != nil && m.Kind == protocol.Request && m.Work.Action.Handler != nil
}

func (p *prospect) expect(listeners []plan.Listener) {
	for _, l := range listeners {
		p.unasked = append(p.unasked, l.Handler.Do)
	}
}

// foreseeSteps adds what the saga's steps may come to. Only a coordinator that has the last word can rule any of that out.
func (w *World) foreseeSteps(p *prospect, saga int32) {
	def, log := w.plan.Group(saga).Definition, w.coordinator.Log(saga)
	if p.unstarted {
		p.expect(def.Started)
	}
	if !w.plan.Coordinated() || w.plan.Precommits || p.unstarted {
		p.expect(def.Completed)
		p.expect(def.Aborted)
		for _, work := range def.Works {
			if work.Action.Handler == nil {
				p.unasked = append(p.unasked, work)
			}
		}
		return
	}
	if log.Stage == protocol.Unknown || log.Stage == protocol.Ended {
		return
	}
	p.unasked = slices.AppendSeq(p.unasked, log.Upcoming(def, nil))
	for _, step := range def.Steps {
		if work := log.Busy(step); work != nil {
			p.asked = append(p.asked, work)
		}
	}
}

// reaches says that a request for a work may yet arrive.
func (p *prospect) reaches(work *plan.Work) bool {
	if len(p.reached) == 0 {
		p.reached = state.Filled(p.reached, len(work.Action.Definition.Works))
		for _, works := range [...][]*plan.Work{p.asked, p.delayed, p.unasked} {
			for _, from := range works {
				p.reach(from)
			}
		}
	}
	return p.reached[work.Index]
}

func (p *prospect) reach(work *plan.Work) {
	if !p.reached[work.Index] {
		p.reached[work.Index] = true
		for _, next := range work.Heard {
			p.reach(next)
		}
	}
}

// reachesAny says that it reaches some work of its definition that matches.
func (p *prospect) reachesAny(def *plan.Definition, match func(*plan.Work) bool) bool {
	return slices.ContainsFunc(def.Works, func(w *plan.Work) bool { return p.reaches(w) && match(w) })
}

// MayAskFor says that a request for some work of a saga that matches may yet arrive.
func (x *Explorer) MayAskFor(saga int32, match func(*plan.Work) bool) bool {
	return x.foresee(saga).reachesAny(x.plan.Group(saga).Definition, match)
}

// MayAskAnew is MayAskFor without the requests that are due at a set time, or follow from one.
func (x *Explorer) MayAskAnew(saga int32, match func(*plan.Work) bool) bool {
	p := x.foresee(saga)
	p.delayed = p.delayed[:0]
	return p.reachesAny(x.plan.Group(saga).Definition, match)
}

// ForgetDeadMarks takes away the marks that would expire, and that no request can meet before. It says whether there were any.
func (x *Explorer) ForgetDeadMarks() (forgot bool) {
	var foreseen *prospect
	agenda, of := x.Agenda(), trace.NoSaga
	for i := range agenda {
		timer := &agenda[i]
		if !x.services.Expires(timer) {
			continue
		}
		if timer.Saga != of {
			foreseen, of = x.foresee(timer.Saga), timer.Saga
		}
		if !foreseen.reaches(x.services.WorkOf(timer)) {
			x.kernel.Fire(timer)
			forgot = true
		}
	}
	if forgot {
		x.kernel.DropCancelled()
	}
	return forgot
}
