package sim

import (
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/trace"
)

// Step makes the next move of the scenario's script, or else the earliest. It says whether the run goes on.
func (w *World) Step() bool {
	if w.over || w.err != nil || w.spent() {
		return false
	}
	if len(w.script) > 0 && w.playScript() {
		return true
	}
	w.toTimed()
	for len(w.agenda) > 0 && w.stale(&w.agenda[0]) {
		w.agenda.take(0)
	}
	if len(w.script) == 0 && len(w.agenda) > 0 && w.agenda[0].at == scenarios.Forever {
		w.releaseHeld()
	}
	switch {
	case len(w.agenda) == 0 || w.pastHorizon(w.agenda[0].at):
		if len(w.script) > 0 {
			w.now = max(w.now, w.script[0].at)
			w.playLine()
			return true
		}
		w.finish()
		return false
	case w.options.Until > 0 && w.agenda[0].at > w.options.Until:
		w.now = w.options.Until
		return false
	}
	w.process(w.agenda.take(0))
	return true
}

// A run may take MaxItems deliveries and timers, and ItemsPerSaga more for each saga that it has begun.
// Only a storm needs more, in which each repeat sets off several others.
const (
	MaxItems     = 2_000_000
	ItemsPerSaga = 5_000
)

// MaxUnderWay and MaxPending bound a run's memory: the sagas that have begun and not ended, and the messages and timers still to come.
const (
	MaxUnderWay = 250_000
	MaxPending  = 2_500_000
)

// spent says that the run must stop short, and notes why.
func (w *World) spent() bool {
	const lookEvery = 1 << 10
	limit := MaxItems + ItemsPerSaga*uint64(w.plan.Sagas-w.unlaunched)
	switch w.ticks++; {
	case uint64(w.ticks) > limit:
		w.findings.Incomplete = fmt.Sprintf("a run was stopped at %s, past the limit of %d deliveries and timers: its repeats or retries do not die down", w.now, limit)
	case w.live > MaxUnderWay:
		w.findings.Incomplete = fmt.Sprintf("a run was stopped at %s, past the limit of %d sagas under way at once: spread their starts with `every`", w.now, MaxUnderWay)
	case len(w.agenda) > MaxPending:
		w.findings.Incomplete = fmt.Sprintf("a run was stopped at %s, past the limit of %d messages and timers that wait at once", w.now, MaxPending)
	case w.ticks%lookEvery == 0 && w.options.Interrupt != nil && w.options.Interrupt() != nil:
		w.findings.Incomplete = fmt.Sprintf("a run was stopped at %s: %v", w.now, w.options.Interrupt())
	default:
		return false
	}
	return true
}

// pastHorizon says that nothing but retries, redeliveries and sweeps will have been left for a whole horizon by then.
func (w *World) pastHorizon(at scenarios.Duration) bool {
	if at == scenarios.Forever {
		return true
	}
	if at-w.lastBusy <= w.horizon || at <= w.nextBusy {
		return false
	}
	for i := range w.agenda {
		if it := &w.agenda[i]; !it.is(routine) && !w.stale(it) && it.at != scenarios.Forever {
			w.nextBusy = max(w.nextBusy, it.at)
		}
	}
	return at > w.nextBusy && (len(w.script) > 0 || !w.releaseHeld())
}

// process is one move: an item that has been taken off the agenda happens.
func (w *World) process(it item) {
	if !it.is(held) {
		w.now = max(w.now, it.at)
	}
	w.routine, w.spins, w.offer = it.is(routine), it.spins, 0
	if !w.routine {
		w.progress()
	}
	switch it.kind {
	case message:
		it.flags &^= held
		w.arrive(it)
	case callTimer, deadlineTimer:
		w.fire(it)
	case expiryTimer:
		w.expire(&it)
	case clientTimer:
		if start := w.launch(&it); w.free {
			w.arrive(start)
		} else {
			w.agenda.push(start)
		}
	case relayTimer:
		w.node(it.node).relayDue = false
		w.relay(it.node)
	case restartTimer:
		w.up(it.node)
	case beginTimer, endTimer:
		w.window(&it)
	case clockTimer:
		w.now = w.later(longWait)
		w.progress()
	case dueTimer:
		w.now = w.plan.StartsAt(it.run)
		w.progress()
	}
	w.endStep()
}

// endStep retires the sagas that the move has left with nothing to do, and checks what must always hold.
func (w *World) endStep() {
	for _, run := range w.idle {
		if s := w.runs[run].live; s != nil && s.pending == 0 && s.parked == 0 {
			w.retire(w.edit(run), nil)
		}
	}
	w.idle = w.idle[:0]
	if w.changed && !w.over {
		w.checkAlways()
	}
	// The checks take SQL that fails for an answer, so a spent budget must not leave them the last word.
	if err := w.budget.Err(); err != nil {
		w.fail(scenarios.Mistakes{{Pos: w.plan.Scenario.Pos, Cause: err.Error()}})
	}
	if w.changed = false; w.quiet {
		return
	}
	for ; w.announced < len(w.findings.List); w.announced++ {
		w.emit(trace.Event{Kind: trace.Found, Saga: trace.NoSaga, Finding: w.findings.List[w.announced]})
	}
	if w.emitted > w.stepBegan {
		if w.beatAt != w.now {
			w.beatAt, w.beat = w.now, 0
		}
		w.steps, w.beat, w.stepBegan = w.steps+1, w.beat+1, w.emitted
	}
}

// toTimed ends the free choice of moves. What was held back is let go, and the sagas that have not begun keep their times.
func (w *World) toTimed() {
	if !w.free {
		return
	}
	w.free = false
	w.agenda.extract(func(it *item) bool { return isClock(*it) || it.kind == dueTimer })
	for _, it := range w.agenda.extract(func(it *item) bool { return it.kind == clientTimer }) {
		it.at, it.flags = max(w.now, w.plan.StartsAt(it.run)), alone
		w.agenda.push(it)
	}
	if len(w.script) == 0 {
		w.releaseHeld()
	}
}

// releaseHeld lets every message that is held back arrive, and says whether there was any.
func (w *World) releaseHeld() bool {
	released := w.agenda.extract(func(it *item) bool { return it.is(held) })
	for _, it := range released {
		it.at, it.flags = w.later(w.design.Latency), it.flags&^held
		w.agenda.push(it)
	}
	return len(released) > 0
}
