package edit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// Faults lists those that can strike the message.
func (m Message) Faults() []scenarios.Fault {
	faults, landed := m.conceivable(), follow(m.Events, m.event).landed
	if !m.final() {
		return faults
	}
	return slices.DeleteFunc(faults, func(f scenarios.Fault) bool { return landed < 0 || !reaches(f, m.Events, landed) })
}

// reaches says that the message which lands at that event gets to where a fault strikes and does not meet it anyway.
func reaches(f scenarios.Fault, events []trace.Event, landed int) bool {
	landing, step := &events[landed], events[landed:stepEnd(events, landed)]
	handled := landing.Kind == trace.Arrived || landing.Kind == trace.Resumed
	stopped := func(kinds ...trace.Kind) bool {
		return slices.ContainsFunc(step, func(e trace.Event) bool { return e.Message == landing.Message && slices.Contains(kinds, e.Kind) })
	}
	switch {
	case slices.ContainsFunc(events[landed-1:], struck(f, events, landed)):
		return false
	case f.Kind == scenarios.Drop, f.Kind == scenarios.Duplicate, f.Kind == scenarios.Delay:
		return handled || landing.Kind == trace.Delayed
	case f.Kind == scenarios.Error, f.Kind == scenarios.Reject:
		ends := stopped(trace.Repeated, trace.Barred, trace.Skipped, trace.Joined, trace.Waiting, trace.TurnedAway, trace.Failed, trace.Released)
		return handled && !heldBefore(f, events, landed) && (!ends || runsFirst(f, step))
	}
	return handled && !stopped(trace.TurnedAway)
}

// runsFirst says that one transaction runs the step that a fault aims at, whatever stops it later.
func runsFirst(f scenarios.Fault, move []trace.Event) bool {
	return move[0].Work == nil && slices.ContainsFunc(move, func(e trace.Event) bool { return e.Kind == trace.Executed && e.Work.Target() == f.At })
}

// heldBefore says that the message is held back for a signal before it comes to the step that a fault aims at.
func heldBefore(f scenarios.Fault, events []trace.Event, landed int) bool {
	for _, e := range events[landed:stepEnd(events, handlingEnd(events, landed))] {
		if e.Kind == trace.Awaiting && e.Saga == events[landed].Saga {
			earlier := e.Work.Action.Definition.Steps[:e.Work.Action.Index]
			return !slices.ContainsFunc(earlier, func(step *plan.Action) bool { return step.Name == f.At.Name })
		}
	}
	return false
}

// conceivable lists the faults for a message of its kind.
func (m Message) conceivable() []scenarios.Fault {
	if m.Kind == protocol.Signal && !fault.Travels(m.Plan, m.Message) {
		return nil
	}
	var faults []scenarios.Fault
	for _, f := range fault.Aims(m.Plan, m.Message) {
		f.Pos = m.pos()
		inNetwork := f.Kind == scenarios.Drop || f.Kind == scenarios.Delay || f.Kind == scenarios.Duplicate
		// The rows of a `for_each` all give the same fault.
		if inNetwork && !m.InNetwork() || slices.Contains(faults, f) || slices.Contains(m.ran, f.At.Name) {
			continue
		}
		if f.Kind == scenarios.Delay {
			f.By = m.lateness()
		}
		faults = append(faults, f)
		if f.Kind == scenarios.Error {
			f.Times = scenarios.Endless
			faults = append(faults, f)
		}
	}
	return faults
}

// lateness outlasts the wait for an answer, since a shorter delay changes little.
func (m Message) lateness() scenarios.Duration {
	for _, w := range []*plan.Work{m.Work, m.Cause} {
		if w != nil && w.Action.Timeout > 0 && w.Action.Timeout <= scenarios.MaxDuration/2 {
			return 2 * w.Action.Timeout
		}
	}
	return 2 * scenarios.Second
}

// Strike adds one of the message's Faults to the scenario, aimed at this very occurrence.
func (m Message) Strike(f scenarios.Fault) Action {
	return func(ctx context.Context) (*moment.Run, error) {
		sc, err := m.branch(ctx)
		if err != nil {
			return nil, err
		}
		if f.Skip, err = m.occurrence(ctx, sc, f); err != nil {
			return nil, err
		}
		sc.Faults = append(slices.Clip(sc.Faults), f)
		r, err := m.record(ctx, sc)
		if err != nil {
			return nil, err
		}
		if way := m.in(r.Events); way.landed < 0 || !landOn(r, way.landed-1, struck(f, r.Events, way.landed)) {
			return nil, m.missed(f)
		}
		return r, nil
	}
}

func (m Message) missed(f scenarios.Fault) error {
	return fmt.Errorf("%s does not get to where the %s would strike", m.Name(), f.Kind)
}

// struck tells the event by which a fault shows on the message that landed at event i.
func struck(f scenarios.Fault, events []trace.Event, i int) func(trace.Event) bool {
	landing, end := events[i], events[handlingEnd(events, i)]
	return func(e trace.Event) bool {
		if f.Kind == scenarios.Timeout {
			return e.Fault == f.Kind && e.Saga == landing.Saga && e.Message.Cause == landing.Work && e.Message.Attempt == landing.Message.Attempt
		}
		// One transaction has many steps, and another of them may have such a fault.
		elsewhere := landing.Work == nil && (e.Kind == trace.Failed || e.Kind == trace.Refused) && e.Work.Target() != f.At
		return e.Fault == f.Kind && !elsewhere && (e.Move == landing.Move || e.Move == end.Move)
	}
}

var errStruckAlready = errors.New("the scenario has that fault there already")

// occurrence counts what the fault must skip. The engine does the counting, for a fault that all but surely draws and never strikes.
func (m Message) occurrence(ctx context.Context, sc *scenarios.Scenario, f scenarios.Fault) (skip int, err error) {
	probe, probing := f, *sc
	probe.Times, probe.Random, probe.Chance = 0, true, math.Nextafter(1, 0)
	probing.Faults = append(slices.Clip(sc.Faults), probe)
	r, err := moment.Record(ctx, sc)
	if err != nil {
		return 0, err
	}
	landed := m.in(r.Events).landed
	switch {
	case landed < 0:
		return 0, m.missed(f)
	case slices.ContainsFunc(r.Events[landed-1:], struck(f, r.Events, landed)):
		return 0, errStruckAlready
	case !reaches(f, r.Events, landed):
		return 0, m.missed(f)
	}
	// The run stops once the message has been handled, so the message's own occurrence is the last that it has.
	options := sim.Options{Draws: true, Until: max(1, r.Events[handlingEnd(r.Events, landed)].At)}
	err = moment.Replay(ctx, &probing, options, landed+1, func(w *sim.World) error {
		result, err := w.Run()
		if err != nil {
			return err
		}
		seen := 0
		for _, s := range result.Draws {
			if s.Fault != len(sc.Faults) {
				continue
			}
			seen++
			if s.Message == result.Events[landed].Message || m.Plan.OneTransaction() {
				skip = seen - 1
			}
		}
		return nil
	})
	return skip, err
}
