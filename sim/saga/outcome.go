package saga

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

var outcomes = [...]scenarios.Outcome{
	"", scenarios.Running, scenarios.Parked, scenarios.Aborted, scenarios.Completed, scenarios.Stuck, scenarios.NotStarted,
}

// Outcome is how the saga stands. It is empty before the saga is launched. Until the run is over, none is stuck.
func (r *Record) Outcome(over bool) scenarios.Outcome {
	outcome := outcomes[r.outcome]
	if outcome == scenarios.Stuck && !over {
		return scenarios.Running
	}
	return outcome
}

// Version changes whenever some saga's outcome does.
func (r *Registry) Version() uint64 { return r.version }

// Since lists the sagas whose outcomes have changed since a version, unless that is too long ago to be known.
func (r *Registry) Since(version uint64) (sagas []int32, known bool) {
	size := uint64(len(r.changed))
	if r.version-version > size {
		return nil, false
	}
	for ; version < r.version; version++ {
		sagas = append(sagas, r.changed[version%size])
	}
	return sagas, true
}

// Started says that a saga's start has committed.
func (r *Registry) Started(index int32) bool { return r.live.Get(index).started }

// Start is the commit by which a saga has started.
func (r *Registry) Start(index int32, node plan.NodeID) {
	if r.Started(index) {
		return
	}
	r.live.Edit(index).started = true
	r.kernel.Progress()
	r.kernel.Emit(trace.Event{Kind: trace.Started, Saga: index, Node: node})
}

// Skip takes the event of a step that is passed over.
func (r *Registry) Skip(e trace.Event, vars *plan.Vars) {
	r.Observer.Skipped(r.Get(e.Saga), e.Work.Action, vars)
	r.kernel.Emit(e)
}

// Catch takes the event of a step past whose refusal its saga goes on.
func (r *Registry) Catch(e trace.Event, vars *plan.Vars) {
	r.kernel.Emit(e)
	r.Observer.Caught(r.Get(e.Saga), e.Work.Action, vars)
}

// Excuse notes the rows of a `for_each` that a saga does not have.
func (r *Registry) Excuse(index int32, steps uint64) {
	if steps != 0 {
		r.Observer.Unused(r.Get(index), steps)
	}
}

// End gives a saga an outcome, as a node commits. Final says that no undo of a step can follow it.
func (r *Registry) End(index int32, outcome scenarios.Outcome, node plan.NodeID, final bool) {
	h, s := r.History(index), r.live.Edit(index)
	h.Ended = min(h.Ended, r.kernel.Now())
	s.completed = s.completed || outcome == scenarios.Completed
	s.aborted = s.aborted || outcome == scenarios.Aborted
	at := r.kernel.Emit(trace.Event{Kind: trace.Ended, Saga: index, Node: node, Outcome: outcome})
	r.Observer.Ended(s.saga, outcome, at, final)
	r.setOutcome(index, s.outcome())
}

// EndedAs says whether some node has given a saga that outcome.
func (r *Registry) EndedAs(index int32, outcome scenarios.Outcome) bool {
	s := r.live.Get(index)
	return outcome == scenarios.Completed && s.completed || outcome == scenarios.Aborted && s.aborted
}

// LastOutcome is that of a saga to which nothing more will happen. Unfinished says that some of its work is still failing or waiting.
func (r *Registry) LastOutcome(index int32, unfinished bool) scenarios.Outcome {
	s := r.live.Get(index)
	switch outcome := s.outcome(); {
	case outcome != scenarios.Running:
		return outcome
	case s.started || unfinished:
		return scenarios.Stuck
	}
	return scenarios.NotStarted
}

// outcome is the first that applies.
func (s *liveSaga) outcome() scenarios.Outcome {
	switch {
	case s.parked > 0:
		return scenarios.Parked
	case s.aborted:
		return scenarios.Aborted
	case s.completed:
		return scenarios.Completed
	}
	return scenarios.Running
}

func (r *Registry) setOutcome(index int32, outcome scenarios.Outcome) {
	if code := uint8(slices.Index(outcomes[:], outcome)); r.records[index].outcome != code {
		r.records[index].outcome = code
		r.changed[r.version%uint64(len(r.changed))] = index
		r.version++
	}
}
