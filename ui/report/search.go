package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search"
	"sagasim/sim/trace"
)

// Example is a run that a search has found, with the findings of which it is the simplest case.
type Example struct {
	sim.Counterexample
	Findings []*trace.Finding
}

// Examples gives a search's wanted counterexamples. Those that are the same run become one.
func Examples(r *sim.Result, wanted func(sim.Counterexample) bool) (all []Example) {
	for _, c := range counterexamples(r) {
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

// Extent says how much a search has covered.
func Extent(s *sim.Search) string {
	switch {
	case s == nil:
		return "stopped before its search began"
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

// coverage tells what a search has reached, since a saga that always aborts is clean too.
func (p *page) coverage(r *sim.Result) {
	if kinds := r.Plan.Scenario.Explore.Kinds; len(kinds) > 0 {
		p.hang(indent+p.paint(faint, "only faults of the kinds: "), plain, Commas(kinds))
	}
	var reached []string
	for _, saga := range slices.Sorted(maps.Keys(r.Search.Reached)) {
		reached = append(reached, saga+" "+Commas(r.Search.Reached[saga]))
	}
	p.hang(indent+p.paint(faint, "outcomes reached: "), plain, strings.Join(reached, "; "))
	label := "never ran: "
	if !r.Search.Complete {
		label = "had not run yet: "
	}
	some(p, r.Search.NeverRan, "statement", func(q *plan.SQL) {
		p.line(indent + p.paint(faint, label) + p.paint(plain, q.Pos().String()+": "+q.What))
	})
}

// examples tells the counterexamples of the unexpected findings, or in detail of all, and says whether there were any.
func (t *Text) examples(r *sim.Result) bool {
	unexpected := r.Unexpected()
	all := Examples(r, func(c sim.Counterexample) bool { return t.detailed || Among(unexpected, c.Finding.Key) })
	for i, e := range all {
		t.line("")
		t.hang(indent, bold, fmt.Sprintf("Counterexample %d of %d, with %s", i+1, len(all), e.Needs(r.Plan.Scenario)))
		for _, fault := range e.injected() {
			t.hang(indent+t.paint(yellow, t.glyph("↯ ", "! ")), yellow, fault)
		}
		for _, f := range e.Findings {
			if Among(unexpected, f.Key) {
				t.finding(f, red, "unexpected")
			} else {
				t.finding(f, yellow, "expected")
			}
		}
		t.line("")
		t.story(indent, e.story())
	}
	if len(all) > 0 && !r.Search.Random {
		t.line("")
		t.hang(indent, faint, "Follow the order of the lines, not the clock: a search picks the order of messages, and they take no time. A blank time is the same as the one above.")
	}
	return len(all) > 0
}

// injected names the faults that the search has added.
func (e Example) injected() (all []string) {
	for _, m := range e.Scenario.Moves {
		target, verb, _ := strings.Cut(m.Line, ": ")
		switch i := slices.IndexFunc(sim.Choices, func(c sim.Choice) bool { return c.String() == verb }); {
		case i < 0:
		case sim.Choices[i].Always:
			all = append(all, fmt.Sprintf("%s: %s at every attempt, which counts as one fault", target, sim.Choices[i].Kind))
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
