package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
)

// Dead says that a message can change nothing, whenever it arrives: nobody awaits it, and its receiver's answer is settled for good.
// So are the answers to whatever its receiver would send again, and no fault that is on would count one of them.
func (w *World) Dead(e *kernel.Entry) bool {
	return mayDie(e) && w.dead(e.Message, w.hops(e), w.foreseen)
}

// Inert says that a message is dead, and leads to nothing but its reply.
func (w *World) Inert(e *kernel.Entry) bool { return mayDie(e) && w.dead(e.Message, 0, w.foreseen) }

// Unheeded says that a move may deliver a message before its time. Saved moves go by this, so it must stay as narrow as it is.
func (w *World) Unheeded(e *kernel.Entry) bool {
	return mayDie(e) && w.dead(e.Message, w.hops(e), w.absorbed)
}

// mayDie leaves out timers, and what a node does of its own accord.
func mayDie(e *kernel.Entry) bool { return e.Message != nil && !e.Local && !e.Sweep }

// hops is through how many services a message is followed, as events that go round in a circle never die down.
func (w *World) hops(e *kernel.Entry) int {
	// In a queue, even a repeat holds others up.
	if w.plan.Design.Ordering != scenarios.Unordered {
		return 0
	}
	return len(w.registry.Get(e.Saga).Definition.Works)
}

// dead follows the requests that a message would set going again, through so many services. Each must pass a test besides.
func (w *World) dead(m *protocol.Message, hops int, passes func(*protocol.Message) bool) bool {
	switch {
	case !passes(m):
		return false
	case m.Kind == protocol.Reply:
		return true
	case m.Kind == protocol.Inquiry || m.Kind == protocol.Report:
		return w.services.Unneeded(m)
	case m.Kind == protocol.Signal:
		return w.plan.Coordinated() && w.plan.Design.SagaLog && !w.coordinator.Heeds(m)
	case m.Kind == protocol.Start:
		return w.plan.Coordinated() && m.Work == nil && w.coordinator.Log(m.Saga).Stage != protocol.Unknown
	case m.Kind != protocol.Request || m.Work.Action.Node == w.watched:
		return false
	}
	fate := w.services.Fate(m)
	return fate.Settled && !slices.ContainsFunc(fate.Resent, func(next *protocol.Message) bool {
		return next.Kind != protocol.Reply && (hops == 0 || !w.dead(next, hops-1, passes))
	})
}

// foreseen says that nobody will await a message, and that nothing counts it.
func (w *World) foreseen(m *protocol.Message) bool {
	if !m.Call() {
		return w.faults.Spares(m)
	}
	if w.coordinator.Outlook(m) != protocol.Past {
		return false
	}
	// The copies of a call that wait for a node are counted, and where marks go by message, the others may yet run.
	counted := m.Work != nil && m.Work.Action.ByMessage() && w.kernel.AnyDown()
	return w.faults.Spares(m) && !counted && !w.services.Heals(m)
}

// absorbed says that the coordinator's log is past a message, and that a request is for an inbox which has its mark or its barrier.
func (w *World) absorbed(m *protocol.Message) bool {
	switch {
	case m.Call() && w.coordinator.Standing(m) != protocol.Past, m.Kind == protocol.Inquiry, m.Kind == protocol.Report:
		return false
	case m.Kind == protocol.Request:
		return m.Work.Action.Node.Absorbs() && !w.services.Fate(m).Overtaken
	}
	return true
}

// idempotent says that a request is for a handler that is sure to mark it at once, and has nothing to send again for a copy.
func (w *World) idempotent(e *kernel.Entry) bool {
	if !mayDie(e) || e.Ordered || e.Message.Kind != protocol.Request {
		return false
	}
	work := e.Message.Work
	a, n := work.Action, work.Action.Node
	marks := n.Dedup != scenarios.NoDedup && n.DedupTTL > 0 && n != w.watched
	return work.Silent() && marks && !work.MustSucceed && a.Wait == nil && len(a.Joins) == 0 && !n.Prepares && !n.Interleaves()
}

// forestalled says that a request with a long delay will come after a copy, and before the mark expires which that one sets.
func (w *World) forestalled(e *kernel.Entry) bool {
	m, first, agenda := e.Message, e, w.kernel.Agenda()
	isCopy := func(o *kernel.Entry) bool {
		return o.Saga == e.Saga && o.Message != nil && service.ShareMark(o.Message, m)
	}
	for i := range agenda {
		if o := &agenda[i]; o.At < first.At && isCopy(o) {
			first = o
		}
	}
	if first == e || m.Delay() <= kernel.Far || e.At-first.At >= m.Work.Action.Node.DedupTTL || first.Background && !e.Background {
		return false
	}
	// A copy that comes at no set time could leave a mark that expires in between.
	if slices.ContainsFunc(w.pending(e.Saga), func(o *kernel.Entry) bool { return isCopy(o) && !w.kernel.Ahead(o) }) {
		return false
	}
	// Those that wait for a node arrive in any order.
	inTurn := w.network.Awaited(e) == plan.Nowhere || first.Message == m
	return inTurn && w.idempotent(e) && w.idempotent(first) && !w.services.Fate(m).Marked
}

// Marked says that a request can only ever get the answer again that a copy of it has had.
func (w *World) Marked(m *protocol.Message) bool {
	n := m.Work.Action.Node
	return n != w.watched && n.DedupTTL == scenarios.Forever && w.services.Fate(m).Marked
}

// Echoes says that all a message can do in this instant is to have an answer sent again.
func (w *World) Echoes(e *kernel.Entry) bool {
	m := e.Message
	if m.Kind == protocol.Inquiry || m.Kind == protocol.Report {
		overdue := func(o kernel.Entry) bool { return o.Message == nil && o.Exempt }
		return w.services.Foregone(m) && !slices.ContainsFunc(w.kernel.Agenda(), overdue)
	}
	if !mayDie(e) || m.Kind != protocol.Request || !w.faults.Spares(m) || w.services.Heals(m) {
		return false
	}
	n := m.Work.Action.Node
	return n != w.watched && !w.databases.Interleaves(n) && w.services.Fate(m).Marked && w.services.LooseExpiry(e) == nil
}
