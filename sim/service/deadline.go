package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

const pastDeadline, cancelled = "the saga's deadline has passed", "the saga has been cancelled"

// defineDeadline defines the deadline of a saga that services drive. The first service keeps it as a timer, and sends a cancel.
// Where messages carry it, the timer is no node's: it only marks the moment from which any service can see that the time is up.
func (s *Services) defineDeadline() {
	t := kernel.TimerType{
		Fire:      s.sendCancel,
		Cancelled: func(timer *kernel.Entry) bool { return !s.sagas.Get(timer.Saga).deadline.timer.Is(timer) },
		Role:      func(*kernel.Entry) string { return scenarios.DeadlineRole },
	}
	if s.plan.CarriesDeadline {
		t.Fire = func(timer *kernel.Entry) { s.expire(timer.Saga) }
		t.Cancelled = func(timer *kernel.Entry) bool { return s.registry.Get(timer.Saga) == nil }
	}
	s.deadlineTimer = s.kernel.Define(t)
}

// beginDeadline takes the arrival of a saga's start.
func (s *Services) beginDeadline(saga int32) {
	def, limit := s.registry.Get(saga).Definition, s.plan.Design.Deadline
	if limit == scenarios.Forever || s.plan.Driver != plan.ByServices || len(def.Steps) == 0 || s.sagas.Get(saga).deadline.begun {
		return
	}
	own := &s.sagas.Edit(saga).deadline
	own.begun = true
	timer := s.kernel.NewTimer(kernel.Timer{Kind: s.deadlineTimer, Node: def.First.Node.ID}, saga, s.kernel.After(limit))
	timer.Background = false
	if s.plan.CarriesDeadline {
		s.kernel.Schedule(timer)
	} else {
		s.registry.SetTimer(&own.timer, timer)
	}
}

// endDeadline takes a saga that a service has ended. Only the one that keeps the timer can cancel it.
func (s *Services) endDeadline(saga *plan.Saga, at plan.NodeID) {
	if first := saga.Definition.First; first != nil && first.Node.ID == at {
		s.registry.CancelTimer(&s.sagas.Edit(saga.Index).deadline.timer, saga.Index)
	}
}

// Lost takes a message that is lost for good. A service that loses the only start of a saga also forgets its deadline.
func (s *Services) Lost(m *protocol.Message) {
	if m.Kind == protocol.Start && s.onlyStart(m.Saga) {
		s.registry.CancelTimer(&s.sagas.Edit(m.Saga).deadline.timer, m.Saga)
	}
}

// onlyStart says that a saga has not begun, and has nothing pending but one start and its deadline.
func (s *Services) onlyStart(saga int32) bool {
	const startAndDeadline = 2
	return !s.registry.Started(saga) && s.registry.Pending(saga) == startAndDeadline
}

func (s *Services) sendCancel(timer *kernel.Entry) {
	if s.kernel.Down(timer.Node) {
		s.kernel.Stall(timer, timer.Node)
		return
	}
	s.registry.CancelTimer(&s.sagas.Edit(timer.Saga).deadline.timer, timer.Saga)
	s.Observer.GivingUp(timer.Saga)
	s.kernel.Emit(trace.Event{Kind: trace.DeadlinePassed, Saga: timer.Saga, Node: timer.Node})
	turn, out := s.nodes.Wake(timer), s.output()
	out.Cancel(turn.Saga.Definition, timer.Saga, turn.Saga.Input)
	s.registry.Number(out.Messages)
	s.nodes.Send(&turn, out.Messages)
}

// cancel takes the first service's cancel, which counts as the step's refusal unless the step has had its answer.
func (r *request) cancel() {
	if held := r.state().await.held; held != nil {
		// The request knows which rows have run, and so which need an undo.
		r.vars, r.skipped = r.vars.Merge(held.Vars), r.skipped|held.Skipped
	}
	if !r.state().answered {
		r.refuseOverdue()
		return
	}
	if r.Survives() {
		r.s.kernel.Emit(*r.event(trace.Ignored))
	}
	r.s.nodes.Send(&r.Turn, nil)
}

// expire has every service refuse a saga's steps from now on, even those that are waiting.
func (s *Services) expire(saga int32) {
	s.Observer.GivingUp(saga)
	s.sagas.Edit(saga).deadline.expired = true
	for _, step := range s.registry.Get(saga).Definition.Steps {
		if !step.PastPivot {
			s.release(saga, step)
		}
		s.wake(step.Node.ID, saga)
	}
}

// overdue says that the request is for a step that can still be refused, and carries a deadline that has passed.
func (r *request) overdue() bool {
	return r.s.plan.CarriesDeadline && r.s.sagas.Get(r.msg.Saga).deadline.expired && r.work.Action.Step() && r.work.Phase == scenarios.Do && !r.work.Action.PastPivot
}

func (r *request) refuseOverdue() {
	e := r.event(trace.Refused)
	e.Note = pastDeadline
	if r.msg.Kind == protocol.Signal || r.s.plan.Design.Deadline == scenarios.Forever {
		e.Note = cancelled
	}
	r.commit(&commit{answer: r.refusal(), event: e, bars: r.work})
}
