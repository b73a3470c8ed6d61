package clock

import (
	"math"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// A gap is at least shortestGap long, as a smaller number is more often a count or a price.
const shortestGap = 10 * scenarios.Second

// Gaps guesses, in order, at the spans with which a plan's SQL compares the distance between two times that it has stored.
// Asking cannot find those, as such SQL does not read the clock.
func Gaps(p *plan.Plan) (gaps []scenarios.Duration) {
	if !p.ComparesTime() {
		return nil
	}
	calendar := p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return q.Tx.Clock() }) != nil
	for _, n := range p.Nodes[:p.Services] {
		stamps := p.Stamps(n)
		for _, inv := range p.Invariants {
			if slices.ContainsFunc(stamps, inv.Query.Reads) {
				gaps = append(gaps, gapsOf(inv.Never.Text, calendar)...)
			}
		}
		for _, a := range p.Actions() {
			for _, q := range a.AllSQL() {
				if a.Node == n && !q.Pure() && !q.Clock() && slices.ContainsFunc(stamps, q.Tx.Reads) {
					gaps = append(gaps, gapsOf(q.Text(), calendar)...)
				}
			}
		}
	}
	slices.Sort(gaps)
	return slices.Compact(gaps)
}

// gapsOf takes whole seconds in milliseconds, whole minutes in seconds, and modifiers such as '+2 days'.
// Calendar says that some times come from SQLite's own functions, which count in seconds or in days.
func gapsOf(sql string, calendar bool) (gaps []scenarios.Duration) {
	const manySeconds = 1_000_000
	add := func(n float64, unit scenarios.Duration) {
		if length := n * float64(unit); length >= float64(shortestGap) && length < float64(farthest) {
			gaps = append(gaps, scenarios.Duration(length))
		}
	}
	for _, v := range store.Products(sql) {
		if !v.Numeric() {
			if d, err := scenarios.ParseDuration(strings.TrimLeft(v.String(), "+-")); err == nil {
				add(1, d)
			}
			continue
		}
		n := v.Number()
		if math.Mod(n, 1000) == 0 {
			add(n, scenarios.Millisecond)
		}
		if math.Mod(n, 60) == 0 && (calendar || n < manySeconds) {
			add(n, scenarios.Second)
		}
		if strings.Contains(strings.ToLower(sql), "julianday") {
			add(n, scenarios.Day)
		}
	}
	return gaps
}
