package report

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/trace"
)

// Example is a run that a search has found, with the findings of which it is the simplest case.
type Example struct {
	sim.Counterexample
	Findings []*trace.Finding
}

// Examples gives a search's wanted counterexamples. Causes come first, and those that are the same run become one.
func Examples(r *sim.Result, wanted func(sim.Counterexample) bool) (all []Example) {
	causeFirst := func(a, b sim.Counterexample) int { return trace.CauseFirst(a.Finding.Key, b.Finding.Key) }
	for _, c := range slices.SortedStableFunc(slices.Values(counterexamples(r)), causeFirst) {
		if !wanted(c) {
			continue
		}
		i := slices.IndexFunc(all, func(e Example) bool { return e.Replay.Digest == c.Replay.Digest && e.Faults == c.Faults })
		if i < 0 {
			i, all = len(all), append(all, Example{Counterexample: c})
		}
		all[i].Findings = append(all[i].Findings, c.Finding)
	}
	return all
}

func counterexamples(r *sim.Result) []sim.Counterexample {
	if r.Search == nil {
		return nil
	}
	return r.Search.Counterexamples
}

// ExampleOf is the simplest run that has a finding, unless only the timed run has it.
func ExampleOf(r *sim.Result, f *trace.Finding) (sim.Counterexample, bool) {
	for _, c := range counterexamples(r) {
		if c.Finding.Key == f.Key {
			return c, true
		}
	}
	return sim.Counterexample{}, false
}

// unexampled keeps the findings that only the timed run has.
func unexampled(r *sim.Result, findings []*trace.Finding) []*trace.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *trace.Finding) bool {
		_, ok := ExampleOf(r, f)
		return ok
	})
}

// TimedRunFails says that a result has a failure which no counterexample explains.
func TimedRunFails(r *sim.Result) bool {
	explained := 0
	if unexpected := r.Unexpected(); len(unexpected) > 0 && len(unexampled(r, unexpected)) == 0 {
		explained = 1 // All findings together are one failure.
	}
	return len(r.Failures()) > explained
}

// Among says that one of the findings has a key.
func Among(findings []*trace.Finding, key trace.Key) bool {
	return slices.ContainsFunc(findings, func(f *trace.Finding) bool { return f.Key == key })
}

// story shows a time only where the clock has moved, since in a search it mostly stands still.
func (e Example) story() []Line {
	lines := excerpt(e.Replay.Trace(), e.Replay, e.Findings)
	for i := 1; i < len(lines); i++ {
		lines[i].Untimed = lines[i].At == lines[i-1].At
	}
	return lines
}

// injected names the faults that the search has added.
func (e Example) injected() (all []string) {
	for _, m := range e.Scenario.Moves {
		target, verb, _ := strings.Cut(m.Line, ": ")
		switch i := slices.IndexFunc(fault.Choices, func(c fault.Choice) bool { return c.String() == verb }); {
		case i < 0:
		case fault.Choices[i].Always:
			all = append(all, fmt.Sprintf("%s: %s at every attempt, which counts as one fault", target, fault.Choices[i].Kind))
		default:
			all = append(all, m.Line)
		}
	}
	return all
}

// Needs says what it takes to bring an example about.
func (e Example) Needs(searched *scenarios.Scenario) string {
	needs := faults(e.Faults)
	if len(searched.Faults) > 0 {
		needs += " beyond the scenario's own"
	}
	if sagas := e.Scenario.Sagas(); sagas < searched.Sagas() {
		needs += fmt.Sprintf(" and %d of the %s", sagas, many(searched.Sagas(), "saga"))
	}
	return needs
}
