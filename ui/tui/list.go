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

// list is the opening screen: the guides, the scenarios by topic, and the chosen row's story.
type list struct {
	all    []*scenarios.Scenario
	filter string
	// chosen is an index into all. While a guide is chosen in its place, guide has that one's number.
	chosen, guide int
	// left has the experiments that the user has come back from, by the names of their scenarios.
	left map[string]*player
	// course and tour wait here, with the learner's work, while the list shows.
	course, tour *course
}

// row is a guide's number or, if that is 0, the index of a scenario.
type row struct{ guide, scenario int }

// rows lists what can be chosen. A filter looks for scenarios alone.
func (l *list) rows() []row {
	var rows []row
	if l.filter == "" {
		for i := range guides() {
			rows = append(rows, row{guide: i + 1})
		}
	}
	for _, i := range l.shown() {
		rows = append(rows, row{scenario: i})
	}
	return rows
}

// at is the chosen row's place among some, or -1.
func (l *list) at(rows []row) int {
	if l.guide > 0 {
		return slices.Index(rows, row{guide: l.guide})
	}
	return slices.Index(rows, row{scenario: l.chosen})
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
	if l.guide > 0 || !slices.Contains(l.shown(), l.chosen) {
		return nil
	}
	return l.all[l.chosen]
}

func (l *list) move(by int) {
	if rows := l.rows(); len(rows) > 0 {
		to := rows[clamp(l.at(rows)+by, 0, len(rows)-1)]
		l.guide, l.chosen = to.guide, to.scenario
	}
}

func (l *list) setFilter(text string) {
	l.filter = text
	l.move(0)
}

func (m *model) openChosen(int) tea.Cmd {
	switch l := &m.list; {
	case l.at(l.rows()) < 0:
		return nil
	case l.guide > 0:
		return guides()[l.guide-1].open(m)
	}
	return m.enter(m.list.selected())
}

func (l *list) view(path string, width, height int) []ink.Line {
	shown := l.shown()
	count := fmt.Sprintf("%d of %d ", slices.Index(shown, l.chosen)+1, len(shown))
	if l.guide > 0 {
		count = report.Count(len(shown), "scenario") + " "
	}
	header := ink.Spread(width, ink.Join(ink.Title.Text(" sagasim  "), ink.Plain.Text(cmp.Or(path, "Pick a saga, and break it."))), ink.Dim.Text(count))
	title := ink.Title.Text(" Scenarios ")
	if l.filter != "" {
		title = ink.Title.Text(" Scenarios with " + l.filter + " ")
	}
	rows := height - barsHeight - frameHeight
	if width < fullWidth {
		return append([]ink.Line{header}, box(title, l.names(rows), width, rows+frameHeight)...)
	}
	left := min(width*11/20-1, 62)
	right := width - left - frameWidth - dividerWidth
	return slices.Concat(
		[]ink.Line{header, rule("╭", "╮", title, width).Over(left+dividerWidth, ink.Dim.Text("┬"))},
		walls(ink.Block(l.names(rows), left, rows), ink.Block(ink.Head(l.story(right), right, rows), right, rows)),
		[]ink.Line{rule("╰", "╯", nil, width).Over(left+dividerWidth, ink.Dim.Text("┴"))})
}

func (l *list) names(height int) []ink.Line {
	rows := l.rows()
	if len(rows) == 0 {
		return []ink.Line{ink.Plain.Text("No scenario matches.")}
	}
	var lines []ink.Line
	at, chosen, above := 0, l.at(rows), ""
	for n, r := range rows {
		heading, name := l.name(r, chosenStyle(n == chosen))
		if heading != above {
			lines, above = append(lines, nil, ink.Strong.Text(heading)), heading
		}
		if n == chosen {
			at = len(lines) - 1
		}
		lines = append(lines, ink.Join(pointer(n == chosen), name))
	}
	return lines[1:][window(at, len(lines)-1, max(1, height)):]
}

func (l *list) name(r row, style ink.Style) (heading string, name ink.Line) {
	if r.guide > 0 {
		return guideTopic, style.Text("  " + guides()[r.guide-1].name)
	}
	sc, sign := l.all[r.scenario], ink.Space(2)
	if len(sc.Expect.Findings) > 0 {
		sign = ink.Bad.Text("! ")
	}
	if l.changed(sc) {
		// It stands before the name, which may be cut.
		sign = ink.Join(sign, ink.Warn.Text("(changed) "))
	}
	return topic(sc), ink.Join(sign, style.Text(sc.Name))
}

// changed says that opening a scenario goes on with the user's changes to it.
func (l *list) changed(sc *scenarios.Scenario) bool {
	p := l.left[sc.Name]
	return p != nil && p.history[len(p.history)-1].scenario != p.base
}

func (l *list) story(width int) []ink.Line {
	sc := l.selected()
	switch {
	case l.guide > 0 && l.filter == "":
		return guides()[l.guide-1].brief(min(width, proseWidth))
	case sc != nil && l.changed(sc):
		return paragraphs(ink.Warn.WrapKeyed("[enter] goes on with your changes. As the file has it:", width), brief(sc, width))
	}
	return brief(sc, width)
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
