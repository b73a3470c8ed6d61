package sim

import (
	"fmt"
	"slices"

	"sagasim/sim/job"
	"sagasim/sim/plan"
)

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

// Step makes the next move of the scenario's script, or else the earliest. It says whether the run goes on.
func (w *World) Step() bool {
	moved, idle := w.advance()
	if idle {
		w.end()
	}
	return moved
}

// advance makes the next move. Idle says that there is none left, and not that the run was stopped.
func (w *World) advance() (moved, idle bool) {
	if w.Over() || w.Err() != nil {
		return false, false
	}
	w.steps++
	if reason := w.reasonToStop(); reason != "" {
		w.checks.Findings.Incomplete = reason
		return false, false
	}
	if w.playback.due() {
		w.playback.next()
		return true, false
	}
	w.toTimed()
	if w.kernel.Exhausted() {
		return w.advanceWhenExhausted()
	}
	if until := w.options.Until; until > 0 && w.kernel.Earliest().At > until {
		w.kernel.AdvanceTo(until)
		return false, false
	}
	w.process(w.take(0))
	return true, false
}

// advanceWhenExhausted goes on with the script, or with what was held back.
func (w *World) advanceWhenExhausted() (moved, idle bool) {
	if !w.playback.done() {
		w.playback.next()
		return true, false
	}
	if released := w.kernel.ReleaseHeld(); released {
		return w.advance()
	}
	return false, true
}

// Finish plays the rest as a timed run. So a retry that a search has let lie is still followed to the horizon before it is called stuck.
func (w *World) Finish() {
	for w.Step() {
		continue
	}
}

// toTimed ends the free choice of moves. After the script's last line, what was held back is let go.
func (w *World) toTimed() {
	if !w.kernel.Untimed() {
		return
	}
	w.kernel.EndUntimed()
	w.client.keepTimes()
	if w.playback.done() {
		w.kernel.ReleaseHeld()
	}
}

// end judges all that has not been judged.
func (w *World) end() {
	w.retireAll(slices.Collect(w.registry.All()))
	w.conclude()
}

// retireAll takes sagas to which nothing more will happen, though they have not finished.
func (w *World) retireAll(sagas []*plan.Saga) {
	for _, s := range sagas {
		w.services.EndAsDecided(s, w.coordinator.Gone(s.Index))
	}
	w.checks.Finish()
	for _, s := range sagas {
		w.retire(s)
	}
}

// conclude judges the run as a whole, once every saga has retired.
func (w *World) conclude() {
	w.tables.Over = true
	w.tables.Refill()
	w.checks.End()
	w.endMove()
}

// reasonToStop says why the run must stop short, if it must.
func (w *World) reasonToStop() string {
	const askEvery = 1 << 10
	now, limit := w.kernel.Now(), MaxItems+ItemsPerSaga*uint64(w.registry.Launched())
	switch {
	case uint64(w.steps) > limit:
		return fmt.Sprintf("a run was stopped at %s, past the limit of %d deliveries and timers: its repeats or retries do not die down", now, limit)
	case w.jobs.Endless() != nil:
		return fmt.Sprintf("a run was stopped at %s: job %s has changed data more than the limit of %d times while nothing else did, and so keeps the run from ending",
			now, w.jobs.Endless().Name, job.MaxChanges)
	case w.registry.UnderWay() > MaxUnderWay:
		return fmt.Sprintf("a run was stopped at %s, past the limit of %d sagas under way at once: spread their starts with `every`", now, MaxUnderWay)
	case len(w.kernel.Agenda()) > MaxPending:
		return fmt.Sprintf("a run was stopped at %s, past the limit of %d messages and timers that wait at once", now, MaxPending)
	case w.steps%askEvery != 0 || w.options.Interrupt == nil:
		return ""
	}
	if err := w.options.Interrupt(); err != nil {
		return fmt.Sprintf("a run was stopped at %s: %v", now, err)
	}
	return ""
}
