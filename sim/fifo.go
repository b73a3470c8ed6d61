package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
)

// line is FIFO queues, one for each receiver, side by side. The first message for a receiver is under way, and the others are only here.
type line []item

func (w *World) lineOf(it *item) *line {
	if w.design.Ordering == scenarios.BySaga {
		return &w.edit(it.run).line
	}
	return &w.node(it.msg.To).line
}

// blocked lists the messages that wait for their turn.
func (l line) blocked() []item {
	var waiting []item
	for i, it := range l {
		if slices.ContainsFunc(l[:i], func(ahead item) bool { return ahead.msg.To == it.msg.To }) {
			waiting = append(waiting, it)
		}
	}
	return waiting
}

// leaveLine lets the next message for the same receiver go.
func (w *World) leaveLine(it *item) {
	if !it.is(inLine) {
		return
	}
	it.flags &^= inLine
	l := w.lineOf(it)
	same := func(o item) bool { return o.msg.To == it.msg.To }
	if i := slices.IndexFunc(*l, same); i == 0 {
		*l = (*l)[1:]
	} else {
		*l = slices.Delete(*l, i, i+1)
	}
	if i := slices.IndexFunc(*l, same); i >= 0 {
		next := (*l)[i]
		if next.at < w.now {
			e := next.event(trace.Blocked, next.msg.To)
			e.Until = next.at
			w.emit(e)
			next.at = w.now
		}
		w.agenda.push(next)
	}
}
