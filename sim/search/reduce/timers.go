package reduce

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// retrySpan is at least as long as any of a saga's works is retried before it is given up.
func retrySpan(p *plan.Plan, def *plan.Definition) (longest scenarios.Duration) {
	for _, w := range def.Works {
		if w.Endless() {
			continue
		}
		attempt := protocol.Backoff(p.Design, w, int32(w.Retries))
		if w.Action.Timeout != scenarios.Forever {
			attempt += w.Action.Timeout
		}
		attempts := scenarios.Duration(w.Retries + 1)
		if attempt > scenarios.Forever/attempts {
			return scenarios.Forever
		}
		longest = max(longest, attempts*attempt)
	}
	return longest
}

// loosens says that the far timers of a saga that is searched alone can come loose. Under a max_delay, most would then fire far too soon.
func loosens(p *plan.Plan) bool { return p.Design.MaxDelay == scenarios.Forever && p.LastingTimers() }

// HasLooseTimers says that some saga has a timer that is far enough for that.
func HasLooseTimers(p *plan.Plan) bool {
	return loosens(p) && p.AnyTimer(isFar)
}

func isFar(t plan.Timer) bool { return t.Length > kernel.Far }

// thirdTimer finds a saga with three timers that cannot come loose, or with two and retries that can run out amid them.
// A saga alone is held up from one of its own timers to the next, which gives any two of them both orders.
// Another saga can let it go in between, and so put one timer amid two others.
func thirdTimer(p *plan.Plan) *plan.Source {
	loose := loosens(p)
	for _, def := range p.Definitions {
		timers := slices.DeleteFunc(p.Timers(def), func(t plan.Timer) bool { return loose && isFar(t) })
		if !def.InPlay || len(timers) < 2 {
			continue
		}
		a, b := timers[0].Length, timers[1].Length
		closest := min(a, b, max(a-b, b-a))
		if len(timers) > 2 || closest <= retrySpan(p, def) {
			return timers[len(timers)-1].Source
		}
	}
	return nil
}

// longestHoldUp is at least as long as one fault can hold a saga up by its retries, its redeliveries or its max_delay.
func longestHoldUp(p *plan.Plan) scenarios.Duration {
	longest := p.Design.Redeliver
	// A leap by a multiple of Far loses nothing of a far timer's place.
	if late := p.Design.MaxDelay; late != scenarios.Forever && late%kernel.Far != 0 {
		longest = max(longest, late)
	}
	for _, def := range p.Definitions {
		if !def.InPlay {
			continue
		}
		longest = max(longest, retrySpan(p, def))
		for _, step := range def.Steps {
			if step.Timeout != scenarios.Forever {
				longest = max(longest, step.Timeout+p.Design.Backoff)
			}
		}
	}
	return longest
}

// rivalTimer finds a far timer that can end little before or after others in a row, or amid retries in a row.
// Which comes first then goes by when each was set, which is lost where a far timer is known only by its place.
// Each fault can have a timer set once more.
func rivalTimer(p *plan.Plan) *plan.Source {
	var far []plan.Timer
	var near scenarios.Duration
	for _, t := range p.TimersInPlay() {
		if isFar(t) {
			far = append(far, t)
		} else {
			near += t.Length
		}
	}
	times := scenarios.Duration(1)
	if explore := p.Scenario.Explore; explore != nil {
		times += scenarios.Duration(explore.Faults)
	}
	holdUp := longestHoldUp(p)
	for _, t := range far {
		shorter := slices.DeleteFunc(slices.Clone(far), func(o plan.Timer) bool { return o.Length >= t.Length })
		slack := times * (near + min(holdUp, t.Length))
		if near > 0 || len(shorter) > 0 {
			slack = max(slack, times*near+kernel.Little)
		}
		like := slices.DeleteFunc(slices.Clone(far), func(o plan.Timer) bool { return o.Length != t.Length })
		// A near timer can be set as the first of two like ones ends, or decide whether both are set in one instant.
		twins := near > 0 && !t.Marks && (len(like) > 1 || p.Sagas > 1)
		if twins || meet(spans(p, like, times), spans(p, shorter, times), slack) {
			return t.Source
		}
	}
	return nil
}

// spans lists, in order, how far apart some timers can put two moments: each may be added or taken away, as often as it can be set.
// It gives nil if those are too many, or too long, to tell.
func spans(p *plan.Plan, timers []plan.Timer, times scenarios.Duration) []scenarios.Duration {
	const most = 10_000
	all := []scenarios.Duration{0}
	for _, t := range timers {
		often := times
		if t.Coordinators && !p.Forgetful() {
			often = min(times, scenarios.Duration(p.Sagas))
		}
		if t.Length > (scenarios.Forever/2-slices.Max(all))/often {
			return nil
		}
		for _, span := range all {
			for n := range often {
				all = append(all, span+(n+1)*t.Length, span-(n+1)*t.Length)
			}
		}
		slices.Sort(all)
		if all = slices.Compact(all); len(all) > most {
			return nil
		}
	}
	return all
}

// meet says that one of some spans above zero may be within a slack of one of the others.
func meet(spans, others []scenarios.Duration, slack scenarios.Duration) bool {
	return spans == nil || others == nil || slices.ContainsFunc(spans, func(span scenarios.Duration) bool {
		next, _ := slices.BinarySearch(others, span-slack)
		return span > 0 && next < len(others) && others[next] <= span+slack
	})
}

// againstDeadTimers finds what could make the moment matter at which a far timer ends in vain, other than as a tie does:
// a mark that retries can outlast, or something that goes by the time of day.
func againstDeadTimers(p *plan.Plan) *plan.Source {
	brief := max(kernel.Far, longestHoldUp(p))
	for _, t := range p.TimersInPlay() {
		if t.Marks && t.Length <= brief {
			return t.Source
		}
	}
	return cmp.Or(p.FirstJob(), setting(p, "reconcile", protocol.Sweeps(p)), ownFault(p, scenarios.Fault.TakesTime))
}
