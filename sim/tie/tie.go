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
	// coming has what would follow from the things that are held, and how soon. running has what follows from the timers, and when.
	coming, running []plan.Sequel
	// bySteps has what the steps of the saga in hand may set going, at once or when their time has run out.
	bySteps []plan.Sequel
}

// NewFinder makes one.
func NewFinder(p *plan.Plan) *Finder { return &Finder{plan: p, races: races{plan: p}} }

// Possible says that the plan can have ties: it has two kinds of lasting timer, or one and SQL that compares the time.
func (f *Finder) Possible() bool {
	another := f.plan.ComparesTime()
	return f.plan.AnyTimer(func(plan.Timer) bool {
		second := another
		another = true
		return second
	})
}

// Reset begins another state.
func (f *Finder) Reset() { f.coming, f.running = f.coming[:0], f.running[:0] }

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
	f.coming = append(f.coming, f.bySteps...)
	for _, work := range asked {
		f.coming = append(f.coming, work.Sequels...)
	}
}

func (f *Finder) runOut(span scenarios.Duration, then []plan.Sequel) {
	f.bySteps = plan.AppendLater(f.bySteps, span, plan.Sequel{})
	f.bySteps = plan.AppendLater(f.bySteps, span, then...)
}

// Running takes what follows from one of that saga's timers.
func (f *Finder) Running(end scenarios.Duration, sequels ...plan.Sequel) {
	f.running = plan.AppendLater(f.running, end, sequels...)
}

// RunningOut takes a timer at whose end that saga's steps go on.
func (f *Finder) RunningOut(end scenarios.Duration) {
	f.Running(end, plan.Sequel{})
	f.Running(end, f.bySteps...)
}

// First gives the first tie after now and up to last, or Forever. The limits are the moments at which some SQL begins to behave otherwise.
func (f *Finder) First(now, last scenarios.Duration, limits []scenarios.Duration) scenarios.Duration {
	f.running = f.withReleased(f.running)
	f.coming = f.withReleased(f.coming)
	first := scenarios.Forever
	sooner := func(at scenarios.Duration) bool { return now < at && at <= last && at < first }
	for _, coming := range f.coming {
		if coming.At == 0 {
			continue
		}
		for _, running := range f.running {
			if at := running.At - coming.At; sooner(at) && f.races.between(coming, running) {
				first = at
			}
		}
		// A limit has no two orders, and other SQL may put the same one a millisecond later.
		for _, limit := range limits {
			if at := limit - coming.At + scenarios.Millisecond; sooner(at) && readsClock(coming) {
				first = at
			}
		}
	}
	return first
}

// withReleased adds, to each request that may release a `wait`, all that could then go on.
func (f *Finder) withReleased(sequels []plan.Sequel) []plan.Sequel {
	for _, s := range sequels {
		if s.At > 0 && s.Work != nil && !s.Expires && f.plan.Waits(s.Work.Action.Node) {
			sequels = plan.AppendLater(sequels, s.At, plan.Sequel{})
			sequels = plan.AppendLater(sequels, s.At, f.coming...)
		}
	}
	return sequels
}

// Leads lists, in order, each time before the end of a timer at which there may be a tie.
func (f *Finder) Leads() (all []scenarios.Duration) {
	f.Reset()
	for _, def := range f.plan.Definitions {
		f.Expect(def.Works, def.Works, true)
	}
	sequels := f.withReleased(plan.AppendLater(nil, 0, f.coming...))
	for _, coming := range sequels {
		for _, following := range sequels {
			if coming.At > following.At && (following.At == 0 && !coming.Expires || f.races.between(coming, following)) {
				all = append(all, coming.At-following.At)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
