package tui

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

func (s *chaosScreen) draw(m *model, _ []ink.Line) []ink.Line {
	width, height := m.width-frameWidth, m.height-barsHeight
	state, toggle := ink.Good.Text("▶ playing"), "space pause"
	if s.job == nil {
		state, toggle = ink.Warn.Text("‖ paused"), "space play"
	}
	state = ink.Join(ink.Dim.Text(fmt.Sprintf("batch %d  ", s.batches)), state)
	if s.err != nil {
		return wholeScreen(m, s.scenario, state, box(ink.Alarm.Text(" The next batch cannot run "), explain(s.err, width), m.width, height), "esc back")
	}
	head := s.head(width, m.height >= fullHeight)
	// Two rows of charts and the findings share what four rules and the bottom edge leave.
	room := height - len(head) - 5
	tall := max(1, room/3)
	list := max(1, room-2*tall)
	left := (width - dividerWidth) / 2
	right, split := width-dividerWidth-left, left+dividerWidth
	pair := func(joint string, a, b chart) []ink.Line {
		return append([]ink.Line{ink.Join(rule("├", "─", a.title(), split), rule(joint, "┤", b.title(), m.width-split))},
			walls(a.bars(left, tall, m.options.ASCII), b.bars(right, tall, m.options.ASCII))...)
	}
	latency := func(v float64) string { return clock(scenarios.Duration(v)) }
	frame := slices.Concat(
		[]ink.Line{rule("╭", "╮", ink.Title.Text(" Chaos "), m.width)}, walls(ink.Block(head, width, len(head))),
		pair("┬", chart{"Completed per second", s.throughput, ink.Good, decimals(1)}, chart{"Findings per batch", s.findings, ink.Bad, decimals(0)}),
		pair("┼", chart{"Latency p50", s.p50, ink.Accent, latency}, chart{"Latency p99 (the slowest)", s.p99, ink.Undo, latency}),
		[]ink.Line{ink.Join(rule("├", "─", ink.Strong.Text(" The latest of each finding "), split), rule("┴", "┤", nil, m.width-split))},
		walls(ink.Block(s.latest(width, list), width, list)), []ink.Line{rule("╰", "╯", nil, m.width)})
	return wholeScreen(m, s.scenario, state, frame, toggle, "-/+ faults", "←→ arrivals", "enter play it", "↑↓ choose", "esc back")
}

// head is what the screen does, its dials, and the counts by outcome.
func (s *chaosScreen) head(width int, roomy bool) (lines []ink.Line) {
	if roomy {
		lines = ink.Plain.Wrap(fmt.Sprintf("Each bar is a batch of %d sagas on fresh data, with the next seed. At random, "+
			"messages are lost, late or doubled, steps fail, and nodes crash.", batchSagas), width)
	}
	dial := func(name string, at, of int, style ink.Style, value string) ink.Line {
		return ink.Join(ink.Strong.Text(name+" "), style.Repeat("━", at), style.Text("●"), ink.Dim.Repeat("─", of-1-at), ink.Plain.Text(" "+value))
	}
	faults := dial("Faults", s.faults, len(faultRates), ink.Warn, fmt.Sprintf("%d%% of messages", faultRates[s.faults]))
	arrivals := dial("Arrivals", s.arrivals, len(arrivalGaps), ink.Accent, "a saga every "+arrivalGaps[s.arrivals].String())
	counts := ink.Join(ink.Strong.Text("Sagas  "), ink.Plain.Text(humanize.Comma(int64(s.batches*batchSagas))))
	for _, outcome := range report.Outcomes {
		if n := s.outcomes[outcome]; n > 0 {
			counts = ink.Join(counts, ink.Space(2), tag(moment.OutcomeLook(outcome), humanize.Comma(int64(n))+" "+string(outcome)))
		}
	}
	if s.outcomes[scenarios.NotStarted] > 0 {
		counts = ink.Join(counts, ink.Plain.Text(" (call failed)"))
	}
	lines = append(lines, ink.Join(faults.Fit((width+dividerWidth)/2), arrivals), counts)
	if s.incomplete > 0 {
		lines = append(lines, ink.Warn.Text(fmt.Sprintf("‖ INCOMPLETE: the checks stopped short in %d of the batches.", s.incomplete)))
	}
	return lines
}

// latest gives each finding two lines if all fit, and else only the chosen one.
func (s *chaosScreen) latest(width, height int) (lines []ink.Line) {
	if len(s.sightings) == 0 {
		return []ink.Line{ink.Plain.Text("None so far. More faults or quicker arrivals may bring one.")}
	}
	top := 0
	for i, seen := range s.sightings {
		words := ink.Join(ink.Alarm.Text(seen.String()+" "), ink.Warn.Text("("+report.Count(seen.cases, "case")+") "), ink.Plain.Text(seen.detail))
		told := []ink.Line{words}
		if i == s.chosen {
			top = len(lines)
		}
		// The height is fixed, so that the lines below keep still as the sentence changes.
		if 2*len(s.sightings) <= height || i == s.chosen && height > 2 {
			told = ink.Block(ink.Head(ink.Wrap(width-signWidth, words), width-signWidth, 2), width-signWidth, 2)
		}
		lines = append(lines, indent(ink.Join(pointer(i == s.chosen), ink.Alarm.Text("! ")), told)...)
	}
	return lines[window(top, len(lines), height):]
}
