package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/report"
)

// expectation is what a scenario expects, beside what came of it.
type expectation struct {
	What, Expected, Actual string
	Failed                 bool
}

// finding is a card of the page.
type finding struct {
	Name, Scope, Detail, Advice string
	Unexpected                  bool
	// Contrast is nil unless the finding says what should have happened.
	Contrast *trace.Contrast
	// Steps tell an isolation anomaly, event by event.
	Steps []string
	// Lines are those of the diagram that show it. A finding of another run of the search has none.
	Lines []int
}

// summary is the verdict for a format that has room for a sentence or two.
func (r *Report) summary() string {
	verdict := r.Status().String()
	if r.Status() == report.Passed {
		verdict += ", " + plain(report.Assuming(r.run.Plan))
	}
	return strings.TrimSpace(fmt.Sprintf("Verdict: %s. Design: %s. %s", verdict, plain(report.Commas(report.Design(r.Scenario))), r.Shown))
}

// expectations lists those that fail, and then those that hold.
func (r *Report) expectations() (all []expectation) {
	failed := map[string]bool{}
	for _, f := range r.Result.Failures() {
		failed[prose(f.What)] = true
		all = append(all, expectation{prose(f.What), plain(f.Expected), plain(f.Actual), true})
	}
	holds := func(what, expected, actual string) {
		if !failed[prose(what)] {
			all = append(all, expectation{prose(what), plain(expected), plain(actual), false})
		}
	}
	expect := r.Scenario.Expect
	for _, o := range expect.Outcomes {
		holds("outcome of "+o.Saga, string(o.Outcome), string(o.Outcome))
	}
	for _, q := range expect.SQL {
		holds(q.Query.Text, showRows(q.Rows), showRows(q.Rows))
	}
	// A check that was cut short has not shown that its findings are the right ones.
	if r.Result.Incomplete == "" {
		var found []string
		for _, f := range r.Result.Findings {
			found = append(found, f.String())
		}
		expected := slices.Clone(expect.Findings)
		for _, entry := range expect.Allow {
			expected = append(expected, entry+" (allowed)")
		}
		holds("findings", listed(expected), listed(found))
	}
	return all
}

func listed(names []string) string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(names)), ", "), "none")
}

func showRows(rows [][]scenarios.Value) string {
	var shown []string
	for _, row := range rows {
		var values []string
		for _, v := range row {
			values = append(values, plan.Value(v).Literal())
		}
		shown = append(shown, strings.Join(values, ", "))
	}
	return cmp.Or(strings.Join(shown, "; "), "no rows")
}

func plainContrast(c *trace.Contrast) *trace.Contrast {
	if c == nil {
		return nil
	}
	safe := &trace.Contrast{Actual: plain(c.Actual), Expected: plain(c.Expected)}
	for _, d := range c.Differences {
		safe.Differences = append(safe.Differences, trace.Difference{What: plain(d.What), Actual: plain(d.Actual), Expected: plain(d.Expected)})
	}
	return safe
}

// findings lists those of the run that is shown, and then the others of its search.
func (r *Report) findings(d *diagram) (all []finding) {
	card := func(f *trace.Finding, scope string) finding {
		name := f.String()
		if f.Harmless {
			name += " (harmless)"
		}
		return finding{Name: plain(name), Scope: scope, Detail: plain(f.Detail), Contrast: plainContrast(f.Contrast), Advice: plain(f.Advice), Unexpected: !r.Result.Foresees(f)}
	}
	shown := trace.CausesFirst(r.run.Result.Findings)
	for _, f := range shown {
		c := card(f, clip(strings.Join(f.Sagas, ", "), longestLabel))
		c.Lines = d.linesOf(f)
		for _, part := range r.run.Parts(f) {
			e := &r.run.Events[part.Event]
			step := fmt.Sprintf("The %s, by %s at %s: %s", part.Role, r.run.Plan.Whose(e.Saga), e.At, part.Values)
			c.Steps = append(c.Steps, plain(strings.TrimSuffix(step, ": ")))
		}
		all = append(all, c)
	}
	for _, f := range trace.CausesFirst(r.Result.Findings) {
		if !report.Among(shown, f.Key) {
			all = append(all, card(f, "in another run of the search"))
		}
	}
	return all
}
