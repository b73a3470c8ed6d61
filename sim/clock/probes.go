package clock

import (
	"slices"
	"strings"
	"time"

	"sagasim/scenarios"
	"sagasim/store"
)

// farthest is the last time that is asked about. The clock starts in 1970, and models name the dates of their own day.
const farthest = 100 * 365 * scenarios.Day

// hintedRows is how many rows of a table are searched for times.
const hintedRows = 16

// probes are the times to ask at, in order: ever further from a start, and around each time that the SQL could be comparing with,
// as a moment or as a span from near.
func (q Question) probes(from, near scenarios.Duration) []scenarios.Duration {
	probes := []scenarios.Duration{from}
	for step := scenarios.Millisecond; step < farthest; step *= 2 {
		probes = append(probes, from+step)
	}
	// A calendar repeats itself, and so does a remainder.
	periodic := q.SQL.Tx.Periodic()
	for _, period := range periods {
		for i := scenarios.Duration(1); periodic && i <= period.count; i++ {
			probes = append(probes, from+i*period.length)
		}
	}
	constants := q.DB.Schema.Constants(q.SQL.Tx)
	hints := slices.Concat(constants, sums(constants), q.SQL.At(q.Args, 0).Values.Values())
	for _, row := range q.DB.Sample(q.Data, q.SQL.Tx, hintedRows) {
		hints = append(hints, row.Cells().Values()...)
	}
	for _, hint := range hints {
		for _, at := range timesOf(hint) {
			probes = append(probes, at, at+scenarios.Second, near+at)
		}
	}
	slices.Sort(probes)
	return slices.DeleteFunc(slices.Compact(probes), func(at scenarios.Duration) bool { return at < from || at > farthest })
}

var periods = []struct{ length, count scenarios.Duration }{{scenarios.Minute, 60}, {scenarios.Hour, 24}, {scenarios.Day, 31}, {30 * scenarios.Day, 12}}

// sums adds up the numbers that stand near each other, as in :start + 900000 + 30000.
func sums(constants []store.Value) (all []store.Value) {
	numbers := slices.DeleteFunc(slices.Clone(constants), func(v store.Value) bool { return !v.Numeric() })
	for i := 1; i < len(numbers); i++ {
		all = append(all, store.Float(numbers[i-1].Number()+numbers[i].Number()), store.Float(numbers[i-1].Number()*numbers[i].Number()))
	}
	return all
}

// timesOf lists the moments that a value could stand for: a number in any unit, a modifier such as '+15 minutes', or a part of a date.
func timesOf(v store.Value) (times []scenarios.Duration) {
	add := func(n float64, unit scenarios.Duration) {
		if ms := n * float64(unit.Milliseconds()); ms > 0 && ms < float64(farthest.Milliseconds()) {
			times = append(times, scenarios.Duration(ms)*scenarios.Millisecond)
		}
	}
	if v.Numeric() {
		for _, unit := range [...]scenarios.Duration{scenarios.Millisecond, scenarios.Second, scenarios.Minute, scenarios.Hour, scenarios.Day} {
			add(v.Number(), unit)
		}
		return times
	}
	text := strings.TrimLeft(v.String(), "+-")
	if d, err := scenarios.ParseDuration(text); err == nil {
		add(1, d)
	}
	for _, date := range [...]string{text, "1970-" + text, "1970-01-01 " + text} {
		for _, layout := range [...]string{time.DateTime, time.DateOnly, time.RFC3339, "2006-01-02 15:04"} {
			if t, err := time.Parse(layout, date); err == nil {
				add(float64(t.UnixMilli()), scenarios.Millisecond)
			}
		}
	}
	return times
}

// Windows guesses at the limits of SQL that compares times which other SQL has taken from the clock. Asking cannot find those,
// and only a window with two ends needs finding: it gives the middle of each two constants in a row that could be such ends.
func Windows(constants []store.Value) (middles []scenarios.Duration) {
	for i := 1; i < len(constants); i++ {
		from, to := timesOf(constants[i-1]), timesOf(constants[i])
		// Of numbers, only milliseconds and seconds are likely.
		for unit := 0; constants[i-1].Kind() == constants[i].Kind() && unit < min(len(from), len(to), 2); unit++ {
			if from[unit] >= shortestGap && from[unit] < to[unit] {
				middles = append(middles, (from[unit]+to[unit])/2)
			}
		}
	}
	return middles
}
