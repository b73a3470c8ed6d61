package clock

import (
	"slices"
	"time"

	"sagasim/scenarios"
	"sagasim/store"
)

// farthest is the last time that is asked about. The clock starts in 1970, and models name the dates of their own day.
const farthest = 100 * 365 * scenarios.Day

// hintedRows is how many rows of a table are searched for times.
const hintedRows = 16

// probes are the times to ask at, in order: ever further from a start, and around each time that the SQL could be comparing with.
func (q Question) probes(from scenarios.Duration) []scenarios.Duration {
	probes := []scenarios.Duration{from}
	for step := scenarios.Millisecond; step < farthest; step *= 2 {
		probes = append(probes, from+step)
	}
	// Date functions repeat themselves by the hour and by the day.
	for i := scenarios.Duration(1); q.SQL.Tx.Clock() && i <= 31; i++ {
		probes = append(probes, from+i*scenarios.Hour, from+i*scenarios.Day)
	}
	hints := slices.Concat(q.SQL.Tx.Constants(), q.SQL.At(q.Args, 0).Values.Values())
	for _, row := range q.DB.Sample(q.Data, q.SQL.Tx, hintedRows) {
		hints = append(hints, row.Cells().Values()...)
	}
	for _, hint := range hints {
		for _, at := range timesOf(hint) {
			probes = append(probes, at, at+scenarios.Millisecond, at+scenarios.Second)
		}
	}
	slices.Sort(probes)
	return slices.DeleteFunc(slices.Compact(probes), func(at scenarios.Duration) bool { return at < from || at > farthest })
}

// timesOf lists the moments that a value could stand for: milliseconds, seconds or a date.
func timesOf(v store.Value) (times []scenarios.Duration) {
	add := func(ms float64) {
		if ms > 0 && ms < float64(farthest.Milliseconds()) {
			times = append(times, scenarios.Duration(ms)*scenarios.Millisecond)
		}
	}
	if v.Numeric() {
		add(v.Number())
		add(v.Number() * 1000)
		return times
	}
	for _, layout := range []string{time.DateTime, time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, v.String()); err == nil {
			add(float64(t.UnixMilli()))
		}
	}
	return times
}
