package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// envelope makes the item of a message that has yet to leave. Until it does, at is how late a timeout fault will make it.
func (w *World) envelope(m *protocol.Message) item {
	it := w.newItem(message, 0, m.Saga)
	it.msg = m
	w.edit(m.Saga).pending++
	return it
}

// dispatch works out when a message that leaves now will arrive.
func (w *World) dispatch(it *item) {
	m, late := it.msg, it.at
	it.at = w.now
	if !w.free {
		it.at = w.later(w.design.Latency + w.jitter(m))
	}
	if delay := handlerDelay(m); delay > 0 {
		it.at, it.flags = it.at+delay, it.flags|timed
		// A timer is no retry, even if it took one to set it.
		if state := &w.edit(it.run).works[m.Work.Index]; state.timersSet&(1<<m.Slot) == 0 {
			state.timersSet, it.flags = state.timersSet|1<<m.Slot, it.flags&^routine
		}
	}
	w.runs[it.run].messages++
	e := it.event(trace.Sent, m.From)
	e.Until = it.at
	w.emit(e)
	if late > 0 {
		it.at, it.flags = it.at+late, it.flags|timed|spared
		e.Kind, e.Fault, e.Until = trace.Delayed, scenarios.Timeout, it.at
		w.emit(e)
	}
}

func handlerDelay(m *protocol.Message) scenarios.Duration {
	if m.Kind != protocol.Request || m.Work.Action.Handler == nil {
		return 0
	}
	return m.Work.Action.Handler.Delay
}

func (w *World) jitter(m *protocol.Message) scenarios.Duration {
	span := w.design.Jitter
	if span == 0 {
		return 0
	}
	_, key := roleOf(m)
	part := scenarios.Duration(w.plan.Roll(w.runs[m.Saga].live.key(), key, uint64(m.ID), uint64(m.Attempt)) % uint64(span+1))
	if span > scenarios.Millisecond {
		part -= part % scenarios.Millisecond
	}
	return part
}

// transmit hands a message to the broker, which is up.
func (w *World) transmit(it item) {
	w.dispatch(&it)
	if w.design.Ordering != scenarios.Unordered && handlerDelay(it.msg) == 0 {
		it.flags |= inLine
		l := w.lineOf(&it)
		blocked := slices.ContainsFunc(*l, func(ahead item) bool { return ahead.msg.To == it.msg.To })
		if *l = append(*l, it); blocked {
			return
		}
	}
	w.agenda.push(it)
}

// acknowledge is the end of a message.
func (w *World) acknowledge(it *item) {
	if it.is(redelivered) {
		w.rouse()
	}
	w.leaveLine(it)
	w.release(it.run)
}

// lose is the end of a message that nobody has handled.
func (w *World) lose(it *item, node plan.NodeID, fault scenarios.FaultKind, why string) {
	e := it.event(trace.Lost, node)
	e.Fault, e.Note = fault, why
	s := w.edit(it.run)
	w.blame(s, trouble{message: it.msg, why: why, Moment: w.emit(e)})
	if it.msg.Kind == protocol.Start && !s.started && s.pending == 2 && s.timers[len(s.Kind.Steps)] != 0 {
		// The deadline was only ever in the memory of the service that lost the start.
		w.cancelTimer(s, len(s.Kind.Steps))
	}
	w.acknowledge(it)
}

// miss takes a delivery that was not acknowledged: it was dropped, or its receiver died with it.
func (w *World) miss(it item, fault scenarios.FaultKind) {
	to := it.msg.To
	switch {
	case it.is(sweep):
		w.scheduleSweep(it)
		return
	case it.msg.Kind == protocol.Start:
		w.lose(&it, to, fault, "a client's call is never delivered again")
		return
	case w.design.Delivery == scenarios.AtMostOnce:
		w.lose(&it, to, fault, "delivery is at most once")
		return
	}
	pause := w.design.Redeliver
	if fault == scenarios.Partition {
		pause = w.pauseIn(w.partitioned(it.msg))
	}
	it.at, it.index, it.flags = w.later(pause), 0, it.flags&inLine|timed|redelivered
	w.spin(&it)
	e := it.event(trace.Dropped, to)
	e.Fault, e.Until = fault, it.at
	w.blame(w.edit(it.run), trouble{message: it.msg, why: "it never gets through", Moment: w.emit(e)})
	w.agenda.push(it)
}

