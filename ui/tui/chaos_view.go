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

// chaosLayout is the heights of what lies below the dials. The small charts and the periods give way on a low screen.
type chaosLayout struct{ labels, findings, small, periods, list int }

// layoutChaos shares out lines, of which each part's rule takes one.
func layoutChaos(room int) chaosLayout {
	var l chaosLayout
	if room >= 15 {
		l.small = room / 6
		room -= l.small + 1
	}
	if room >= 9 {
		l.periods = clamp(room/4, 2, 5)
		room -= l.periods + 1
	}
	room -= 2
	l.findings = max(1, room*5/8)
	l.labels, l.list = min(2, (l.findings+1)/4), max(1, room-l.findings)
	return l
}

func (s *chaosScreen) draw(m *model, _ []ink.Line) []ink.Line {
	width, height := m.width-frameWidth, m.height-barsHeight
	state, toggle := ink.Good.Text("▶ playing"), "space pause"
	if s.job == nil {
		state, toggle = ink.Warn.Text("‖ paused"), "space play"
	}
	state = ink.Join(ink.Dim.Text(fmt.Sprintf("batch %d  ", s.batches)), state)
	if s.err != nil {
		frame := box(ink.Alarm.Text(" The next batch cannot run "), explain(s.err, width), m.width, height)
		return wholeScreen(m, s.scenario, state, frame, "t turn "+s.dial.key, "d design", "? help", "esc back")
	}
	head := s.head(width, m.height >= 3*fullHeight/2)
	l := layoutChaos(height - frameHeight - len(head))
	section := func(title ink.Line, body []ink.Line, height int) []ink.Line {
		if height == 0 {
			return nil
		}
		return append([]ink.Line{rule("├", "┤", title, m.width)}, walls(ink.Block(body, width, height))...)
	}
	title := ink.Join(ink.Title.Text(" Chaos: "), ink.Plain.Text(fmt.Sprintf("each bar is a batch of %d sagas under random faults ", batchSagas)))
	findings := markedChart{chart{"Findings per batch: now", s.findings, ink.Bad, decimals(0)}, s.marks()}
	frame := slices.Concat(
		[]ink.Line{rule("╭", "╮", title, m.width)}, walls(ink.Block(head, width, len(head))),
		section(findings.title(), findings.draw(width, l.findings, l.labels, m.options.ASCII), l.findings),
		section(ink.Strong.Text(" Before and after each change "), s.periodLines(width, l.periods), l.periods),
		section(s.latestTitle(), s.latest(width, l.list), l.list),
		s.smallCharts(m, l.small))
	hints := []string{toggle, "t turn", "d design", "enter play it", "-/+ faults", "←→ arrivals", "↑↓ choose", "c clear", "esc back", "? help"}
	if len(s.sightings) == 0 {
		hints = slices.DeleteFunc(hints, func(hint string) bool { return hint == "enter play it" || hint == "↑↓ choose" })
	}
	screen := wholeScreen(m, s.scenario, state, append(frame, rule("╰", "╯", s.offer(), m.width)))
	screen[len(screen)-1] = m.keyLine(2, hints...).Fit(m.width)
	return screen
}

// offer says how to take a design that has changed back to the run.
func (s *chaosScreen) offer() ink.Line {
	change := changeWords(s.run, s.scenario)
	if change == "" {
		return nil
	}
	return ink.Join(ink.Plain.Keyed(" [r] replays your run with "), ink.Plain.Text(change+" "))
}

