package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/protocol"
)

// Dead says that a message can change nothing, whenever it arrives: nobody awaits it, and its receiver's answer is settled for good.
// So are the answers to whatever its receiver would send again, and none of the scenario's own faults would count one of them.
func (w *World) Dead(e *kernel.Entry) bool {
	return mayDie(e) && w.dead(e.Message, w.hops(e), true)
}

// Inert says that a message is dead, and leads to nothing but its reply.
func (w *World) Inert(e *kernel.Entry) bool { return mayDie(e) && w.dead(e.Message, 0, true) }

// unheeded says that a message is dead but for the scenario's own faults.
func (w *World) unheeded(e *kernel.Entry) bool {
	return mayDie(e) && w.dead(e.Message, w.hops(e), false)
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

// dead follows the requests that a message would set going again, through so many services.
func (w *World) dead(m *protocol.Message, hops int, spared bool) bool {
	switch {
	case m.Call() && w.coordinator.Outlook(m) != protocol.Past, spared && !w.faults.Spares(m):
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
		return next.Kind != protocol.Reply && (hops == 0 || !w.dead(next, hops-1, spared))
	})
}

// idempotent says that a request is for a handler that is sure to mark it at once, and has nothing to send again for a copy.
func (w *World) idempotent(e *kernel.Entry) bool {
	if !mayDie(e) || e.Ordered || e.Message.Kind != protocol.Request {
		return false
	}
	work := e.Message.Work
	a, n := work.Action, work.Action.Node
	silent := a.Handler != nil && len(work.Done)+len(work.Refused) == 0
	marks := n.Dedup != scenarios.NoDedup && n.DedupTTL > 0 && n != w.watched
	return silent && marks && !work.MustSucceed && a.Wait == nil && len(a.Joins) == 0 && !n.Prepares && !n.Interleaves()
}

// Marked says that a request can only ever get the answer again that a copy of it has had.
func (x *Explorer) Marked(m *protocol.Message) bool {
	n := m.Work.Action.Node
	return n != x.watched && n.DedupTTL == scenarios.Forever && x.services.Fate(m).Marked
}

// Echoes says that nobody awaits a request in flight, and that all it can do in this instant is to have its answer sent again.
func (x *Explorer) Echoes(e *kernel.Entry) bool {
	m := e.Message
	if m.Kind == protocol.Inquiry || m.Kind == protocol.Report {
		overdue := func(o kernel.Entry) bool { return o.Message == nil && o.Exempt }
		return x.services.Foregone(m) && !slices.ContainsFunc(x.Agenda(), overdue)
	}
	if !mayDie(e) || m.Kind != protocol.Request || m.Call() && x.Standing(m) != protocol.Past {
		return false
	}
	n := m.Work.Action.Node
	return n != x.watched && !x.Interleaves(n) && x.services.Fate(m).Marked && x.services.LooseExpiry(e) == nil
}