// arrive takes a message that is due, through outages and faults, to its receiver.
func (w *World) arrive(it item) {
	m := it.msg
	if it.is(sweep) && !w.runs[it.run].live.works[m.Work.Index].parked {
		w.acknowledge(&it)
		return
	}
	direct := m.Kind == protocol.Start && !it.is(sweep)
	switch {
	case w.plan.OneTransaction() && m.To == w.plan.Coordinator:
		w.arrived(&it)
		w.monolith(&it)
	case !direct && !it.is(local|sweep) && w.nodes[w.plan.Broker].down > 0:
		w.stall(it, w.plan.Broker)
	case direct && w.nodes[m.To].down > 0:
		w.lose(&it, m.To, scenarios.Outage, "its receiver is down, and a client's call does not wait")
	case w.nodes[m.To].down > 0:
		w.stall(it, m.To)
	case !it.is(spared) && !w.crossNetwork(&it):
	case m.Work == nil:
		w.arrived(&it)
		w.coordinate(&it)
	default:
		w.arrived(&it)
		w.serve(&it)
	}
}

func (w *World) arrived(it *item) {
	kind := trace.Arrived
	switch {
	case it.is(resumed):
		kind = trace.Resumed
	case it.is(sweep):
		kind = trace.Swept
	}
	e := it.event(kind, it.msg.To)
	if e.Attempt == 0 {
		e.Attempt = it.index + 1
	}
	w.emit(e)
}

// stall puts an item aside until a node is up again.
func (w *World) stall(it item, node plan.NodeID) {
	if it.kind == message {
		w.emit(it.event(trace.Stalled, node))
	}
	n := w.node(node)
	n.stalled = append(n.stalled, it)
}

// crossNetwork lets the faults strike a message that has arrived, and says whether it gets through now.
func (w *World) crossNetwork(it *item) bool {
	m := it.msg
	w.offer |= offerNetwork
	w.offerCurses(m)
	curse := w.curseOn(m)
	switch {
	case curse == scenarios.Drop:
		w.lose(it, m.To, scenarios.Drop, "every delivery of it is dropped")
		return false
	case w.partitioned(m) != nil:
		w.miss(*it, scenarios.Partition)
		return false
	case w.strike(onDrop, m) != nil || w.chosen(scenarios.Drop):
		w.miss(*it, scenarios.Drop)
		return false
	}
	if f, chosen := w.strike(onDuplicate, m), w.chosen(scenarios.Duplicate); f != nil || chosen {
		twin := w.envelope(m)
		twin.flags |= copied
		w.runs[it.run].messages++
		w.postpone(twin, trace.Duplicated, scenarios.Duplicate, f)
	}
	if f, chosen := w.strike(onDelay, m), w.chosen(scenarios.Delay); f != nil || chosen || curse == scenarios.Delay {
		if chosen || curse == scenarios.Delay {
			f = nil
		}
		w.postpone(*it, trace.Delayed, scenarios.Delay, f)
		return false
	}
	return true
}

// recurring says that a fault never runs out, so that a retry which it holds up must stay a retry, or the run would never end.
func recurring(f *scenarios.Fault) bool { return f.Times == scenarios.Endless }

// postpone makes a message late by a fault's duration or, without a fault, holds it back until a move releases it.
func (w *World) postpone(it item, kind trace.Kind, fault scenarios.FaultKind, f *scenarios.Fault) {
	it.at, it.flags = scenarios.Forever, it.flags&^timed|spared|held
	if f != nil {
		it.at, it.flags = w.later(f.By), it.flags&^held|timed
	}
	if f == nil || !recurring(f) {
		it.flags, it.spins = it.flags&^routine, 0
	}
	e := it.event(kind, it.msg.To)
	e.Fault, e.Until = fault, it.at
	w.emit(e)
	w.agenda.push(it)
	if f == nil && w.free && w.plan.Clock && !slices.ContainsFunc(w.agenda, isClock) {
		w.agenda.push(item{kind: clockTimer, at: scenarios.Forever, run: trace.NoSaga, flags: held})
	}
}