// head is the dials, and the counts by outcome. With room it explains the design's dial.
func (s *chaosScreen) head(width int, roomy bool) (lines []ink.Line) {
	const nameWidth = 7
	name := func(text string) ink.Line { return ink.Strong.Text(text).Fit(max(nameWidth, len(text)+1)) }
	lines = append(lines, ink.Join(name("Design"), s.dialLine(width-nameWidth)))
	if roomy {
		// The height is fixed, so that the charts keep still as the dial turns.
		const longest = 140
		room := max(1, width-nameWidth)
		told := ink.Block(tellEffect(s.scenario.Effect(s.dial.key), room), room, 2*min(2, longest/room+1))
		lines = append(lines, indent(ink.Space(nameWidth), told)...)
	}
	slider := func(at, of int, style ink.Style, value string) ink.Line {
		return ink.Join(style.Repeat("━", at), style.Text("●"), ink.Dim.Repeat("─", of-1-at), ink.Plain.Text(" "+value))
	}
	faults := ink.Join(name("Faults"), slider(s.faults, len(faultRates), ink.Warn, fmt.Sprintf("%d%% of messages", faultRates[s.faults])))
	arrivals := ink.Join(name("Arrivals"), slider(s.arrivals, len(arrivalGaps), ink.Accent, "a saga every "+arrivalGaps[s.arrivals].String()))
	counts := ink.Join(name("Sagas"), ink.Plain.Text(humanize.Comma(int64(s.batches*batchSagas))))
	for _, outcome := range report.Outcomes {
		if n := s.outcomes[outcome]; n > 0 {
			counts = ink.Join(counts, ink.Space(2), tag(moment.OutcomeLook(outcome), humanize.Comma(int64(n))+" "+string(outcome)))
		}
	}
	if s.outcomes[scenarios.NotStarted] > 0 {
		counts = ink.Join(counts, ink.Plain.Text(" (call failed)"))
	}
	lines = append(lines, ink.Join(faults.Fit(min(width, fullWidth)/2), arrivals), counts)
	if s.incomplete > 0 {
		lines = append(lines, ink.Warn.Text(fmt.Sprintf("‖ INCOMPLETE: the checks stopped short in %d of the batches.", s.incomplete)))
	}
	return lines
}

// dialLine is the design's dial. Where its values do not all fit, it begins at the one in force.
func (s *chaosScreen) dialLine(width int) ink.Line {
	now, values := s.scenario.Design.Get(s.dial.key), s.dial.values
	key := ink.Plain.Text(s.dial.key + ": ")
	if ink.Join(key, valueChoice(values, now)).Width() > width {
		at := max(0, slices.Index(values, now))
		values = slices.Concat(values[at:], values[:at])
	}
	return ink.Join(key, valueChoice(values, now))
}

// smallCharts stand side by side, under one rule.
func (s *chaosScreen) smallCharts(m *model, height int) []ink.Line {
	if height == 0 {
		return nil
	}
	latency := func(v float64) string {
		if v == 0 {
			return "-"
		}
		return clock(scenarios.Duration(v))
	}
	charts := []chart{
		{"Completed/s", s.throughput, ink.Good, decimals(1)}, {"Latency p50", s.p50, ink.Accent, latency}, {"Latency p99", s.p99, ink.Undo, latency},
	}
	var top ink.Line
	var blocks [][]ink.Line
	room, joint := m.width-1, "├"
	for i, c := range charts {
		share := room / (len(charts) - i)
		top = ink.Join(top, rule(joint, "─", c.title(), share))
		blocks = append(blocks, markedChart{c, s.marks()}.draw(share-dividerWidth, height, 0, m.options.ASCII))
		room, joint = room-share, "┬"
	}
	return append([]ink.Line{ink.Join(top, ink.Dim.Text("┤"))}, walls(blocks...)...)
}

func (s *chaosScreen) help(m *model) []ink.Line {
	about := fmt.Sprintf("Each batch is %d sagas on fresh data, with the next seed. At random, messages are lost, late or doubled, steps fail, and nodes crash. "+
		"A letter marks each change, and a dot a batch with none to count. Latency is that of completed sagas. Harmless findings are listed, and not counted.", batchSagas)
	return paragraphs(keyTable(m,
		keyHelp{"space", "Play or pause"},
		keyHelp{"t/T", "Turn " + s.dial.key + " to its next value, or back"},
		keyHelp{"d", "Change any key of the design, which then goes on the dial"},
		keyHelp{"r", "Replay your run with this design, once it differs"},
		keyHelp{"-/+", "Fewer faults, more"},
		keyHelp{"←→", "Slower arrivals, quicker (h l)"},
		keyHelp{"↑↓", "Choose a finding (k j)"},
		keyHelp{"enter", "Play its latest batch, under the design that it ran with"},
		keyHelp{"c", "Clear the charts and the counts"},
		keyHelp{"esc", "Back to the run, where x finds this stream again"},
		keyHelp{"q", "Quit"},
	), ink.Plain.Wrap(about, dialogWidth(m)))
}
