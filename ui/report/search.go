package report

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
)

// Extent says how much a search has covered.
func Extent(s *sim.Search) string {
	switch {
	case s == nil:
		return "stopped before its search began"
	case s.MaxDelay != scenarios.Forever:
		return covered(s) + ", if nothing is late or down for more than " + s.MaxDelay.String()
	}
	return covered(s)
}

func covered(s *sim.Search) string {
	switch {
	case s.Sharded:
		return many(s.Runs, "random run") + " in this shard"
	case s.Random:
		return many(s.Runs, "random run")
	case !s.Complete:
		return "stopped after " + many(s.States, "state")
	case s.Faults == 0:
		return "every run with no fault, " + many(s.States, "state")
	}
	return "every run with up to " + faults(s.Faults) + ", " + many(s.States, "state")
}

// Progress is one line on a search under way.
func Progress(name string, p search.Progress, elapsed time.Duration) string {
	reached := many(p.States, "state") + ", placing " + faults(p.Faults)
	if p.OfRuns > 0 {
		reached = humanize.Comma(int64(p.Runs)) + " of " + many(p.OfRuns, "run")
	}
	return fmt.Sprintf("searching %s: %s, %s, in %s", elapsed.Round(time.Second), reached, Count(p.Findings, "finding"), Safe(name))
}
