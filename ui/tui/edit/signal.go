package edit

import (
	"context"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// Signal sends one to the saga with an id. Like a start, it comes a moment later, so that it cannot change the past.
func (p Point) Signal(saga, name string, input []scenarios.Input) Action {
	return func(ctx context.Context) (*moment.Run, error) {
		sc, err := p.branch(ctx)
		if err != nil {
			return nil, err
		}
		if sc, err = sc.WithSignal(name, saga, p.now().at+scenarios.Millisecond, input...); err != nil {
			return nil, err
		}
		sc.Signals[len(sc.Signals)-1].Pos = p.pos()
		r, err := p.record(ctx, sc)
		if err != nil {
			return nil, err
		}
		landOn(r, p.past, func(e trace.Event) bool {
			m := e.Message
			return m != nil && e.Kind != trace.Sent && r.Signals(m) && m.Event == name && r.Plan.ID(m.Saga) == saga
		})
		return r, nil
	}
}

// withdrawn says that acting at the point drops a signal of the user's.
func (p Point) withdrawn(sent scenarios.Sending) bool {
	return p.later(sent.Pos) && sent.At > p.signalsUntil
}

// rebaseSignals sends the user's signals in another scenario too, and counts those that it does not allow.
func rebaseSignals(edited, sc *scenarios.Scenario) (_ *scenarios.Scenario, dropped int) {
	had := sc.Signals
	for _, sent := range edited.Signals {
		if !mine(sent.Pos) || slices.ContainsFunc(had, func(o scenarios.Sending) bool { return o.Pos == sent.Pos }) {
			continue
		}
		next, err := sc.WithSignal(sent.Name, sent.Saga, sent.At, declaredBySignal(sc.Model, sent)...)
		if err != nil {
			dropped++
			continue
		}
		sc = next
		sc.Signals[len(sc.Signals)-1].Pos = sent.Pos
	}
	return sc, dropped
}

// declaredBySignal is those of a sending's inputs that a signal of its name still has.
func declaredBySignal(model *scenarios.Model, sent scenarios.Sending) []scenarios.Input {
	known := map[string]bool{}
	for _, saga := range model.Sagas {
		for _, signal := range saga.Signals {
			for _, in := range signal.Input {
				known[in.Name] = known[in.Name] || signal.Name == sent.Name
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(sent.Input), func(in scenarios.Input) bool { return !known[in.Name] })
}
