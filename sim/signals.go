package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// signals sends the scenario's. Each that is yet to be sent is a timer, whose Key is its place in the scenario.
type signals struct {
	world *World
	timer kernel.TimerKind
	out   *protocol.Output
}

func (s *signals) define(w *World) {
	s.world, s.out = w, protocol.NewOutput(w.plan)
	s.timer = w.kernel.Define(kernel.TimerType{
		Class: kernel.Outside, Fire: s.send, Verb: scenarios.SendVerb,
		Role:   func(timer *kernel.Entry) string { return w.plan.Scenario.Signals[timer.Key].Name },
		Futile: func(timer *kernel.Entry) bool { return w.Outcome(timer.Saga) == "" },
		// Two sagas can stand for each other if they get the same signals.
		Identity: func(timer *kernel.Entry) uint64 {
			sent := &w.plan.Scenario.Signals[timer.Key]
			h := store.HashOf(sent.Name)
			for _, in := range sent.Input {
				h = h.Then(store.HashOf(in.Name)).Then(store.HashOf(plan.Value(in.Value)))
			}
			return h.A
		},
	})
}

// offer lets an untimed run send a saga's signals at any moment after its start.
func (s *signals) offer(saga int32) {
	k := s.world.kernel
	for _, i := range s.world.plan.Sendings(saga) {
		timer := k.NewTimer(kernel.Timer{Kind: s.timer, Key: int32(i)}, saga, scenarios.Forever)
		timer.Held = true
		k.Schedule(timer)
	}
}

// launched keeps a saga under way until its signals have been sent, and in a timed run sets their timers.
func (s *signals) launched(saga int32) {
	k, sendings := s.world.kernel, s.world.plan.Sendings(saga)
	for _, i := range sendings {
		s.world.registry.Retain(saga)
		if !k.Untimed() {
			s.schedule(k.NewTimer(kernel.Timer{Kind: s.timer, Key: int32(i)}, saga, 0))
		}
	}
	if len(sendings) > 0 {
		k.OfferLeaps()
	}
}

// NeedlessSignal says that an entry sends a signal which is for the coordinator alone, and which that is past.
func (w *World) NeedlessSignal(e *kernel.Entry) bool {
	if e.Kind != w.client.signals.timer || !w.plan.Coordinated() || !w.plan.Design.SagaLog || w.Outcome(e.Saga) == "" {
		return false
	}
	def, name := w.registry.Get(e.Saga).Definition, w.plan.Scenario.Signals[e.Key].Name
	return !w.coordinator.Log(e.Saga).Heeds(def, def.Signal(name)) && len(def.Listeners(name)) == 0
}

// keepTimes gives the signals that an untimed run has not sent their own times. Those of a saga that is yet to start are set then.
func (s *signals) keepTimes() {
	w := s.world
	for _, timer := range w.kernel.Extract(func(e *kernel.Entry) bool { return e.Kind == s.timer }) {
		if w.Outcome(timer.Saga) != "" {
			s.schedule(timer)
		}
	}
}

func (s *signals) schedule(timer kernel.Entry) {
	k := s.world.kernel
	timer.At, timer.Held = max(k.Now(), s.world.plan.Scenario.Signals[timer.Key].At), false
	k.Schedule(timer)
}

// send hands a signal to the broker, where it waits if that or its receiver is down.
func (s *signals) send(timer *kernel.Entry) {
	w := s.world
	signal, vars := w.plan.Sent(timer.Saga, int(timer.Key))
	s.out.Reset()
	s.out.Signal(w.registry.Get(timer.Saga).Definition, timer.Saga, signal, vars)
	w.registry.Number(s.out.Messages)
	w.registry.Publish(s.out.Messages)
	for _, m := range s.out.Messages {
		w.network.Send(w.network.Envelope(m), 0)
	}
	w.registry.Release(timer.Saga)
}
