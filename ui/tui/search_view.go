package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

func (s *searchScreen) draw(m *model, _ []ink.Line) []ink.Line {
	width, dial := readable(m), "-/+ fewer, more faults"
	if s.scope.Runs > 0 {
		dial = "-/+ fewer, more runs"
	}
	page := func(state ink.Line, body []ink.Line, passages [][2]int, hints ...string) []ink.Line {
		return wholeScreen(m, s.scenario, state, s.frame(m, "Search for ways to break it", body, passages), hints...)
	}
	switch {
	case s.job.running():
		return page(ink.Warn.Text("searching…"), searching(s.job, s.scenario, s.scope, width), nil, "esc stop", dial)
	case s.err != nil:
		return page(ink.Alarm.Text("✗ cannot search"), explain(s.err, width), nil, "esc back")
	}
	state, body := s.verdict(width)
	body = append(body, searchTerms(s.scenario, s.scope, width)...)
	found := s.found()
	if len(found) == 0 {
		hints := []string{dial, "esc back"}
		if s.clean() {
			hints = slices.Insert(hints, 0, "w save it as a test")
		}
		return page(state, append(body, s.coverage(width)...), nil, hints...)
	}
	var passages [][2]int
	for i, f := range found {
		_, detail, needs := s.example(f)
		title := ink.Join(ink.Alarm.Text(f.String()+"  "), ink.Warn.Text(needs))
		lines := indent(ink.Join(pointer(i == s.chosen), ink.Alarm.Text("! ")), slices.Concat(
			ink.Wrap(width-signWidth, title), ink.Plain.Wrap(detail, width-signWidth), contrastTable(s.contrast(f), width-signWidth)))
		passages = append(passages, [2]int{len(body) + 1, len(body) + 1 + len(lines)})
		body = slices.Concat(body, []ink.Line{nil}, lines)
	}
	return page(state, append(body, s.coverage(width)...), passages, "enter play it", "↑↓ choose", "a advise", dial, "esc back")
}

// contrast is that of the run which the list tells of.
func (s *searchScreen) contrast(f *trace.Finding) *trace.Contrast {
	if c, ok := report.ExampleOf(s.result, f); ok {
		return c.Finding.Contrast
	}
	return f.Contrast
}

func (s *searchScreen) verdict(width int) (state ink.Line, lines []ink.Line) {
	r, count := s.result, report.Count(len(s.found()), "finding")
	switch {
	case r.Incomplete != "":
		return ink.Warn.Text("‖ incomplete"), s.shortfall(count, width)
	case !s.clean():
		return ink.Alarm.Text("! " + count), ink.Wrap(width, ink.Join(ink.Alarm.Text("It breaks: "), ink.Strong.Text(count+" from "+report.Extent(r.Search)+".")))
	case r.Search.Random:
		return ink.Good.Text("✓ nothing found"), slices.Concat(ink.Good.Wrap("✓ No finding in "+report.Extent(r.Search)+", "+report.Assuming(r.Plan)+".", width),
			[]ink.Line{nil}, ink.Plain.Wrap("That is evidence, and no proof: a run that was not dealt may still break it.", width))
	}
	return ink.Success.Text("✓ proved"), slices.Concat(ink.Success.Wrap("✓ Proved clean: "+report.Extent(r.Search)+".", width), []ink.Line{nil},
		ink.Plain.Wrap("In whatever order the messages arrive, and wherever those faults strike, nothing goes wrong. "+
			"That holds for this model, design and "+report.Count(s.scenario.Sagas(), "saga")+", "+report.Assuming(r.Plan)+"; more faults or sagas may still break it.", width))
}

// shortfall tells how far a search has got that stopped early, and what made it large.
func (s *searchScreen) shortfall(findings string, width int) []ink.Line {
	r := s.result
	words := ink.Plain.Text("There is no verdict, as " + r.Incomplete + ". It had " + findings + " by then, and there may be more.")
	lines := ink.Wrap(width, ink.Join(ink.Warn.Text("‖ INCOMPLETE. "), words))
	if proved := report.Proved(r); proved != "" {
		lines = append(lines, ink.Plain.Wrap("Proved so far: "+proved+".", width)...)
	}
	for _, obstacle := range report.Obstacles(r.Search) {
		lines = append(lines, ink.Plain.Wrap("Reduction off: "+obstacle+".", width)...)
	}
	return lines
}

// coverage tells what the search has reached, since a saga that always aborts is clean too.
func (s *searchScreen) coverage(width int) []ink.Line {
	covered := s.result.Search
	if covered == nil {
		return nil
	}
	lines := []ink.Line{nil, ink.Strong.Text("Outcomes reached")}
	for _, saga := range slices.Sorted(maps.Keys(covered.Reached)) {
		line := ink.Plain.Text(saga)
		for _, outcome := range covered.Reached[saga] {
			line = ink.Join(line, ink.Space(2), tag(moment.OutcomeLook(outcome), string(outcome)))
		}
		lines = append(lines, indent(ink.Space(2), ink.Wrap(width-2, line))...)
	}
	if harmless, _ := report.Harmless(s.result); harmless != nil {
		lines = append(lines, nil, ink.Plain.Text("Harmless, and so left out: "+report.Commas(report.Kinds(harmless))+"."))
	}
	if covered.Complete && len(covered.NeverRan) > 0 {
		lines = append(lines, nil, ink.Strong.Text("SQL that never ran, and so is untested"))
		for _, q := range covered.NeverRan {
			lines = append(lines, indent(ink.Space(2), ink.Plain.Wrap(q.Pos().String()+": "+q.What, width-2))...)
		}
	}
	return lines
}

// searching tells what a search under way is trying, and how far it has got.
func searching(job *background, sc *scenarios.Scenario, scope scenarios.Explore, width int) []ink.Line {
	trying := "Trying every order of messages, with up to " + report.Count(scope.Faults, "fault") + ", wherever they can strike."
	if scope.Runs > 0 {
		trying = "Trying " + report.Count(scope.Runs, "run") + ", each under its own mix of random faults."
	}
	return slices.Concat(ink.Strong.Wrap(trying, width), searchTerms(sc, scope, width), []ink.Line{nil}, ink.Warn.Wrap(job.status(sc.Name), width))
}

// searchTerms is what must be known to read a search's result rightly.
func searchTerms(sc *scenarios.Scenario, scope scenarios.Explore, width int) []ink.Line {
	var terms []string
	if scope.Runs > 0 && sc.Explore == nil {
		terms = append(terms, fmt.Sprintf("%d sagas are too many to try every run.", sc.Sagas()))
	}
	if len(scope.Kinds) > 0 {
		terms = append(terms, "Only faults of these kinds: "+report.Commas(scope.Kinds)+".")
	}
	if len(sc.Faults) > 0 {
		terms = append(terms, "The scenario's own faults stay in every run.")
	}
	if len(sc.Moves) > 0 {
		terms = append(terms, "The moves on the screen make one run; the search picks its own for the others.")
	}
	if len(sc.Expect.Allow) > 0 {
		terms = append(terms, "Allowed, and so left out: "+report.Commas(sc.Expect.Allow)+".")
	}
	if terms == nil {
		return nil
	}
	return ink.Plain.Wrap(strings.Join(terms, " "), width)
}
