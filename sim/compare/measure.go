package compare

import (
	"context"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/trace"
)

// Column is what one design made of the scenario.
type Column struct {
	// Scenario has the design applied.
	Scenario *scenarios.Scenario
	// Settings has this design's value for each of the comparison's Keys.
	Settings []scenarios.Setting
	// Result has the findings, retries and undos. Its Unstruck are moved here, where they fail nothing.
	Result   *sim.Result
	Unstruck []scenarios.Fault
	Outcomes map[scenarios.Outcome]int
	// P50 and P99 are the latency of the completed sagas alone, since a quick refusal is no service. They are 0 if there are none.
	P50, P99 scenarios.Duration
	// Waited is the time spent on locks and `wait`s. Like Messages, it is the sum over all sagas.
	Waited     scenarios.Duration
	Messages   int
	Invariants []Invariant
	Links      []Link
}

// Invariant is how one of the model's invariants fared.
type Invariant struct {
	Name string
	// FalseFor is 0 unless the comparison is Watched.
	FalseFor   scenarios.Duration
	FalseAtEnd bool
}

func (c *Comparison) measure(ctx context.Context, sc *scenarios.Scenario) (*Column, error) {
	r, err := play(ctx, sc, sim.Options{TimeInvariants: true})
	if err != nil {
		return nil, err
	}
	column := &Column{Scenario: sc, Result: r, Unstruck: r.Unstruck, Outcomes: map[scenarios.Outcome]int{}, Links: links(r.Plan)}
	r.Unstruck = nil
	for _, key := range c.Keys {
		column.Settings = append(column.Settings, scenarios.Setting{Key: key, Value: valueOf(sc, key)})
	}
	var latencies []scenarios.Duration
	for i := range r.Plan.Sagas {
		saga := r.Saga(i)
		column.Outcomes[saga.Outcome]++
		column.Waited += min(saga.Waited, scenarios.Forever-column.Waited)
		column.Messages += saga.Messages
		if saga.Outcome == scenarios.Completed {
			latencies = append(latencies, saga.Latency)
		}
	}
	slices.Sort(latencies)
	column.P50, column.P99 = percentile(latencies, 50), percentile(latencies, 99)

	last, err := atEnd(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, inv := range sc.Model.Invariants {
		column.Invariants = append(column.Invariants, Invariant{Name: inv.Name, FalseAtEnd: violated(last, inv)})
	}
	return column, nil
}

// valueOf also knows the horizon, the one key that is kept outside the design.
func valueOf(sc *scenarios.Scenario, key string) string {
	if value := sc.Design.Get(key); value != "" {
		return value
	}
	return sc.Horizon.String()
}

// percentile goes by the nearest rank, so it is always the latency of some saga.
func percentile(sorted []scenarios.Duration, percent int) scenarios.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*percent+99)/100-1]
}

func violated(r *sim.Result, inv scenarios.Invariant) bool {
	return slices.ContainsFunc(r.Findings, func(f *trace.Finding) bool { return f.Kind == check.Invariant+inv.Name })
}

// atEnd gives a run whose findings of invariants all speak of its end. That of an `always` invariant does not say whether it mended.
func atEnd(ctx context.Context, r *sim.Result) (*sim.Result, error) {
	sc, model := *r.Plan.Scenario, *r.Plan.Scenario.Model
	if !slices.ContainsFunc(model.Invariants, func(inv scenarios.Invariant) bool { return inv.Always && violated(r, inv) }) {
		return r, nil
	}
	sc.Model, model.Invariants = &model, slices.Clone(model.Invariants)
	for i := range model.Invariants {
		model.Invariants[i].Always = false
	}
	return play(ctx, &sc, sim.Options{})
}
