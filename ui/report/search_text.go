package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sagasim/sim"
	"sagasim/sim/plan"
)

// coverage tells what a search has reached, since a saga that always aborts is clean too.
func (p *page) coverage(r *sim.Result) {
	if proved := Proved(r); proved != "" {
		p.hang(indent+p.paint(faint, "proved so far: "), plain, proved)
	}
	for _, obstacle := range Obstacles(r.Search) {
		p.hang(indent+p.paint(faint, "reduction off: "), plain, obstacle)
	}
	if kinds := r.Plan.Scenario.Explore.Kinds; len(kinds) > 0 {
		p.hang(indent+p.paint(faint, "only faults of the kinds: "), plain, Commas(kinds))
	}
	var reached []string
	for _, saga := range slices.Sorted(maps.Keys(r.Search.Reached)) {
		reached = append(reached, saga+" "+Commas(r.Search.Reached[saga]))
	}
	p.hang(indent+p.paint(faint, "outcomes reached: "), plain, strings.Join(reached, "; "))
	if harmless, _ := Harmless(r); harmless != nil {
		p.hang(indent+p.paint(faint, "harmless: "), plain, Commas(Kinds(harmless)))
	}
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
	if slices.ContainsFunc(all, func(e Example) bool { return len(e.Scenario.Moves) > 0 }) && !r.Search.Random {
		t.line("")
		t.hang(indent, faint, "Follow the order of the lines, not the clock: a search picks the order of messages, and they take no time. A blank time is the same as the one above.")
	}
	return len(all) > 0
}
