package sim

import (
	"math"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Failure is an expectation that does not hold.
type Failure struct {
	Pos                    scenarios.Pos
	What, Expected, Actual string
}

func (w *World) checkRows(r *Result) error {
	const shown = 20
	for i, want := range w.plan.Scenario.Expect.SQL {
		got, err := w.tables.Ask(w.plan.Expected[i], max(shown, len(want.Rows))+1)
		if err != nil {
			return scenarios.Mistakes{plan.Blame("expect.sql", err, want.Query)}
		}
		expected := make([][]store.Value, len(want.Rows))
		for j, row := range want.Rows {
			for _, v := range row {
				expected[j] = append(expected[j], plan.Value(v))
			}
		}
		if !slices.EqualFunc(expected, got, func(a, b []store.Value) bool { return slices.EqualFunc(a, b, sameValue) }) {
			query := strings.Join(strings.Fields(want.Query.Text), " ")
			r.unmet = append(r.unmet, Failure{want.Query.Pos, query, showRows(expected, len(expected)), showRows(got, max(shown, len(expected)))})
		}
	}
	return nil
}

// sameValue compares numbers by value, and lets a sum of decimals be off by its rounding.
func sameValue(a, b store.Value) bool {
	const rounding = 1e-14
	if a == b || !a.Numeric() || !b.Numeric() {
		return a == b
	}
	return (a.Kind() == store.Real || b.Kind() == store.Real) && math.Abs(a.Number()-b.Number()) <= rounding*math.Abs(a.Number())
}

func showRows(rows [][]store.Value, limit int) string {
	if len(rows) == 0 {
		return "no rows"
	}
	var shown []string
	for _, row := range rows[:min(limit, len(rows))] {
		var values []string
		for _, v := range row {
			values = append(values, v.Literal())
		}
		if len(rows) == 1 && len(row) == 1 {
			return values[0]
		}
		shown = append(shown, "["+strings.Join(values, ", ")+"]")
	}
	if len(rows) > limit {
		shown = append(shown, "...")
	}
	return "[" + strings.Join(shown, ", ") + "]"
}

// Unexpected lists the findings that fail the scenario.
func (r *Result) Unexpected() []*trace.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), r.Foresees)
}

// Foresees says that a finding does not fail the scenario.
func (r *Result) Foresees(f *trace.Finding) bool { return Tolerates(r.Plan.Scenario.Expect, f) }

// Tolerates says that a finding is expected or allowed, or else harmless and not forbidden.
func Tolerates(expect scenarios.Expect, f *trace.Finding) bool {
	among := func(entries []string) bool { return slices.ContainsFunc(entries, f.Is) }
	return among(expect.Findings) || among(expect.Allow) || f.Harmless && !among(expect.Forbid)
}

// DropHarmlessTwins leaves out each harmless finding whose kind has also done harm at that step.
func (r *Result) DropHarmlessTwins() {
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f *trace.Finding) bool {
		return f.Harmless && slices.ContainsFunc(r.Findings, func(o *trace.Finding) bool { return o.Key == f.Harmful() })
	})
}

// Failures lists the expectations that do not hold.
func (r *Result) Failures() []Failure {
	if r.Stopped {
		return nil
	}
	sc := r.Plan.Scenario
	failures := slices.Clone(r.unmet)
	// A finding that has not turned up may yet lie in the part that was not checked.
	missing := r.Incomplete == "" && (r.Search == nil || !r.Search.Sharded) && slices.ContainsFunc(sc.Expect.Findings, func(entry string) bool {
		return !slices.ContainsFunc(r.Findings, func(f *trace.Finding) bool { return f.Is(entry) })
	})
	if missing || len(r.Unexpected()) > 0 {
		var found []string
		for _, f := range r.Findings {
			if !f.Harmless || !r.Foresees(f) || slices.ContainsFunc(sc.Expect.Findings, f.Is) {
				found = append(found, f.String())
			}
		}
		failures = append(failures, Failure{sc.Expect.Pos, "findings", list(sc.Expect.Findings), list(found)})
	}
	for _, f := range r.Unstruck {
		failures = append(failures, Failure{f.Pos, "fault " + f.String(), "it strikes", "it never struck" + whyUnstruck(r.Plan, f)})
	}
	return failures
}

// Passed says that the check is complete, and that every expectation holds.
func (r *Result) Passed() bool { return r.Incomplete == "" && len(r.Failures()) == 0 }

func list(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

// whyUnstruck goes on with the reason, if the design leaves a fault nothing to strike.
func whyUnstruck(p *plan.Plan, f scenarios.Fault) string {
	switch {
	case f.Kind == scenarios.Duplicate && p.PlainCalls():
		return ": a plain call is never duplicated"
	case f.Node == scenarios.OrchestratorNode && !p.Coordinated():
		return ": " + string(p.Design.Protocol) + " has no coordinator"
	}
	return ""
}
