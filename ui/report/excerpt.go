package report

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// An excerpt has about excerptLines, and up to causeLines where that many events could each be the cause.
const excerptLines, causeLines, excerptSagas = 12, 60, 3

// Excerpt tells the part of a trace that explains a failed result: what its unexpected findings rest on, and the events
// of the same sagas around that. It is empty if the trace ends before any of those sagas begins.
func Excerpt(t *trace.Trace, r *sim.Result) Story { return storyOf(excerpt(t, r, r.Unexpected())) }

func excerpt(t *trace.Trace, r *sim.Result, findings []*trace.Finding) []Line {
	marked, cast := marks(findings), involved(t, r, findings)
	teller, raced := t.Teller(), racesOf(t, r, findings)
	var story []int
	for i := range t.Events {
		e := &t.Events[i]
		aside := e.Plumbing() && !bringsSignal(t, e) || e.Kind == trace.Found || teller.Unused(e) || e.Kind == trace.Executed && !raced.tells(i)
		if marked[i] || !aside && (e.Saga == trace.NoSaga || slices.Contains(cast, e.Saga)) {
			story = append(story, i)
		}
	}
	if !slices.ContainsFunc(story, func(i int) bool { return t.Events[i].Saga != trace.NoSaga }) && r.Plan.Sagas > excerptSagas {
		return nil
	}
	var lines []Line
	next := 0
	for _, at := range highlights(t, story, marked, raced) {
		// To say that one event was left out takes as long as to tell it.
		if at == next+1 {
			lines, next = append(lines, tell(teller, story[next], false)), at
		}
		line := tell(teller, story[at], marked[story[at]])
		line.Omitted, next = at-next, at+1
		lines = append(lines, line)
	}
	return lines
}

// involved picks a few sagas: those of the findings' first cases and those that ended wrongly, or else the first ones.
func involved(t *trace.Trace, r *sim.Result, findings []*trace.Finding) []int32 {
	var cast []int32
	add := func(run int32) {
		if run != trace.NoSaga && len(cast) < excerptSagas && !slices.Contains(cast, run) {
			cast = append(cast, run)
		}
	}
	for _, f := range findings {
		for _, i := range f.Events {
			if i < len(t.Events) {
				add(t.Events[i].Saga)
			}
		}
		if len(f.Sagas) > 0 {
			add(t.Plan.Saga(f.Sagas[0]))
		}
	}
	for _, want := range r.Plan.Scenario.Expect.Outcomes {
		if run := t.Plan.Saga(want.Saga); r.Outcome(int(run)) != want.Outcome {
			add(run)
		}
	}
	// An invariant's rows need not name the sagas that broke it, so in a counterexample all take part.
	if len(cast) == 0 || len(r.Plan.Scenario.Moves) > 0 {
		for run := range min(excerptSagas, t.Plan.Sagas) {
			add(int32(run))
		}
	}
	return cast
}

// highlights gives the places in a story that are most worth telling, in order: the marked events and faults, then races and turning points,
// then the rest, and repeats last. Among equals, the nearest to a mark wins.
func highlights(t *trace.Trace, story []int, marked map[int]bool, raced races) []int {
	type happening struct {
		kind  trace.Kind
		saga  int32
		work  *plan.Work
		fault scenarios.FaultKind
	}
	type candidate struct{ at, rank, distance int }
	var anchors []int
	for at, i := range story {
		if marked[i] {
			anchors = append(anchors, at)
		}
	}
	seen := map[happening]bool{}
	candidates := make([]candidate, len(story))
	for at, i := range story {
		e := &t.Events[i]
		c, h := candidate{at: at, distance: len(story)}, happening{e.Kind, e.Saga, e.Work, e.Fault}
		for _, anchor := range anchors {
			c.distance = min(c.distance, max(at-anchor, anchor-at))
		}
		switch {
		case marked[i], e.Fault != "" && !seen[h]:
		case raced.tells(i):
			c.rank = 1
		case seen[h] && len(e.Changes) == 0:
			c.rank = 3
		case turningPoint(e), bringsSignal(t, e), e.Kind == trace.TimedOut:
			c.rank = 1
		default:
			c.rank = 2
		}
		seen[h], candidates[at] = true, c
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, a.distance-b.distance) })
	// A story that nearly fits is told whole.
	if len(candidates) > excerptLines+3 {
		causes := len(slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.rank > 1 }))
		candidates = candidates[:min(max(causes, excerptLines), causeLines)]
	}
	var places []int
	for _, c := range candidates {
		places = append(places, c.at)
	}
	slices.Sort(places)
	return places
}

// bringsSignal says that a handler gets a signal, of which no other event tells.
func bringsSignal(t *trace.Trace, e *trace.Event) bool {
	return e.Kind == trace.Arrived && e.Message.Asks() && t.Signals(e.Message)
}

func turningPoint(e *trace.Event) bool {
	switch e.Kind {
	case trace.Committed, trace.Refused, trace.Lost, trace.Waiting, trace.Abandoned, trace.Dismissed, trace.Hung, trace.Parked, trace.DeadlinePassed, trace.Forgotten,
		trace.DecidedAlone, trace.Expired, trace.Barred, trace.Ended, trace.Awaiting, trace.Signalled, trace.Missed, trace.Caught, trace.Polled:
		return true
	}
	return e.Fault != ""
}
