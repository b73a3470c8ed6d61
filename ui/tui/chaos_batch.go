package tui

import (
	"context"
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/compare"
)

// batchSagas is small, since a model's first rows last only so long: the shop has ten books.
const batchSagas = 8

var (
	// faultRates are in percent of messages, and arrivalGaps the times between two sagas.
	faultRates  = [...]int{0, 1, 2, 5, 10, 15, 20, 30, 40, 50}
	arrivalGaps = [...]scenarios.Duration{
		5 * scenarios.Second, 2 * scenarios.Second, scenarios.Second,
		500 * scenarios.Millisecond, 200 * scenarios.Millisecond, 100 * scenarios.Millisecond, 50 * scenarios.Millisecond, 10 * scenarios.Millisecond,
	}
)

// dials are indexes into faultRates and arrivalGaps.
type dials struct{ faults, arrivals int }

// conditions are all that a batch runs under. The scenario has the design.
type conditions struct {
	scenario *scenarios.Scenario
	dials
}

// since says what has changed, and is empty if nothing has.
func (c conditions) since(old conditions) string {
	var words []string
	if design := changeWords(old.scenario, c.scenario); design != "" {
		words = append(words, design)
	}
	if c.faults != old.faults {
		words = append(words, fmt.Sprintf("faults %d%%", faultRates[c.faults]))
	}
	if c.arrivals != old.arrivals {
		words = append(words, "arrivals "+arrivalGaps[c.arrivals].String())
	}
	return strings.Join(words, ", ")
}

// dealBatch makes the n-th run of a stream: the scenario's kinds of start in turn, on fresh data, with random faults in place of its own.
func dealBatch(base *scenarios.Scenario, n int, d dials) (*scenarios.Scenario, error) {
	sc := unexpecting(base)
	sc.Name = fmt.Sprintf("%s-batch-%d", base.Name, n)
	sc.About = fmt.Sprintf("%d sagas, with random faults on %d%% of messages.", batchSagas, faultRates[d.faults])
	sc.Base, sc.Seed, sc.Starts, sc.Faults, sc.Moves, sc.Explore = sc.Name, base.Seed+int64(n), nil, nil, nil, nil
	sc.Signals = nil
	for i := range batchSagas {
		original := base.Starts[i%len(base.Starts)]
		start := original
		start.Prefix, start.First, start.Count, start.Every = "o", i+1, 1, 0
		start.At = scenarios.Duration(i) * arrivalGaps[d.arrivals]
		sc.Starts = append(sc.Starts, start)
		sc.Signals = append(sc.Signals, copySignals(base, original, i/len(base.Starts)%original.Count, start)...)
	}
	sc.Signals = sc.SignalsLeft()
	// What is late outlasts the timeout, so that it races a retry.
	late := ",by=" + (min(sc.Design.Timeout, scenarios.Minute) + 500*scenarios.Millisecond).String()
	kinds := []string{"drop:*", "delay:*" + late, "duplicate:*" + late, "error:*", "reject:*", "crash:*"}
	var err error
	chance := float64(faultRates[d.faults]) / float64(100*len(kinds))
	for i := 0; i < len(kinds) && chance > 0 && err == nil; i++ {
		// Every fault ends, or it could keep even a sound design from ever finishing.
		sc, err = sc.WithFault(fmt.Sprintf("%s,chance=%g,times=%d", kinds[i], chance, 3*batchSagas))
	}
	return sc, err
}

// copySignals gives a start the signals of the n-th saga of another, each as long after its beginning.
func copySignals(base *scenarios.Scenario, from scenarios.Start, n int, to scenarios.Start) (copies []scenarios.Sending) {
	began := from.At + scenarios.Duration(n)*from.Every
	for _, sent := range base.Signals {
		if sent.Saga == "" || sent.Saga == from.ID(n) {
			sent.Saga, sent.At = to.ID(0), min(to.At+max(0, sent.At-began), scenarios.MaxDuration)
			copies = append(copies, sent)
		}
	}
	return copies
}

func playBatch(ctx context.Context, base *scenarios.Scenario, n int, d dials) (*compare.Column, error) {
	sc, err := dealBatch(base, n, d)
	if err != nil {
		return nil, err
	}
	c, err := compare.Run(ctx, sc, nil)
	if err != nil {
		return nil, err
	}
	return c.Columns[0], nil
}
