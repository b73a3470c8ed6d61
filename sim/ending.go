package sim

import (
	"fmt"
	"iter"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// underWay yields the sagas that are live.
func (w *World) underWay() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for left, run := w.live, int32(0); left > 0 && int(run) < len(w.runs); run++ {
			if w.runs[run].live != nil {
				if left--; !yield(run) {
					return
				}
			}
		}
	}
}

// finish ends the run, and judges all that has not been judged.
func (w *World) finish() {
	debts := w.debts()
	w.findCircles(slices.Collect(w.waiters)...)
	for run := range w.underWay() {
		s := w.edit(run)
		if s.waiting > 0 {
			w.runs[run].waited += w.now - s.waitingSince
		}
		w.retire(s, debts[run])
	}
	w.over, w.agenda = true, w.agenda[:0]
	w.history.version++
	w.checkEnd()
	w.endStep()
}

// retire judges a saga to which nothing more will happen, and lets go of all but its record.
func (w *World) retire(s *saga, owed *debt) {
	outcome := s.outcome(scenarios.NotStarted)
	if outcome == scenarios.NotStarted && (s.started || owed != nil) {
		outcome = scenarios.Stuck
	}
	left := slices.IndexFunc(s.Kind.Steps, func(a *plan.Action) bool { return s.Prepared(a.Do) })
	switch {
	case owed != nil:
		w.reportStuck(s, outcome, owed.work, func() (string, []int) { return w.tellDebt(s, owed) })
	case outcome == scenarios.Stuck:
		w.reportStuck(s, outcome, nil, func() (string, []int) { return w.tellSilence(s) })
	case outcome == scenarios.Completed && left >= 0:
		work := s.Kind.Steps[left].Do
		w.reportStuck(s, outcome, work, func() (string, []int) {
			return fmt.Sprintf("its %s is prepared in %s, and waits for a decision that will not come", work.Role, work.Action.Node.Name), nil
		})
	}
	for i := range s.works {
		if s.works[i].parked {
			w.reportParked(s, s.Kind.Works[i])
		}
	}
	w.checker.Retire(&s.Saga, outcome)
	w.setOutcome(s, outcome)
	w.runs[s.Run].live = nil
	w.live--
}
