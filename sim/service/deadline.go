package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

const pastDeadline, cancelled = "the saga's deadline has passed", "the saga has been cancelled"

// defineDeadline defines the deadline of a saga that services drive. The first service keeps it as a timer, and sends a cancel.
// Where messages carry it, the timer is no node's: it only marks the moment from which any service can see that the time is up.
// So it does in a monolith.
func (s *Services) defineDeadline() {
	t := kernel.TimerType{
		Fire:      s.sendCancel,
		Cancelled: func(timer *kernel.Entry) bool { return !s.sagas.Get(timer.Saga).deadline.timer.Is(timer) },
		Role:      func(*kernel.Entry) string { return scenarios.DeadlineRole },
	}
	if s.marksDeadline() {
		t.Fire, t.Cancelled = s.passDeadline, s.outlived
	}
	s.deadlineTimer = s.kernel.Define(t)
}

// marksDeadline says that the deadline only marks a moment, and sends nothing. Such a timer does not keep its saga under way.
func (s *Services) marksDeadline() bool { return s.plan.CarriesDeadline || s.plan.OneTransaction() }

func (s *Services) passDeadline(timer *kernel.Entry) {
	if s.plan.OneTransaction() {
		s.kernel.Emit(trace.Event{Kind: trace.DeadlinePassed, Saga: timer.Saga, Node: timer.Node})
	}
	s.expire(timer.Saga)
}

// outlived says that such a timer has no step left to refuse.
func (s *Services) outlived(timer *kernel.Entry) bool {
	saga := timer.Saga
	return s.registry.Get(saga) == nil ||
		s.plan.OneTransaction() && (s.registry.EndedAs(saga, scenarios.Completed) || s.registry.EndedAs(saga, scenarios.Aborted))
}

// endsAwait says that such a timer will end a step's wait for its signal, which must then keep the saga under way.
func (s *Services) endsAwait(saga int32, step *plan.Action) bool {
	return s.marksDeadline() && s.sagas.Get(saga).deadline.begun && !step.PastPivot
}

// deadlineKeeper is the node at which a saga's deadline runs. It is Nowhere if the services have none to keep.
func (s *Services) deadlineKeeper(def *plan.Definition) plan.NodeID {
	switch {
	case s.plan.Design.Deadline == scenarios.Forever || len(def.Steps) == 0:
	case s.plan.Driver == plan.ByServices:
		return def.First.Node.ID
	case s.plan.OneTransaction() && slices.ContainsFunc(def.Steps, func(step *plan.Action) bool { return step.Await != nil }):
		// Any other has asked for all its steps at its start.
		return s.plan.Coordinator
	}
	return plan.Nowhere
}

// beginDeadline takes the arrival of a saga's start.
func (s *Services) beginDeadline(saga int32) {
	keeper := s.deadlineKeeper(s.registry.Get(saga).Definition)
	if keeper == plan.Nowhere || s.sagas.Get(saga).deadline.begun {
		return
	}
	own := &s.sagas.Edit(saga).deadline
	own.begun = true
	timer := s.kernel.NewTimer(kernel.Timer{Kind: s.deadlineTimer, Node: keeper}, saga, s.kernel.After(s.plan.Design.Deadline))
	timer.Background = false
	if s.marksDeadline() {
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
	if held := r.s.await(r.msg.Saga, r.work).held; held != nil {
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
