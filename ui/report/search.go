package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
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

// Proved says what a search that has stopped early has proved all the same, or is empty.
func Proved(r *sim.Result) string {
	s := r.Search
	if s == nil || s.Complete || s.Random || s.Covered < 0 {
		return ""
	}
	clean, unexpected := s.Covered, r.Unexpected()
	for _, c := range s.Counterexamples {
		if Among(unexpected, c.Finding.Key) {
			clean = min(clean, c.Faults-1)
		}
	}
	var parts []string
	if clean >= 0 {
		parts = append(parts, "clean "+upTo(clean))
	}
	if clean < s.Covered {
		parts = append(parts, "no other finding "+upTo(s.Covered))
	}
	return strings.Join(parts, ", and ")
}

func upTo(n int) string {
	if n == 0 {
		return "with no fault"
	}
	return "up to " + faults(n)
}

// Obstacles tells what has made a search larger than it could have been, if that has stopped early. Each cause is told once.
func Obstacles(s *sim.Search) (lines []string) {
	if s == nil || s.Complete {
		return nil
	}
	var causes []plan.Source
	off := map[plan.Source][]string{}
	for _, o := range s.Obstacles {
		if off[o.Source] == nil {
			causes = append(causes, o.Source)
		}
		off[o.Source] = append(off[o.Source], o.Reduction)
	}
	for _, cause := range causes {
		lines = append(lines, fmt.Sprintf("%s, because of %s at %s", strings.Join(off[cause], " and "), cause.What, cause.Pos))
	}
	return lines
}

// Progress is one line on a search under way.
func Progress(name string, p search.Progress, elapsed time.Duration) string {
	reached := many(p.States, "state") + ", placing " + faults(p.Faults)
	if p.OfRuns > 0 {
		reached = humanize.Comma(int64(p.Runs)) + " of " + many(p.OfRuns, "run")
	}
	return fmt.Sprintf("searching %s: %s, %s, in %s", elapsed.Round(time.Second), reached, Count(p.Findings, "finding"), Safe(name))
}
