package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/trace"
)

const (
	// batchSagas is small, since a model's first rows last only so long: the shop has ten books.
	batchSagas = 8
	// keptBatches is more than the widest chart shows.
	keptBatches = 256
)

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
	kinds := []string{"drop:*", "delay:*" + late, "duplicate:*" + late, "error:*", "crash:*"}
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

// stream is what is remembered of the batches. It does not grow with their number.
type stream struct {
	batches, incomplete int
	outcomes            map[scenarios.Outcome]int
	// The series have a value for each of the latest batches.
	throughput, p50, p99, findings []float64
	// sightings has an entry for each kind of finding at each step, in the order in which they first came.
	sightings []sighting
}

// sighting is the latest case of a finding, with the batch that had it.
type sighting struct {
	trace.Key
	detail string
	cases  int
	batch  *scenarios.Scenario
}

func (s *stream) add(c *compare.Column) {
	r := c.Result
	if s.batches++; r.Incomplete != "" {
		s.incomplete++
	}
	for outcome, n := range c.Outcomes {
		s.outcomes[outcome] += n
	}
	cases := 0
	for _, f := range r.Findings {
		i := slices.IndexFunc(s.sightings, func(seen sighting) bool { return seen.Key == f.Key })
		if i < 0 {
			i, s.sightings = len(s.sightings), append(s.sightings, sighting{})
		}
		s.sightings[i] = sighting{f.Key, f.Detail, s.sightings[i].cases + f.Cases, c.Scenario}
		cases += f.Cases
	}
	// A batch lasts until the next would have begun, or until its last saga has ended.
	lasted := batchSagas * r.Plan.StartsAt(1)
	for i := range batchSagas {
		lasted = max(lasted, r.Plan.StartsAt(int32(i))+r.Saga(i).Latency)
	}
	push := func(series *[]float64, value float64) {
		*series = append((*series)[max(0, len(*series)+1-keptBatches):], value)
	}
	push(&s.throughput, float64(c.Outcomes[scenarios.Completed])/time.Duration(lasted).Seconds())
	push(&s.p50, float64(c.P50))
	push(&s.p99, float64(c.P99))
	push(&s.findings, float64(cases))
}
