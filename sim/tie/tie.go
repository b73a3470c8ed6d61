// Package tie finds the moments between two timers that are worth a stop of the clock.
//
// What is late, a signal and a start can come at any moment. That decides whether a timer which it sets going ends before or after one
// that is running. A tie is a moment from which the two would end together, so that a search can try both orders.
package tie

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Finder is told of the timers of one state, saga by saga. It serves one goroutine.
type Finder struct {
	plan  *plan.Plan
	races races
	// waits says that some action has a `wait`.
	waits bool
	// sagas has those that it has been told of. The last is the one in hand.
	sagas []timers
	// bySteps has what the steps of the saga in hand may set going, at once or when their time has run out.
	bySteps []plan.Sequel
	// Gaps has, in order, the spans with which SQL compares the distance between two stored times.
	Gaps []scenarios.Duration
}

// timers are one saga's. Coming has what would follow from its things that are held, and how soon. Running has what follows from its timers, and when.
type timers struct{ coming, running []plan.Sequel }

// NewFinder makes one.
func NewFinder(p *plan.Plan) *Finder {
	return &Finder{plan: p, races: races{plan: p}, waits: slices.ContainsFunc(p.Nodes, p.Waits)}
}

// Possible says that the plan can have ties: it has a lasting timer and another, timeouts that outlast it or a limit, or a start can meet a limit, or there is a gap.
func (f *Finder) Possible() bool {
	p := f.plan
	switch lasting := p.TimersInPlay(); len(lasting) {
	case 0:
		return p.ComparesTime() && p.Sagas > 1 || len(f.Gaps) > 0
	case 1:
		outlasts := func(a *plan.Action) bool {
			attempts := scenarios.Duration(1)
			if !a.Do.Endless() {
				attempts += scenarios.Duration(a.Do.Retries)
			}
			return a.Timeout != scenarios.Forever && a.Timeout > lasting[0].Length/attempts
		}
		return p.ComparesTime() || slices.ContainsFunc(p.Actions(), outlasts)
	default:
		return true
	}
}

// Reset begins another state.
func (f *Finder) Reset() { f.sagas = f.sagas[:0] }

func (f *Finder) inHand() *timers { return &f.sagas[len(f.sagas)-1] }

// Expect begins a saga. It takes the works whose requests can arrive at any moment, and those that may yet be asked for.
func (f *Finder) Expect(asked, unasked []*plan.Work, unstarted bool) {
	f.bySteps = f.bySteps[:0]
	for _, work := range unasked {
		f.bySteps = plan.AppendLater(f.bySteps, work.Delay(), work.Sequels...)
	}
	prompt := f.bySteps
	// Each step can wait out its time after the others have.
	for _, work := range unasked {
		if work == work.Action.Do && work.Action.Await != nil {
			f.runOut(work.Action.AwaitFor, f.bySteps)
		}
	}
	if unstarted {
		f.runOut(f.plan.Design.Deadline, prompt)
	}
	if f.plan.Precommits && len(unasked) > 0 {
		f.runOut(f.plan.Design.Patience, prompt)
	}
	f.sagas = slices.Grow(f.sagas, 1)[:len(f.sagas)+1]
	own := f.inHand()
	own.coming, own.running = append(own.coming[:0], f.bySteps...), own.running[:0]
	for _, work := range asked {
		own.coming = append(own.coming, work.Sequels...)
	}
}

func (f *Finder) runOut(span scenarios.Duration, then []plan.Sequel) {
	f.bySteps = plan.AppendLater(f.bySteps, span, plan.Sequel{})
	f.bySteps = plan.AppendLater(f.bySteps, span, then...)
}

// Running takes what follows from one of that saga's timers.
func (f *Finder) Running(end scenarios.Duration, sequels ...plan.Sequel) {
	f.inHand().running = plan.AppendLater(f.inHand().running, end, sequels...)
}

