package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// await is what the node that drives a step knows of that step's signal.
type await struct {
	// signal has the variables of the signal, once it has come.
	signal *plan.Vars
	// held is the request that has come before it. It is stored, and so has been acknowledged.
	held *protocol.Message
	// timer is that of `await_for`, which is hashed on the agenda.
	timer saga.TimerID `hash:"-"`
	// missed says that the time has run out.
	missed bool
}

func (a await) hash(sum store.Hash, n *plan.Namer) store.Hash {
	sum = n.Vars(sum.Mix(state.Bits(a.signal != nil, a.held != nil, a.missed)), a.signal)
	if a.held != nil {
		sum = a.held.Hash(sum, n)
	}
	return sum
}

func (s *Services) await(saga int32, do *plan.Work) await {
	return s.rare(saga, do).await
}

func (s *Services) editAwait(saga int32, do *plan.Work) *await {
	return &s.editRare(saga, do).await
}

// defineAwait defines the timer of `await_for`. Its Key is the rank of the step's do.
func (s *Services) defineAwait() {
	s.awaitTimer = s.kernel.Define(kernel.TimerType{
		Fire: s.missSignal,
		Cancelled: func(timer *kernel.Entry) bool {
			return !state.At(s.sagas.Get(timer.Saga).rare, int(timer.Key)).await.timer.Is(timer)
		},
		Role: func(timer *kernel.Entry) string { return s.WorkOf(timer).Role },
	})
}

// Awaiting says that a step waits for its signal.
func (s *Services) Awaiting(saga int32, step *plan.Action) bool {
	return s.await(saga, step.Do).held != nil
}

// awaits says that a step cannot be asked for yet, as its signal may still come.
func (s *Services) awaits(saga *plan.Saga, step *plan.Action, vars *plan.Vars) bool {
	if step.Await == nil {
		return false
	}
	own := s.await(saga.Index, step.Do)
	return own.signal == nil && !own.missed && (!step.WhenFirst || s.databases.Holds(saga, step, vars))
}

// signalled adds the variables of a step's signal, if that has come.
func (s *Services) signalled(saga int32, step *plan.Action, vars *plan.Vars) *plan.Vars {
	if sent := s.await(saga, step.Do).signal; sent != nil {
		return vars.Signalled(step.Await, sent)
	}
	return vars
}

// hold keeps a request until a step's signal comes, or its time runs out.
func (s *Services) hold(m *protocol.Message, step *plan.Action) {
	own := s.editAwait(m.Saga, step.Do)
	if own.held != nil {
		return
	}
	held := *m
	if m.Work != nil {
		held.Kind = protocol.Request
	}
	own.held = &held
	if s.endsAwait(m.Saga, step) {
		s.registry.Retain(m.Saga)
	}
	timer := s.kernel.NewTimer(kernel.Timer{Kind: s.awaitTimer, Node: m.To, Key: int32(step.Do.Rank)}, m.Saga, s.kernel.After(step.AwaitFor))
	timer.Background, timer.Rounds = false, 0
	s.registry.SetTimer(&own.timer, timer)
	s.kernel.Emit(trace.Event{Kind: trace.Awaiting, Saga: m.Saga, Node: m.To, Work: step.Do, Until: timer.At})
}

// unhold ends a step's wait, and gives the request that it has held, or nil.
func (s *Services) unhold(saga int32, step *plan.Action) *protocol.Message {
	if !s.Awaiting(saga, step) {
		return nil
	}
	own := s.editAwait(saga, step.Do)
	held := own.held
	own.held = nil
	if s.endsAwait(saga, step) {
		s.registry.Release(saga)
	}
	s.registry.CancelTimer(&own.timer, saga)
	return held
}

// release has a node take up the request that it has held for a step, if any.
func (s *Services) release(saga int32, step *plan.Action) {
	if held := s.unhold(saga, step); held != nil {
		e := s.network.Envelope(held)
		e.At, e.Local, e.Exempt = s.kernel.Now(), true, true
		s.kernel.Schedule(e)
	}
}

func (s *Services) missSignal(timer *kernel.Entry) {
	if s.kernel.Down(timer.Node) {
		s.kernel.Stall(timer, timer.Node)
		return
	}
	do := s.WorkOf(timer)
	s.editAwait(timer.Saga, do).missed = true
	s.kernel.Emit(trace.Event{Kind: trace.Missed, Saga: timer.Saga, Node: timer.Node, Work: do})
	s.release(timer.Saga, do.Action)
}

// takeSignal keeps a signal for the steps that await it. One that cancels counts as the deadline.
func (s *Services) takeSignal(turn *node.Turn) {
	m, def := turn.Entry.Message, turn.Saga.Definition
	signal := def.Signals[m.Slot]
	if signal.Cancels && s.plan.Joins {
		s.current.load(s, *turn)
		s.current.serve()
		return
	}
	turn.Interim = true
	if turn.Survives() {
		s.keepSignal(turn, signal)
	}
	s.nodes.Send(turn, nil)
}

func (s *Services) keepSignal(turn *node.Turn, signal *plan.Signal) {
	m, saga := turn.Entry.Message, turn.Saga.Index
	steps := slices.DeleteFunc(slices.Clone(turn.Saga.Definition.Steps), func(step *plan.Action) bool {
		own := s.await(saga, step.Do)
		over := s.work(saga, step.Do).answered || own.signal != nil || own.missed
		return step.Await != signal || m.Work != nil && m.Work != step.Do || over
	})
	cancels := signal.Cancels && !s.sagas.Get(saga).deadline.expired && !s.registry.EndedAs(saga, scenarios.Completed)
	if len(steps) == 0 && !cancels {
		s.kernel.Emit(turn.Entry.Event(trace.Ignored, turn.Node.ID))
		return
	}
	s.kernel.Emit(turn.Entry.Event(trace.Signalled, turn.Node.ID))
	if cancels {
		s.expire(saga)
	}
	for _, step := range steps {
		s.editAwait(saga, step.Do).signal = m.Vars
		s.release(saga, step)
	}
}

// missed says that the request is for a step whose signal has not come in time.
func (r *request) missed() bool { return r.s.await(r.msg.Saga, r.work).missed }

func (r *request) refuseMissed() {
	e := r.event(trace.Refused)
	e.Note = missedSignal(r.work.Action)
	r.vars = r.vars.Missed(r.work.Action)
	r.commit(&commit{answer: r.ownRefusal(), event: e})
}

func missedSignal(step *plan.Action) string {
	return "the signal " + step.Await.Name + " has not come in time"
}
