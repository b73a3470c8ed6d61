package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/clock"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/tie"
	"sagasim/sim/trace"
)

// ties lets an untimed run wait for the moments that package tie finds.
type ties struct {
	*tie.Finder
	world    *World
	timer    kernel.TimerKind
	possible bool
}

func (t *ties) define(w *World) {
	t.Finder, t.world = tie.NewFinder(w.plan), w
	t.timer = w.kernel.Define(kernel.TimerType{
		Class: kernel.Pause, Verb: scenarios.WaitVerb,
		Fire: func(*kernel.Entry) {
			w.kernel.WaitUntil(t.next())
			t.offer()
		},
	})
}

// prepare works out what only a search needs.
func (t *ties) prepare() {
	if t.Gaps = clock.Gaps(t.world.plan); len(t.Gaps) > 0 {
		t.world.databases.KeepsStamps = t.Gaps[len(t.Gaps)-1]
	}
	t.possible = t.Possible()
}

func (t *ties) offer() {
	if t.possible {
		t.world.kernel.Schedule(kernel.Entry{Timer: kernel.Timer{Kind: t.timer}, At: scenarios.Forever, Saga: trace.NoSaga, Held: true, Background: true})
	}
}

// Tie finds the entry that lets time pass until the next one, if there is one before the next timer.
func (x *Explorer) Tie() (entry int, found bool) {
	agenda := x.Agenda()
	for i := range agenda {
		if x.IsTie(&agenda[i]) {
			return i, x.ties.next() != scenarios.Forever
		}
	}
	return 0, false
}

// IsTie says that an entry only lets time pass until a tie.
func (x *Explorer) IsTie(e *kernel.Entry) bool { return e.Kind == x.ties.timer }

// next is the first tie up to the next timer, or Forever.
func (t *ties) next() scenarios.Duration {
	w := t.world
	now, last := w.kernel.Now(), w.kernel.LastMoment()
	// The first start is where time begins.
	if last == now || w.registry.Launched() == 0 {
		return scenarios.Forever
	}
	t.Reset()
	for saga := range int32(w.plan.Sagas) {
		p := w.foresee(saga)
		t.Expect(p.asked, p.unasked, p.unstarted)
		for e := range w.kernel.Running {
			if e.Saga == saga && e.At > now {
				t.take(e)
			}
		}
	}
	var limits []scenarios.Duration
	if w.plan.ComparesTime() {
		limits = w.limits.ahead()
	}
	if first := t.First(now, limits, w.databases.Stamps()); first <= last {
		return first
	}
	return scenarios.Forever
}

// take tells the finder of a timer that is running.
func (t *ties) take(e *kernel.Entry) {
	w := t.world
	switch call, log := w.coordinator.CallOf(e), w.coordinator.Log(e.Saga); {
	case w.services.Expires(e):
		t.Running(e.At, plan.Sequel{Work: w.services.WorkOf(e), Expires: true})
	case forHandler(e):
		t.Running(e.At, e.Message.Work.Sequels...)
	// What a retry sets going, the attempt that is late would too.
	case e.Message != nil:
		t.Running(e.At, plan.Sequel{})
	case call != nil && log.AsksAgain(w.plan, call):
		t.Running(e.At, plan.Sequel{})
		if after := log.LastTimeout(w.plan, call); after < scenarios.Forever-e.At {
			t.RunningOut(e.At + after)
		}
	default:
		t.RunningOut(e.At)
	}
}
