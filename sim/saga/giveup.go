package saga

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Parked says that a saga's work is in a person's hands.
func (r *Registry) Parked(index int32, work *plan.Work) bool {
	return r.live.Get(index).works[work.Index].parked
}

// Degraded says that no new saga of a definition may start, as one of its kind is parked.
func (r *Registry) Degraded(def *plan.Definition) bool { return r.degraded[def.Index] > 0 }

// Park holds a saga at a work whose attempts are used up. Unless that is final, a person gets a ticket.
func (r *Registry) Park(index int32, work *plan.Work, node plan.NodeID) {
	if r.Parked(index, work) {
		return
	}
	r.kernel.Progress()
	r.kernel.Emit(trace.Event{Kind: trace.Parked, Saga: index, Node: node, Work: work})
	if !work.Final() {
		r.notify(index, work, node, scenarios.Ticket)
	}
	r.countParked(index, work, 1)
}

// Unpark notes that a work has had its answer, if it was parked.
func (r *Registry) Unpark(index int32, work *plan.Work) {
	if r.Parked(index, work) {
		r.countParked(index, work, -1)
	}
}

// Dismiss drops a work whose attempts are used up, for good.
func (r *Registry) Dismiss(index int32, work *plan.Work, node plan.NodeID) {
	r.kernel.Progress()
	r.kernel.Emit(trace.Event{Kind: trace.Dismissed, Saga: index, Node: node, Work: work})
	if work.Action.GiveUp == scenarios.Email {
		r.notify(index, work, node, scenarios.Email)
	}
}

func (r *Registry) notify(index int32, work *plan.Work, node plan.NodeID, by scenarios.GiveUp) {
	r.kernel.Emit(trace.Event{Kind: trace.Noticed, Saga: index, Node: node, Work: work, Note: string(by)})
}

func (r *Registry) countParked(index int32, work *plan.Work, change int32) {
	s := r.live.Edit(index)
	s.works[work.Index].parked = change > 0
	s.parked += change
	if work.Action.GiveUp == scenarios.Degrade {
		r.degraded[s.saga.Definition.Index] += change
	}
	r.idle = append(r.idle, index)
	r.setOutcome(index, s.outcome())
}
