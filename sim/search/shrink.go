package search

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
)

// shrinkBudget is the most sagas that shrinking may play for one finding. It counts work and not time, so that the result is always the same.
const shrinkBudget = 1_000_000

type shrinker struct {
	*survey
	key    trace.Key
	best   *scenarios.Scenario
	budget int
}

// shrink takes sagas and faults out of a random run for as long as it keeps its finding.
func (s *survey) shrink(run *scenarios.Scenario, key trace.Key) (sim.Counterexample, error) {
	sh := &shrinker{survey: s, key: key, best: s.blank(key), budget: shrinkBudget}
	sh.best.Seed = run.Seed
	for _, dealt := range run.Faults[len(sh.best.Faults):] {
		sh.best.Faults = append(sh.best.Faults, dealt.Optional())
	}
	for size := 0; size != sh.best.Sagas()+len(sh.best.Faults); {
		size = sh.best.Sagas() + len(sh.best.Faults)
		sh.fewerSagas()
		sh.pin()
		sh.fewerFaults()
	}
	faults := 0
	for _, f := range sh.best.Faults {
		if !slices.ContainsFunc(s.plan.Scenario.Faults, func(own scenarios.Fault) bool { return own.Optional() == f }) {
			faults++
		}
	}
	return s.replay(sh.best, key, faults)
}

// accepts keeps a changed copy of the best scenario if that still has the finding.
func (sh *shrinker) accepts(change func(*scenarios.Scenario)) bool {
	sc := *sh.best
	change(&sc)
	sh.budget -= sc.Sagas()
	if sh.budget < 0 || sh.interrupt() != nil || sc.Sagas() == 0 || sh.shows(&sc, sh.key, sim.Options{}) == nil {
		return false
	}
	sh.best = &sc
	return true
}

// halve tries to remove ever smaller stretches of a list, whose length falls as it succeeds.
func (sh *shrinker) halve(length func() int, without func(sc *scenarios.Scenario, from, to int)) {
	for size := length(); size > 0; size /= 2 {
		for from := 0; from < length() && sh.budget > 0; {
			if !sh.accepts(func(sc *scenarios.Scenario) { without(sc, from, min(from+size, length())) }) {
				from += size
			}
		}
	}
}

func (sh *shrinker) fewerFaults() {
	sh.halve(func() int { return len(sh.best.Faults) }, func(sc *scenarios.Scenario, from, to int) {
		sc.Faults = slices.Concat(sc.Faults[:from], sc.Faults[to:])
	})
}

// fewerSagas leaves each saga its id and its time, and with them its input and its luck.
func (sh *shrinker) fewerSagas() {
	sh.halve(func() int { return sh.best.Sagas() }, func(sc *scenarios.Scenario, from, to int) {
		var kept []scenarios.Start
		gone := map[string]bool{}
		for _, start := range sc.Starts {
			lo, hi := min(max(from, 0), start.Count), min(max(to, 0), start.Count)
			for _, part := range [...][2]int{{0, lo}, {hi, start.Count}} {
				if part[0] < part[1] {
					kept = append(kept, stretch(start, part[0], part[1]))
				}
			}
			for i := lo; i < hi; i++ {
				gone[start.ID(i)] = true
			}
			from, to = from-start.Count, to-start.Count
		}
		sc.Starts = kept
		sc.Faults = slices.DeleteFunc(slices.Clone(sc.Faults), func(f scenarios.Fault) bool { return gone[f.Saga] })
		sc.Signals = sc.SignalsLeft()
	})
}

func stretch(start scenarios.Start, from, to int) scenarios.Start {
	start.First, start.At, start.Count = start.First+from, start.At+scenarios.Duration(from)*start.Every, to-from
	if start.Count == 1 {
		start.Every = 0
	}
	return start
}

// pin replaces the faults that have a chance by one scripted fault for each of their hits.
func (sh *shrinker) pin() {
	r := sh.shows(sh.best, sh.key, sim.Options{Draws: true})
	chancy := func(f scenarios.Fault) bool { return f.Random && f.Chance < 1 }
	if r == nil || !slices.ContainsFunc(sh.best.Faults, chancy) {
		return
	}
	var pinned []scenarios.Fault
	for _, draw := range r.Draws {
		f, m := sh.best.Faults[draw.Fault], draw.Message
		f.At = m.Target()
		// An error or a reject strikes a work, though a start has brought it.
		if f.Kind == scenarios.Error || f.Kind == scenarios.Reject {
			f.At = m.Work.Target()
		}
		if f.At.Name == scenarios.AnyRole {
			return // No role names it.
		}
		f.Saga, f.Skip, f.Times, f.Chance = r.Plan.ID(m.Saga), draw.Skip, 1, 1
		pinned = append(pinned, f)
	}
	sh.accepts(func(sc *scenarios.Scenario) {
		sc.Faults = append(slices.DeleteFunc(slices.Clone(sc.Faults), chancy), pinned...)
	})
}
