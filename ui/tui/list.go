package tui

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// list is the opening screen: the scenarios by topic, and the chosen one's story.
type list struct {
	all    []*scenarios.Scenario
	filter string
	// chosen is an index into all.
	chosen int
}

// shown lists those that pass the filter, with each topic where it first appears.
func (l *list) shown() []int {
	var shown []int
	first := map[string]int{}
	for i, sc := range l.all {
		if first[topic(sc)] = cmp.Or(first[topic(sc)], i+1); matches(l.filter, sc.Name, sc.Topic, sc.About) {
			shown = append(shown, i)
		}
	}
	slices.SortStableFunc(shown, func(a, b int) int { return first[topic(l.all[a])] - first[topic(l.all[b])] })
	return shown
}

func (l *list) selected() *scenarios.Scenario {
	if !slices.Contains(l.shown(), l.chosen) {
		return nil
	}
	return l.all[l.chosen]
}

func (l *list) move(by int) {
	if shown := l.shown(); len(shown) > 0 {
		l.chosen = shown[clamp(slices.Index(shown, l.chosen)+by, 0, len(shown)-1)]
	}
}

func (l *list) setFilter(text string) {
	l.filter = text
	l.move(0)
}

func (m *model) openChosen(int) tea.Cmd {
	sc := m.list.selected()
	if sc == nil {
		return nil
	}
	return m.enter(sc)
}

func (l *list) view(path string, width, height int) []ink.Line {
	shown := l.shown()
	count := fmt.Sprintf("%d of %d ", slices.Index(shown, l.chosen)+1, len(shown))
	header := ink.Spread(width, ink.Join(ink.Title.Text(" sagasim  "), ink.Plain.Text(cmp.Or(path, "Pick a saga, and break it. New to sagas? Run sagasim learn."))), ink.Dim.Text(count))
	title := ink.Title.Text(" Scenarios ")
	if l.filter != "" {
		title = ink.Title.Text(" Scenarios with " + l.filter + " ")
	}
	rows := height - barsHeight - frameHeight
	if width < fullWidth {
		return append([]ink.Line{header}, box(title, l.names(shown, rows), width, rows+frameHeight)...)
	}
	left := min(width*11/20-1, 62)
	right := width - left - frameWidth - dividerWidth
	return slices.Concat(
		[]ink.Line{header, rule("╭", "╮", title, width).Over(left+dividerWidth, ink.Dim.Text("┬"))},
		walls(ink.Block(l.names(shown, rows), left, rows), ink.Block(ink.Head(brief(l.selected(), right), right, rows), right, rows)),
		[]ink.Line{rule("╰", "╯", nil, width).Over(left+dividerWidth, ink.Dim.Text("┴"))})
}

func (l *list) names(shown []int, height int) []ink.Line {
	if len(shown) == 0 {
		return []ink.Line{ink.Plain.Text("No scenario matches.")}
	}
	var lines []ink.Line
	at := 0
	for n, i := range shown {
		sc, style, sign := l.all[i], ink.Plain, ink.Space(2)
		if n == 0 || topic(sc) != topic(l.all[shown[n-1]]) {
			lines = append(lines, nil, ink.Strong.Text(topic(sc)))
		}
		if i == l.chosen {
			at, style = len(lines)-1, ink.Title
		}
		if len(sc.Expect.Findings) > 0 {
			sign = ink.Bad.Text("! ")
		}
		lines = append(lines, ink.Join(pointer(i == l.chosen), sign, style.Text(sc.Name)))
	}
	return lines[1:][window(at, len(lines)-1, max(1, height)):]
}

// brief tells what a scenario is about, and what it sets up.
func brief(sc *scenarios.Scenario, width int) []ink.Line {
	if sc == nil {
		return nil
	}
	width = min(width, 72)
	lines := slices.Concat(ink.Title.Wrap(sc.Name, width), ink.Plain.Wrap(sc.About, width))
	section := func(name string, style ink.Style, items []string) {
		if len(items) > 0 {
			lines = append(lines, nil, ink.Strong.Text(name))
		}
		for _, item := range items[:min(len(items), 20)] {
			lines = append(lines, indent(ink.Space(2), style.Wrap(item, width-2))...)
		}
	}
	var faults, starts []string
	for _, f := range sc.Faults {
		faults = append(faults, f.String())
	}
	for _, s := range sc.Starts {
		if s.Count > 1 {
			starts = append(starts, fmt.Sprintf("%s, %d times", s.Saga, s.Count))
		} else {
			starts = append(starts, fmt.Sprintf("%s %s at %s", s.ID(0), s.Saga, s.At))
		}
	}
	section("Design", ink.Accent, []string{report.Commas(report.Design(sc))})
	section("Faults", ink.Warn, faults)
	section("! What goes wrong", ink.Bad, sc.Expect.Findings)
	section("Sagas", ink.Plain, starts)
	return lines
}

func topic(sc *scenarios.Scenario) string { return cmp.Or(sc.Topic, "Scenarios") }
