// Package edit turns what a user does at a moment of a run into a scenario, and checks by a rerun that it does just that.
package edit

import (
	"context"
	"errors"
	"math"
	"slices"
	"sort"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
	"sagasim/store"
	"sagasim/ui/moment"
)

// byHand and a stamp make the Pos.File of what the user adds. So any copy of a scenario still tells what is theirs, and since when.
const byHand = "your action "

func mine(pos scenarios.Pos) bool { return strings.HasPrefix(pos.File, byHand) }

// Point is a moment of a run. It stays good, on any goroutine, while the cursor moves on.
type Point struct {
	trace.Teller
	// past is how many events have happened, and played is the run's Played.
	past   int
	played []int
	// signalsUntil spares the user's signals up to that time, for an action on one of them.
	signalsUntil scenarios.Duration
}

// Action changes what happens after a point. It gives the new run, with the cursor where the change shows.
type Action func(context.Context) (*moment.Run, error)

// At is the point at a run's cursor. At the end it lies before the findings that only the end brings.
// Inside a transaction that takes no time, it lies before that.
func At(r *moment.Run) Point {
	past := r.Settled()
	if past > 0 {
		last := r.Events[past-1].Move
		first := sort.Search(past, func(i int) bool { return r.Events[i].Move >= last })
		if r.Events[first].Kind == trace.Found {
			past = first
		}
	}
	return Point{Teller: r.Teller, past: past, played: r.Played}
}

// stamp names the moment after so many events.
func (p Point) stamp(events int) string {
	if events == 0 {
		return "@0ms+0"
	}
	return p.Stamp(events - 1)
}

func (p Point) pos() scenarios.Pos { return scenarios.Pos{File: byHand + p.stamp(p.past)} }

// later says that the user added something at this point or after it.
func (p Point) later(pos scenarios.Pos) bool {
	made, _ := instantOf(strings.TrimPrefix(pos.File, byHand))
	return mine(pos) && !made.before(p.now())
}

// movesSoFar is the lines that have been played, and the first event after the last of them.
func (p Point) movesSoFar() (moves []scenarios.Move, after int) {
	var last instant
	timed := false
	for i, move := range p.Plan.Scenario.Moves {
		when, stamped := instantOf(move.Line)
		switch timed = timed || stamped; {
		case !timed && i < len(p.played) && p.played[i] <= p.past && p.past > 0:
			after = p.played[i]
		case !timed:
			return moves, after
		default:
			if !stamped {
				when = instant{last.at, min(last.steps, math.MaxInt-1) + 1}
			}
			if last = when; !when.before(p.now()) {
				return moves, after
			}
			for after < p.past && !when.before(p.instantBefore(after)) {
				after = stepEnd(p.Events, after)
			}
		}
		moves = append(moves, move)
	}
	return moves, after
}

// stepEnd is the first event after the step of event i.
func stepEnd(events []trace.Event, i int) int {
	end := i
	for end < len(events) && events[end].Move == events[i].Move {
		end++
	}
	return end
}

// final says that nothing of the user's lies after the point, so that the rest of this run tells what an action there will meet.
func (p Point) final() bool {
	sc := p.Plan.Scenario
	played, _ := p.movesSoFar()
	faults := slices.ContainsFunc(sc.Faults, func(f scenarios.Fault) bool { return p.later(f.Pos) })
	return len(played) == len(sc.Moves) && !faults && !slices.ContainsFunc(sc.Signals, p.withdrawn)
}

// branch is the scenario without what was to be done after the point.
func (p Point) branch(ctx context.Context) (*scenarios.Scenario, error) {
	sc := *p.Plan.Scenario
	played, after := p.movesSoFar()
	sc.Moves = append(played, p.releases(after)...)
	sc.Starts = slices.DeleteFunc(slices.Clone(sc.Starts), func(s scenarios.Start) bool { return p.later(s.Pos) })
	sc.Signals = slices.DeleteFunc(sc.SignalsLeft(), p.withdrawn)
	for i, f := range slices.Backward(sc.Faults) {
		if !p.later(f.Pos) {
			continue
		}
		// Under another design a fault can strike earlier than it was added, and is then part of the past.
		without := sc
		without.Faults = slices.Concat(sc.Faults[:i], sc.Faults[i+1:])
		err := moment.Replay(ctx, &without, sim.Options{}, p.past, func(w *sim.World) error {
			if p.keptBy(w.Trace().Events) {
				sc = without
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return &sc, nil
}

// keptBy says that another run has the same past. The numbers of flights are left aside, since one more saga shifts them all.
func (p Point) keptBy(events []trace.Event) bool {
	return len(events) >= p.past && slices.EqualFunc(p.Events[:p.past], events[:p.past], func(a, b trace.Event) bool {
		a.Flight, b.Flight = 0, 0
		return trace.Digest(store.Hash{}, &a) == trace.Digest(store.Hash{}, &b)
	})
}

var errPastChanged = errors.New("that would change what has already happened")

// record plays an edited scenario, and refuses it if it has another past.
func (p Point) record(ctx context.Context, sc *scenarios.Scenario) (*moment.Run, error) {
	r, err := moment.Record(ctx, sc)
	if err == nil && !p.keptBy(r.Events) {
		return nil, errPastChanged
	}
	return r, err
}

// landOn puts the cursor on the first event from i on that passes, and says whether there was one.
func landOn(r *moment.Run, i int, passes func(trace.Event) bool) bool {
	n := slices.IndexFunc(r.Events[i:], passes)
	r.Seek(r.BeatOf(i + max(0, n)))
	return n >= 0
}
