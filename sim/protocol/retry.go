package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// ChangingRetries is how many attempts an untimed run follows while each changes data. One that has done so as often will never stop.
const ChangingRetries = 16

// Backoff is the pause after a work's n-th attempt.
func Backoff(d *scenarios.Design, work *plan.Work, n int32) scenarios.Duration {
	pause := d.Backoff
	// Without a pause, endless retries could keep the clock still.
	if pause == 0 && work.Endless() {
		return scenarios.Millisecond
	}
	for ; n > 1 && pause > 0 && pause < d.BackoffMax && pause < scenarios.Forever/4; n-- {
		pause *= 2
	}
	return min(pause, d.BackoffMax)
}

// Parks says that a work whose retries are used up holds its saga where it is, and is neither dropped nor a reason to abort.
func Parks(work *plan.Work) bool {
	a := work.Action
	if !work.Recovery {
		return a.Exhausted == scenarios.Park
	}
	dropped := a.GiveUp == scenarios.Email || a.GiveUp == scenarios.Ignore
	return !dropped || a == a.Definition.Pivot && work.Phase == scenarios.Do
}

// Hangs says that nobody acts on it when a work's retries are used up.
func Hangs(work *plan.Work) bool {
	return work.Action.Exhausted == scenarios.Hang && work.Action.Step() && work.Phase == scenarios.Do
}

// RetriesTimeout says that a coordinator may ask again for a work that has timed out. Locks are too dear to hold for that.
func RetriesTimeout(p *plan.Plan, work *plan.Work) bool { return work.Recovery || !p.Prepares }

// MayRunOut says that timeouts can end a coordinator's call. Even one with endless retries is dropped once a step beside it has aborted the saga.
func MayRunOut(p *plan.Plan, work *plan.Work) bool {
	return !work.Endless() || !RetriesTimeout(p, work) || !work.Recovery && work.Action.Parallel()
}

// Sweeps says that `reconcile` can find something to ask for again: a call with no timeout, or work that is parked or hangs.
func Sweeps(p *plan.Plan) bool {
	return p.Design.Reconcile != scenarios.Forever && slices.ContainsFunc(p.Works(), func(w *plan.Work) bool {
		untimed := p.Coordinated() && w.Action.Step() && w.Action.Timeout == scenarios.Forever
		// Other work can be given up even with endless retries, as a prepare that times out is.
		givesUp := !w.Recovery || !w.Endless()
		return untimed || givesUp && (Parks(w) || Hangs(w))
	})
}

// LastTimeout is how long after the end of its timer a call that is asked again runs out, if it never gets an answer. It may be Forever.
func (l *Log) LastTimeout(p *plan.Plan, step *plan.Action) (after scenarios.Duration) {
	// No search follows more attempts than this to their end.
	const mostAttempts = 100
	work, attempt := l.Busy(step), l.Steps[step.Index].Attempt
	if !l.attemptsLeft(work) || work.Retries > mostAttempts || step.Timeout > scenarios.Forever/(4*mostAttempts) {
		return scenarios.Forever
	}
	for n := attempt; int(n) <= work.Retries; n++ {
		if n > attempt || l.Open(step) {
			after += min(Backoff(p.Design, work, n), scenarios.Forever/(4*mostAttempts))
		}
		after += step.Timeout
	}
	return after
}
