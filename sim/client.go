package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// client starts the scenario's sagas. All that it has yet to do is on the agenda.
type client struct {
	world *World
	// series starts a saga and sets the timer of the next in its group, so that a million starts are one entry. single starts one.
	series, single kernel.TimerKind
	// planned lets an untimed run move the clock to a saga's `at`.
	planned kernel.TimerKind
	signals signals
}

func (c *client) define(w *World) {
	c.world = w
	role := func(*kernel.Entry) string { return scenarios.StartRole }
	startsAt := func(timer *kernel.Entry) scenarios.Duration { return w.plan.StartsAt(timer.Saga) }
	c.series = w.kernel.Define(kernel.TimerType{Class: kernel.Start, Fire: c.startSeries, Role: role})
	c.single = w.kernel.Define(kernel.TimerType{
		Class: kernel.Start, Fire: c.start, Role: role,
		Identity: func(timer *kernel.Entry) uint64 { return uint64(startsAt(timer)) },
	})
	c.planned = w.kernel.Define(kernel.TimerType{
		Class: kernel.Planned, Role: role,
		Fire: func(timer *kernel.Entry) {
			w.kernel.AdvanceTo(startsAt(timer))
			w.kernel.Progress()
		},
		Cancelled: func(timer *kernel.Entry) bool {
			return w.Outcome(timer.Saga) != "" || startsAt(timer) <= w.kernel.Now()
		},
	})
	c.signals.define(w)
}

// schedule sets the first timers of a run.
func (c *client) schedule() {
	p, k := c.world.plan, c.world.kernel
	if !k.Untimed() {
		for _, g := range p.Groups {
			k.Schedule(k.NewTimer(kernel.Timer{Kind: c.series}, g.Base, g.At))
		}
		return
	}
	for saga := range int32(p.Sagas) {
		start := k.NewTimer(kernel.Timer{Kind: c.single}, saga, scenarios.Forever)
		start.Held = true
		k.Schedule(start)
		c.signals.offer(saga)
		// Only SQL could tell that the clock has moved.
		if p.Clock && p.StartsAt(saga) > 0 {
			k.Schedule(kernel.Entry{Timer: kernel.Timer{Kind: c.planned}, Saga: saga, At: scenarios.Forever, Held: true})
		}
	}
}

// keepTimes gives the sagas that an untimed run has not started their own times.
func (c *client) keepTimes() {
	p, k := c.world.plan, c.world.kernel
	for _, start := range k.Extract(func(e *kernel.Entry) bool { return e.Kind == c.single }) {
		start.At, start.Held = max(k.Now(), p.StartsAt(start.Saga)), false
		k.Schedule(start)
	}
	c.signals.keepTimes()
}

func (c *client) startSeries(timer *kernel.Entry) {
	p := c.world.plan
	// The next keeps this one's Seq, so that starts which are due together go in file order.
	next := *timer
	next.Saga++
	if g := p.Group(timer.Saga); next.Saga < g.Base+int32(g.Count) {
		next.At = p.StartsAt(next.Saga)
		c.world.kernel.Schedule(next)
	}
	c.start(timer)
}

func (c *client) start(timer *kernel.Entry) {
	w := c.world
	s := w.registry.Launch(timer.Saga)
	c.signals.launched(s.Index)
	// Only the end of the run shows that no job has an event left for it.
	if s.Definition.Watched {
		w.registry.Retain(s.Index)
	}
	w.faults.NoteOverlap()
	call := w.network.Call(startOf(w.plan, s))
	if w.kernel.Untimed() {
		w.deliverNow(call)
	} else {
		w.kernel.Schedule(call)
	}
}

func startOf(p *plan.Plan, s *plan.Saga) *protocol.Message {
	m := &protocol.Message{Kind: protocol.Start, Saga: s.Index, From: p.Client, To: p.Coordinator, Vars: s.Input}
	def := s.Definition
	if def.First == nil {
		return m
	}
	m.To, m.Work = def.First.Node.ID, def.First.Do
	if i := slices.IndexFunc(def.Started, func(l plan.Listener) bool { return l.Handler == def.First }); i >= 0 {
		m.Slot = def.Started[i].Slot
	}
	return m
}
