package tui

import (
	"fmt"
	"strings"

	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// verdict says whether the scenario's expectations held.
func (p *player) verdict(width int) []ink.Line {
	r := p.run
	held := func(how string) []ink.Line {
		return ink.Good.Wrap("✓ Expectations held ("+report.Isolation(r.Plan)+")"+how, width)
	}
	switch result := r.Result; {
	case result == nil:
		return ink.Warn.Wrap(fmt.Sprintf("No verdict: only the first %d events are shown. `sagasim run` plays them all.", moment.MaxEvents), width)
	case result.Incomplete != "":
		return ink.Warn.Wrap("No verdict: "+result.Incomplete, width)
	case p.banner > 0 && len(result.Findings) == 0:
		return []ink.Line{ink.Good.Text("✓ No findings in this run.")}
	case p.banner > 0:
		// A lesson gives its own verdict.
		return nil
	case p.edited() && len(result.Findings) == 0:
		return ink.Good.Wrap("✓ This run ends with no findings, "+report.Assuming(r.Plan)+"."+unused(r)+" e searches the others; w saves it.", width)
	case p.edited():
		return ink.Strong.Wrap("Your run ends with "+report.Count(len(result.Findings), "finding")+"."+unused(r)+" a looks for a cure; w saves it.", width)
	case r.Plan.Scenario.Explore != nil:
		return ink.Warn.Wrap("No verdict: this is one run. e searches the others.", width)
	case result.Passed() && len(result.Findings) > 0 && len(r.Plan.Scenario.Expect.Findings) == 0:
		return held(": what was found is harmless or allowed.")
	case result.Passed() && len(result.Findings) > 0:
		return held(": it is meant to go wrong in this way.")
	case result.Passed():
		return held(", with no findings.")
	}
	words := ink.Alarm.Text("✗ Expectations failed.")
	for _, f := range r.Result.Failures() {
		words = ink.Join(words, ink.Plain.Text(fmt.Sprintf(" %s: expected %s, got %s.", f.What, f.Expected, f.Actual)))
	}
	return ink.Wrap(width, words)
}

// ending tells in a few words what comes of a run.
func ending(r *moment.Run) string {
	if r.Result == nil {
		return ""
	}
	var kinds []string
	for _, f := range r.Result.Findings {
		kinds = append(kinds, f.Kind)
	}
	if kinds == nil {
		return "It ends with no findings."
	}
	return "It ends with " + strings.Join(kinds, ", ") + "."
}

// unused tells of the faults and moves that a run has no place for.
func unused(r *moment.Run) (words string) {
	if r.Result != nil && len(r.Result.Unstruck) > 0 {
		words += " " + report.Count(len(r.Result.Unstruck), "fault") + " never struck."
	}
	if r.Result != nil && len(r.Result.PassedOver) > 0 {
		words += " " + report.Count(len(r.Result.PassedOver), "move") + " could not be made."
	}
	return words
}
