package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// withMove is the branch with one more timed line.
func (p Point) withMove(ctx context.Context, events int, words string) (*moment.Run, error) {
	sc, err := p.branch(ctx)
	if err != nil {
		return nil, err
	}
	sc.Moves = append(sc.Moves, scenarios.Move{Line: p.stamp(events) + " " + words, Pos: p.pos()})
	return p.record(ctx, sc)
}

// releases writes down the held messages that were let go after the last line, which a later line or saga would keep waiting.
func (p Point) releases(after int) []scenarios.Move {
	held := map[uint64]bool{}
	var moves []scenarios.Move
	for i, e := range p.Events[:p.past] {
		switch {
		case (e.Kind == trace.Delayed || e.Kind == trace.Duplicated) && e.Until == scenarios.Forever:
			held[e.Flight] = true
		case e.Message != nil && held[e.Flight]:
			if delete(held, e.Flight); i >= after {
				when := p.instantBefore(i)
				moves = append(moves, scenarios.Move{Line: fmt.Sprintf("@%s+%d %s %s", when.at, when.steps, p.Plan.ID(e.Saga), e.Message.Role()), Pos: p.pos()})
			}
		}
	}
	return moves
}

const holdVerb = ": " + string(scenarios.Delay)

// Hold keeps the message back until it is delivered by hand, or nothing else is left to happen.
func (m Message) Hold() Action { return m.move(holdVerb) }

// Deliver makes the message arrive at once or, from an outbox, as soon as it is sent.
func (m Message) Deliver() Action { return m.move("") }

func (m Message) move(verb string) Action {
	const mostCopies = 8
	return func(ctx context.Context) (*moment.Run, error) {
		sc, err := m.branch(ctx)
		if err != nil {
			return nil, err
		}
		plain, err := m.record(ctx, sc)
		if err != nil {
			return nil, err
		}
		sent := m.in(plain.Events).sent
		if sent < 0 {
			return nil, fmt.Errorf("%s is never sent", m.Name())
		}
		// The past is the same in both runs, and only this one has the right future to take a stamp from.
		from := Point{plain.Teller, m.past, plain.Played, m.signalsUntil}
		events := max(m.past, stepEnd(plain.Events, sent))
		for nth := 1; nth <= mostCopies; nth++ {
			words := m.Plan.ID(m.Saga) + " " + m.Role()
			if nth > 1 {
				words += fmt.Sprintf(" #%d", nth)
			}
			r, err := from.withMove(ctx, events, words+verb)
			if err != nil {
				return nil, err
			}
			if r.Result != nil && slices.Contains(r.Result.PassedOver, r.Plan.Scenario.Moves[len(r.Plan.Scenario.Moves)-1]) {
				break
			}
			if landed := m.in(r.Events).landed; landed >= events && landed < stepEnd(r.Events, events) {
				r.Seek(r.BeatOf(landed))
				return r, nil
			}
		}
		return nil, fmt.Errorf("%s cannot be moved now: it waits for a node, or behind another message", m.Name())
	}
}

// Kill takes a node down until it is restarted.
func (p Point) Kill(node plan.NodeID) Action {
	return p.order(p.Plan.Nodes[node].Name+": kill", func(e trace.Event) bool { return e.Kind == trace.Down && e.Node == node })
}

// Restart brings a node back.
func (p Point) Restart(node plan.NodeID) Action {
	return p.order(p.Plan.Nodes[node].Name+": restart", func(e trace.Event) bool { return e.Kind == trace.Up && e.Node == node })
}

// Retry is a person trying a saga's parked work again.
func (p Point) Retry(saga int32, work *plan.Work) Action {
	return p.order(p.Plan.ID(saga)+" "+work.Role+": retry", func(e trace.Event) bool { return e.Saga == saga && e.Work != nil })
}

func (p Point) order(words string, shows func(trace.Event) bool) Action {
	return func(ctx context.Context) (*moment.Run, error) {
		r, err := p.withMove(ctx, p.past, words)
		if err != nil {
			return nil, err
		}
		moves := r.Plan.Scenario.Moves
		if r.Result != nil && slices.Contains(r.Result.PassedOver, moves[len(moves)-1]) || !landOn(r, p.past, shows) {
			return nil, errors.New("that is not possible at this moment")
		}
		return r, nil
	}
}

// Start begins one more saga. It comes a moment later, since timers go first at their instant and would change its past.
func (p Point) Start(saga string, input []scenarios.Input) Action {
	return func(ctx context.Context) (*moment.Run, error) {
		sc, err := p.branch(ctx)
		if err != nil {
			return nil, err
		}
		if sc, err = sc.WithStart(saga, p.now().at+scenarios.Duration(min(1, p.past))*scenarios.Millisecond, input...); err != nil {
			return nil, err
		}
		sc.Starts[len(sc.Starts)-1].Pos = p.pos()
		r, err := p.record(ctx, sc)
		if err == nil {
			landOn(r, p.past, func(e trace.Event) bool { return int(e.Saga) == sc.Sagas()-1 && e.Kind != trace.Sent })
		}
		return r, err
	}
}