// RunningOut takes a timer at whose end that saga's steps go on.
func (f *Finder) RunningOut(end scenarios.Duration) {
	f.Running(end, plan.Sequel{})
	f.Running(end, f.bySteps...)
}

// First gives the first tie after now, or Forever. The limits are the moments at which some SQL begins to behave otherwise,
// and the stamps those at which some has stored the time.
func (f *Finder) First(now scenarios.Duration, limits, stamps []scenarios.Duration) scenarios.Duration {
	f.addReleased()
	limits = f.appendGapEnds(limits, stamps)
	first := scenarios.Forever
	for saga := range f.sagas {
		for _, coming := range f.sagas[saga].coming {
			first = min(first, f.withTimers(now, saga, coming), withLimits(now, coming, limits))
		}
	}
	return first
}

// appendGapEnds appends the moments that lie just over a gap from a time that has been stored, or that a running timer will store.
func (f *Finder) appendGapEnds(limits, stamps []scenarios.Duration) []scenarios.Duration {
	for _, gap := range f.Gaps {
		for _, at := range stamps {
			limits = append(limits, at+gap+scenarios.Millisecond)
		}
		for _, own := range f.sagas {
			for _, s := range own.running {
				if readsClock(s) {
					// A tie with a limit may come a millisecond late.
					limits = append(limits, s.At-gap-2*scenarios.Millisecond, s.At+gap+scenarios.Millisecond)
				}
			}
		}
	}
	return limits
}

func (f *Finder) withTimers(now scenarios.Duration, saga int, coming plan.Sequel) scenarios.Duration {
	first := scenarios.Forever
	for other := 0; coming.At > 0 && other < len(f.sagas); other++ {
		for _, running := range f.sagas[other].running {
			at := running.At - coming.At
			// SQL cannot tell two orders of one instant apart by their times.
			if f.races.byClock(coming, running) {
				at += scenarios.Millisecond
			}
			if now < at && at < first && f.races.between(coming, running, other == saga) {
				first = at
			}
		}
	}
	return first
}

func withLimits(now scenarios.Duration, coming plan.Sequel, limits []scenarios.Duration) scenarios.Duration {
	first := scenarios.Forever
	for _, limit := range limits {
		at := limit - coming.At
		// Other SQL may put the same limit a millisecond later.
		if coming.At > 0 {
			at += scenarios.Millisecond
		}
		if now < at && readsClock(coming) {
			first = min(first, at)
		}
	}
	return first
}

// addReleased adds, to each request that may release a `wait`, all that could then go on in any saga.
func (f *Finder) addReleased() {
	if !f.waits {
		return
	}
	before := slices.Clone(f.sagas)
	for i, waiting := range before {
		for _, releasing := range before {
			f.sagas[i].coming = f.released(f.sagas[i].coming, releasing.coming, waiting.coming)
			f.sagas[i].running = f.released(f.sagas[i].running, releasing.running, waiting.coming)
		}
	}
}

func (f *Finder) released(to, releasing, waiting []plan.Sequel) []plan.Sequel {
	for _, s := range releasing {
		if s.At > 0 && s.Work != nil && !s.Expires && f.plan.Waits(s.Work.Action.Node) {
			to = plan.AppendLater(to, s.At, plan.Sequel{})
			to = plan.AppendLater(to, s.At, waiting...)
		}
	}
	return to
}

// Leads lists, in order, each time before the end of a timer at which there may be a tie.
func (f *Finder) Leads() (all []scenarios.Duration) {
	f.Reset()
	for _, def := range f.plan.Definitions {
		f.Expect(def.Works, def.Works, true)
	}
	f.addReleased()
	var sequels []plan.Sequel
	for _, own := range f.sagas {
		sequels = plan.AppendLater(sequels, 0, own.coming...)
	}
	for _, coming := range sequels {
		for _, following := range sequels {
			if coming.At > following.At && (following.At == 0 && !coming.Expires || f.races.between(coming, following, true)) {
				all = append(all, coming.At-following.At)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
