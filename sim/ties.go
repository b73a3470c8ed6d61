package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// What is late, and a signal or a start, can come at any moment between two timers. That decides whether a timer which it sets going
// ends before or after one that is running. So a search also lets it come at each tie: a moment from which the two would end together.

// ties finds those moments.
type ties struct {
	world *World
	timer kernel.TimerKind
	// coming is room for what would follow from the things that are held, and how soon. running has what follows from the timers, and when.
	coming, running []plan.Sequel
	// bySteps has what one saga's steps may set going, at once or when a wait has run out.
	bySteps []plan.Sequel
}

func (t *ties) define(w *World) {
	t.world = w
	t.timer = w.kernel.Define(kernel.TimerType{
		Class: kernel.Pause, Verb: scenarios.WaitVerb,
		Fire: func(*kernel.Entry) {
			w.kernel.WaitUntil(t.next())
			t.offer()
		},
	})
}

// offer lets an untimed run wait for ties, if its timers can have any.
func (t *ties) offer() {
	if w := t.world; w.plan.SeveralTimers() {
		w.kernel.Schedule(kernel.Entry{Timer: kernel.Timer{Kind: t.timer}, At: scenarios.Forever, Saga: trace.NoSaga, Held: true, Background: true})
	}
}

// Tie finds the entry that lets time pass until the next one, if there is one before the next timer.
func (x *Explorer) Tie() (entry int, found bool) {
	agenda := x.Agenda()
	for i := range agenda {
		if agenda[i].Kind == x.ties.timer {
			return i, x.ties.next() != scenarios.Forever
		}
	}
	return 0, false
}

// next is the first tie up to the next timer, or Forever.
func (t *ties) next() scenarios.Duration {
	now, last := t.world.kernel.Now(), t.world.kernel.LastMoment()
	if last == now {
		return scenarios.Forever
	}
	t.coming, t.running = t.coming[:0], t.running[:0]
	for saga := range int32(t.world.plan.Sagas) {
		t.add(saga)
	}
	first := scenarios.Forever
	for _, coming := range t.coming {
		for _, running := range t.running {
			if at := running.At - coming.At; now < at && at <= last && coming.At > 0 && coming.Races(running) {
				first = min(first, at)
			}
		}
	}
	return first
}

// add takes the timers of one saga.
func (t *ties) add(saga int32) {
	w := t.world
	p := w.foresee(saga)
	t.foreseeSteps(p)
	t.coming = append(t.coming, t.bySteps...)
	for _, work := range p.asked {
		t.coming = append(t.coming, work.Sequels...)
	}
	for e := range w.kernel.Running {
		switch {
		case e.Saga != saga || e.At <= w.kernel.Now():
		case w.services.Expires(e):
			t.running = append(t.running, plan.Sequel{At: e.At, Work: w.services.WorkOf(e), Expires: true})
		case forHandler(e):
			t.running = plan.AppendLater(t.running, e.At, e.Message.Work.Sequels...)
		case w.retries(e):
			t.running = append(t.running, plan.Sequel{At: e.At})
		default:
			t.running = plan.AppendLater(append(t.running, plan.Sequel{At: e.At}), e.At, t.bySteps...)
		}
	}
}

// retries says that an entry brings a message again, or is the timeout or the backoff of a call.
func (w *World) retries(e *kernel.Entry) bool {
	step := w.coordinator.CallOf(e)
	return e.Message != nil || step != nil && !w.coordinator.Log(e.Saga).Awaiting(step)
}

// foreseeSteps works out bySteps.
func (t *ties) foreseeSteps(p *prospect) {
	t.bySteps = t.bySteps[:0]
	for _, work := range p.unasked {
		t.bySteps = plan.AppendLater(t.bySteps, work.Delay(), work.Sequels...)
	}
	prompt := t.bySteps
	wait := func(span scenarios.Duration) {
		t.bySteps = plan.AppendLater(t.bySteps, span, plan.Sequel{})
		t.bySteps = plan.AppendLater(t.bySteps, span, prompt...)
	}
	design := t.world.plan.Design
	if p.unstarted {
		wait(design.Deadline)
	}
	if t.world.plan.Precommits && len(p.unasked) > 0 {
		wait(design.Patience)
	}
	for _, work := range p.unasked {
		if work == work.Action.Do && work.Action.Await != nil {
			wait(work.Action.AwaitFor)
		}
	}
}

// leads lists, in order, each time before the end of a timer at which there may be a tie.
func (t *ties) leads() (all []scenarios.Duration) {
	var sequels []plan.Sequel
	for _, def := range t.world.plan.Definitions {
		t.foreseeSteps(&prospect{unasked: def.Works, unstarted: true})
		sequels = plan.AppendLater(sequels, 0, t.bySteps...)
		for _, work := range def.Works {
			sequels = plan.AppendLater(sequels, 0, work.Sequels...)
		}
	}
	for _, coming := range sequels {
		for _, following := range sequels {
			if coming.At > following.At && coming.Races(following) {
				all = append(all, coming.At-following.At)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
