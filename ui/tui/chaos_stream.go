package tui

import (
	"slices"
	"time"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/trace"
	"sagasim/ui/report"
)

// keptBatches is more than the widest chart shows.
const keptBatches = 256

// stream is what is remembered of the batches. It does not grow with their number.
type stream struct {
	batches, incomplete int
	outcomes            map[scenarios.Outcome]int
	// The series have a value for each of the latest batches.
	throughput, p50, p99, findings []float64
	// periods are the latest, the oldest first.
	periods []period
	// sightings has an entry for each kind of finding at each step, in the order in which they first came.
	sightings []sighting
}

// period is the batches between two changes.
type period struct {
	conditions
	// number counts from 0. change is what began the period, and is empty for the first.
	number int
	change string
	// after counts the batches before it.
	after, batches   int
	cases, completed int
}

// periodLetter names a period in the one column that a chart has for it.
func periodLetter(number int) string { return string(rune('A' + number%26)) }

// sighting is the latest case of a finding, with the batch that had it.
type sighting struct {
	trace.Key
	detail string
	batch  *scenarios.Scenario
	// period is the number of that batch's. cases counts all, and recent those of that period.
	period, cases, recent int
}

// keep adds to a list, and lets go of what no chart can show.
func keep[T any](list []T, item T) []T { return append(list[max(0, len(list)+1-keptBatches):], item) }

// periodOf is the latest period, or a new one if anything has changed.
func (s *stream) periodOf(under conditions) *period {
	if len(s.periods) == 0 {
		s.periods, s.outcomes = []period{{conditions: under}}, map[scenarios.Outcome]int{}
	}
	last := s.periods[len(s.periods)-1]
	if change := under.since(last.conditions); change != "" {
		s.periods = keep(s.periods, period{conditions: under, number: last.number + 1, change: change, after: s.batches})
	}
	return &s.periods[len(s.periods)-1]
}

func (s *stream) add(c *compare.Column, under conditions) {
	r, p := c.Result, s.periodOf(under)
	if s.batches++; r.Incomplete != "" {
		s.incomplete++
	}
	for outcome, n := range c.Outcomes {
		s.outcomes[outcome] += n
	}
	for _, f := range r.Findings {
		s.sight(f, c.Scenario, p.number)
	}
	cases := 0
	_, harmful := report.Harmless(r)
	for _, f := range harmful {
		cases += f.Cases
	}
	p.batches++
	p.cases += cases
	p.completed += c.Outcomes[scenarios.Completed]
	// A batch lasts until the next would have begun, or until its last saga has ended.
	lasted := batchSagas * r.Plan.StartsAt(1)
	for i := range batchSagas {
		lasted = max(lasted, r.Plan.StartsAt(int32(i))+r.Saga(i).Latency)
	}
	s.throughput = keep(s.throughput, float64(c.Outcomes[scenarios.Completed])/time.Duration(lasted).Seconds())
	s.p50 = keep(s.p50, float64(c.P50))
	s.p99 = keep(s.p99, float64(c.P99))
	s.findings = keep(s.findings, float64(cases))
}

func (s *stream) sight(f *trace.Finding, batch *scenarios.Scenario, period int) {
	i := slices.IndexFunc(s.sightings, func(seen sighting) bool { return seen.Key == f.Key })
	if i < 0 {
		i, s.sightings = len(s.sightings), append(s.sightings, sighting{Key: f.Key})
	}
	seen := &s.sightings[i]
	if seen.period != period {
		seen.period, seen.recent = period, 0
	}
	seen.detail, seen.batch = f.Detail, batch
	seen.cases += f.Cases
	seen.recent += f.Cases
}

// marks has one for each change.
func (s *stream) marks() (marks []chartMark) {
	for _, p := range s.periods {
		if p.change != "" {
			marks = append(marks, chartMark{s.batches - p.after, periodLetter(p.number), p.change})
		}
	}
	return marks
}
