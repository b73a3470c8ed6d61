package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/ink"
)

// measures is the choice of a task's countermeasures, with what the chosen one changes. One is on at a time.
type measures struct {
	task   *scenarios.Task
	chosen int
	// top is the first line of the changes that is in view, and rows how many are.
	top, rows int
}

func (c *course) openCountermeasures(m *model, _ int) tea.Cmd {
	m.open(&measures{task: c.task(), chosen: max(0, c.task().Chosen(m.player.scenario))})
	return nil
}

func (v *measures) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch name := key.String(); name {
	case "esc", "q":
		m.close()
	case "enter":
		m.close()
		return m.whatIf(v.task.Under(v.chosen, m.player.scenario), `"`+v.task.Countermeasures[v.chosen].Name+`"`)
	case "?":
		m.openScreenHelp("Each countermeasure changes the model's SQL. Try one, and see whether the finding goes.",
			keyHelp{"↑↓", "Choose one, and show what it changes"}, keyHelp{"pgup/dn", "Scroll its SQL"}, keyHelp{"enter", "Replay with it"})
	case "pgup":
		v.top -= v.rows
	case "pgdown":
		v.top += v.rows
	default:
		if next := choose(v.chosen, len(v.task.Countermeasures), name); next != v.chosen {
			v.chosen, v.top = next, 0
		}
	}
	return nil
}

func (v *measures) draw(m *model, _ []ink.Line) []ink.Line {
	width, measure := max(1, readable(m)), v.task.Countermeasures[v.chosen]
	room := m.height - barsHeight - frameHeight
	names := v.names(m.player.scenario)
	listed := clamp(len(names), 1, room/2)
	names = names[window(v.chosen, len(names), listed):][:listed]
	about := paragraphs(prose(ink.Plain, measure.About, width), changeLines(v.task.Differences(measure), width))
	v.rows = max(1, room-listed-1)
	v.top = clamp(v.top, 0, len(about)-v.rows)
	hints, more := []string{"↑↓ choose", "enter switch it on", "esc cancel"}, ink.Line(nil)
	if len(about) > v.rows {
		hints = slices.Insert(hints, 2, "pgup/dn scroll")
	}
	if v.top+v.rows < len(about) {
		more = ink.Accent.Text(" ↓ more ")
	}
	inner := m.width - frameWidth
	legend := ink.Join(ink.Title.Text(" What it changes  "), ink.Bad.Text("- before  "), ink.Good.Text("+ after "))
	frame := slices.Concat(
		[]ink.Line{rule("╭", "╮", ink.Title.Text(" Countermeasures "), m.width)}, walls(ink.Block(names, inner, listed)),
		[]ink.Line{rule("├", "┤", legend, m.width)}, walls(ink.Block(about[v.top:], inner, v.rows)),
		[]ink.Line{rule("╰", "╯", more, m.width)})
	return m.fullScreen(ink.Join(ink.Space(1), ink.Strong.Keyed(v.task.Goal)), frame, hints...)
}

func (v *measures) names(sc *scenarios.Scenario) (lines []ink.Line) {
	for i, measure := range v.task.Countermeasures {
		line := ink.Join(digit(i, v.chosen), chosenStyle(i == v.chosen).Text(measure.Name))
		if i == v.task.Chosen(sc) {
			line = ink.Join(line, ink.Accent.Text("  (on)"))
		}
		lines = append(lines, line)
	}
	return lines
}

// changeLines sets each key beside its lines, as a diff does.
func changeLines(changes []scenarios.Difference, width int) (lines []ink.Line) {
	if changes == nil {
		return ink.Dim.Wrap("Nothing that runs here is changed.", width)
	}
	keyWidth := 0
	for _, c := range changes {
		keyWidth = clamp(ink.Plain.Text(c.Key).Width()+1, keyWidth, width/3)
	}
	for _, c := range changes {
		lines = append(lines, indent(ink.Strong.Text(c.Key).Fit(keyWidth), difference(c, max(1, width-keyWidth-2)))...)
	}
	return lines
}

// difference leaves unmarked the lines that both sides begin or end with.
func difference(c scenarios.Difference, width int) (lines []ink.Line) {
	split := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
	before, after := split(c.Before), split(c.After)
	same := func(a, b string) bool { return strings.Trim(a, " ;") == strings.Trim(b, " ;") }
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && same(before[head], after[head]) {
		head++
	}
	for head+tail < shorter && same(before[len(before)-1-tail], after[len(after)-1-tail]) {
		tail++
	}
	add := func(style ink.Style, sign string, texts []string) {
		for _, text := range texts {
			lines = append(lines, indent(style.Text(sign), style.Wrap(text, width))...)
		}
	}
	add(ink.Plain, "  ", after[:head])
	add(ink.Bad, "- ", before[head:len(before)-tail])
	add(ink.Good, "+ ", after[head:len(after)-tail])
	add(ink.Plain, "  ", after[len(after)-tail:])
	return lines
}
