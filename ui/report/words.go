package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/compare"
	"sagasim/sim/trace"
)

// Count puts a number before a noun: 1 saga, 2 sagas.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// many is Count for numbers that may be long.
func many(n int, noun string) string {
	_, noun, _ = strings.Cut(Count(n, noun), " ")
	return humanize.Comma(int64(n)) + " " + noun
}

func faults(n int) string {
	if n == 0 {
		return "no fault"
	}
	return Count(n, "fault")
}

// together lists words as a sentence does: a, b and c.
func together(words []string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " and " + words[n]
	}
	return strings.Join(words, "")
}

// firstFew is together, and only counts the names after the first few.
func firstFew(names []string) string {
	const named = 4
	if len(names) > named {
		names = append(slices.Clone(names[:named-1]), Count(len(names)-named+1, "other"))
	}
	return together(names)
}

// OneLine joins the lines of prose that was wrapped in its file.
func OneLine(prose string) string { return strings.Join(strings.Fields(prose), " ") }

// Outcomes is the order in which counts of sagas are told.
var Outcomes = []scenarios.Outcome{scenarios.Completed, scenarios.Aborted, scenarios.Parked, scenarios.Stuck, scenarios.Running, scenarios.NotStarted}

// Design names a scenario's protocol, and what else is not the default.
func Design(sc *scenarios.Scenario) []string {
	words := []string{string(sc.Design.Protocol)}
	for _, s := range sc.Changed() {
		if s.Key != compare.ProtocolKey {
			words = append(words, s.String())
		}
	}
	return words
}

// Kinds lists those of the findings, each once.
func Kinds(findings []*trace.Finding) (kinds []string) {
	for _, f := range findings {
		if !slices.Contains(kinds, f.Kind) {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

// Harmless parts a run's findings into those that have done no harm, and that its scenario does not speak of, and the rest.
func Harmless(r *sim.Result) (harmless, rest []*trace.Finding) {
	expect := r.Plan.Scenario.Expect
	for _, f := range r.Findings {
		if f.Harmless && !slices.ContainsFunc(slices.Concat(expect.Findings, expect.Forbid), f.Is) {
			harmless = append(harmless, f)
		} else {
			rest = append(rest, f)
		}
	}
	return harmless, rest
}

// Commas lists words: a, b, c.
func Commas[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}

// outcomes sums up how the sagas ended: 2 completed, 1 aborted.
func outcomes(r *sim.Result) string {
	counts := map[scenarios.Outcome]int{}
	for i := range r.Plan.Sagas {
		counts[r.Outcome(i)]++
	}
	var parts []string
	for _, o := range Outcomes {
		if counts[o] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[o], o))
		}
	}
	return strings.Join(parts, ", ")
}
