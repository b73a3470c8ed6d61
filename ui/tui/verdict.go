package tui

import (
	"fmt"
	"strings"

	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// placedVerdict has the verdict as the first lines of Findings or, under findings that it only comments on, as a footer in the frame.
func (p *player) placedVerdict(width int) (head []ink.Line, footer ink.Line) {
	words, urgent := p.verdict()
	switch {
	case words == nil:
		return nil, nil
	case !urgent && len(p.run.Result.Findings) > 0 && words.Width() < width:
		return nil, words
	}
	return ink.Wrap(width, words), nil
}

// verdict says whether the scenario's expectations held. It is urgent if they did not, or if the run is not whole.
// Only a run with no findings gets a tick.
func (p *player) verdict() (words ink.Line, urgent bool) {
	r := p.run
	held := "Expectations held (" + report.Isolation(r.Plan) + ")"
	switch result := r.Result; {
	case result == nil:
		return ink.Warn.Text(fmt.Sprintf("No verdict: only the first %d events are shown. `sagasim run` plays them all.", moment.MaxEvents)), true
	case result.Incomplete != "":
		return ink.Warn.Text("No verdict: " + report.OneLine(result.Incomplete)), true
	case p.banner > 0 && len(result.Findings) == 0:
		return ink.Good.Text("✓ No findings in this run."), false
	case p.banner > 0:
		// A lesson gives its own verdict.
		return nil, false
	case p.edited() && len(result.Findings) == 0:
		return ink.Good.Keyed("✓ This run ends with no findings, " + report.Assuming(r.Plan) + "." + unused(r) + " [e] searches the others; [w] saves it."), false
	case p.edited():
		return ink.Strong.Keyed("Your run ends with " + report.Count(len(result.Findings), "finding") + "." + unused(r) + " [a] looks for a cure; [w] saves it."), false
	case r.Plan.Scenario.Explore != nil:
		return ink.Warn.Keyed("No verdict: this is one run. [e] searches the others."), false
	case result.Passed() && len(result.Findings) > 0 && len(r.Plan.Scenario.Expect.Findings) == 0:
		return ink.Plain.Text(held + ": what was found is harmless or allowed."), false
	case result.Passed() && len(result.Findings) > 0:
		return ink.Plain.Text("Expectations held: this scenario is meant to go wrong in this way."), false
	case result.Passed():
		return ink.Good.Text("✓ " + held + ", with no findings."), false
	}
	words = ink.Alarm.Text("✗ Expectations failed.")
	for _, f := range r.Result.Failures() {
		words = ink.Join(words, ink.Plain.Text(fmt.Sprintf(" %s: expected %s, got %s.", f.What, f.Expected, f.Actual)))
	}
	return words, true
}

// ending tells in a few words what comes of a run.
func ending(r *moment.Run) string {
	if r.Result == nil {
		return ""
	}
	var kinds []string
	for _, f := range trace.CausesFirst(r.Result.Findings) {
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
