package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// handling is a node's work on one message or timer.
type handling struct {
	// it is nil for a timer.
	it   *item
	saga *saga
	node *plan.Node
	// crash is where the node dies, if it does, and downtime for how long.
	crash       scenarios.CrashPoint
	downtime    scenarios.Duration
	crashRecurs bool
	// again marks the messages as ones that were sent before.
	again bool
	// interim says that the commit is short of an answer, so that there is no reply to make late.
	interim bool
}

func (w *World) handle(it *item) handling {
	h := handling{it: it, saga: w.edit(it.run), node: w.plan.Nodes[it.msg.To]}
	w.offer |= offerCrash
	if f := w.strike(onCrash, it.msg); f != nil {
		h.crash, h.downtime, h.crashRecurs = f.Point, f.For, recurring(f)
	} else if point := w.choices[0].Point; w.chosen(scenarios.Crash) {
		h.crash = point
	}
	return h
}

// conclude commits, publishes and acknowledges, in the order of the node's design, as far as a crash lets it.
// Every protocol's every message goes through here. It says whether the node got to the end.
func (w *World) conclude(h *handling, messages []*protocol.Message, commit func()) bool {
	first := h.node.Publish == scenarios.SendFirst
	if first {
		w.publish(h, messages)
	}
	if h.crash != scenarios.BeforeCommit {
		if commit(); !first {
			w.publish(h, messages)
		}
	}
	if h.crash != "" {
		w.die(h)
		return false
	}
	if h.it != nil {
		w.acknowledge(h.it)
	}
	return true
}

// die is the crash of a node that has not acknowledged its message.
func (w *World) die(h *handling) {
	w.down(h.node.ID, scenarios.Crash, string(h.crash), w.later(h.downtime))
	w.miss(*h.it, "")
	switch {
	case h.downtime == 0:
		w.up(h.node.ID)
	case h.downtime != scenarios.Forever:
		restart := w.newItem(restartTimer, w.later(h.downtime), trace.NoSaga)
		if restart.node = h.node.ID; !h.crashRecurs {
			restart.flags &^= routine
		}
		w.agenda.push(restart)
	}
}

// number gives new messages their ids.
func (s *saga) number(messages []*protocol.Message) {
	for _, m := range messages {
		if m.Work != nil {
			s.works[m.Work.Index].lastID++
			m.ID = s.works[m.Work.Index].lastID
		}
	}
}

func (w *World) publish(h *handling, messages []*protocol.Message) {
	id, mode := h.node.ID, h.node.Publish
	var late *scenarios.Fault
	if !h.interim {
		late = w.lateness(h)
	}
	dual := mode == scenarios.SendAfter || mode == scenarios.SendFirst
	// In a search a relay takes no time, so there is nothing to keep unless it is held up.
	prompt := w.free && h.crash == "" && w.canRelay(id) && len(w.nodes[id].outbox) == 0
	if h.crash == scenarios.AfterPublish && mode != scenarios.CDC {
		w.relay(id) // It is these messages that the crash leaves unmarked, and they may not overtake earlier ones.
	}
	for _, m := range messages {
		it := w.envelope(m)
		if h.again {
			it.flags |= resent
		}
		if late != nil && (m.Kind == protocol.Reply || h.it.msg.Attempt == 0) {
			if it.at = w.timeoutBy(late, h.it.msg.Work); !recurring(late) {
				it.flags &^= routine
			}
		}
		switch {
		case mode == scenarios.SendAfter && h.crash == scenarios.AfterCommit:
			w.lose(&it, id, scenarios.Crash, "its sender died between the commit and the send")
		case dual && w.nodes[w.plan.Broker].down > 0:
			w.lose(&it, id, scenarios.Outage, "the broker is down, and nothing has kept it")
		case dual, prompt:
			w.transmit(it)
		default:
			n := w.node(id)
			n.outbox = append(n.outbox, it)
			w.emit(it.event(trace.Queued, id))
		}
	}
	switch h.crash {
	case scenarios.AfterPublish:
		w.sendOutbox(id)
	case "":
		w.wakeRelay(id)
	}
}

func (w *World) canRelay(id plan.NodeID) bool {
	return w.nodes[id].down+w.nodes[w.plan.Broker].down == 0
}

// wakeRelay sees to it that what is in a node's outbox will be sent and marked.
func (w *World) wakeRelay(id plan.NodeID) {
	if len(w.nodes[id].outbox) == 0 || !w.canRelay(id) {
		return
	}
	if w.free || w.design.Poll == 0 {
		w.relay(id)
		return
	}
	if w.plan.Nodes[id].Publish == scenarios.CDC {
		w.sendOutbox(id)
	}
	if n := w.node(id); !n.relayDue {
		n.relayDue = true
		timer := w.newItem(relayTimer, w.nextMultiple(w.design.Poll), trace.NoSaga)
		timer.node, timer.flags = id, timer.flags|routine
		w.agenda.push(timer)
	}
}

// sendOutbox sends what has not been sent, and marks nothing: each entry stays, in case it must go again.
func (w *World) sendOutbox(id plan.NodeID) {
	n := w.node(id)
	unsent := len(n.outbox)
	for unsent > 0 && !n.outbox[unsent-1].is(relayed) {
		unsent--
	}
	for i := unsent; i < len(n.outbox) && w.canRelay(id); i++ {
		entry := &n.outbox[i]
		it := w.envelope(entry.msg)
		it.at, it.flags, it.spins = entry.at, entry.flags, entry.spins
		entry.at, entry.flags = 0, entry.flags|relayed|resent
		w.transmit(it)
	}
}

// relay sends a node's outbox and marks it, or saves the log reader's offset.
func (w *World) relay(id plan.NodeID) {
	n := w.node(id)
	if !w.canRelay(id) {
		return
	}
	for i := range n.outbox {
		entry := n.outbox[i]
		if entry.is(relayed) {
			w.release(entry.run)
		} else {
			w.transmit(entry)
		}
		w.emit(entry.event(trace.Cleared, id))
	}
	n.outbox = slices.Delete(n.outbox, 0, len(n.outbox))
}
