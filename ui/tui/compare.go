package tui

import (
	"context"
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/search"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// compareScreen shows a scenario under every protocol.
type compareScreen struct {
	scenario   *scenarios.Scenario
	job        *background
	comparison *compare.Comparison
	err        error
	column     int
	// shown is the column whose block has been scrolled to.
	shown int
	reader
}

func (m *model) openComparison(int) (cmd tea.Cmd) {
	s := &compareScreen{scenario: m.player.scenario}
	m.open(s)
	s.job, cmd = inBackground(func(ctx context.Context, _ search.Options) (*compare.Comparison, error) {
		designs, err := compare.Vary(s.scenario)
		if err != nil {
			return nil, err
		}
		return compare.Run(ctx, s.scenario, designs...)
	}, func(_ *model, c *compare.Comparison, err error) tea.Cmd {
		if s.comparison, s.err = c, err; err == nil {
			s.column = slices.IndexFunc(c.Columns, func(c *compare.Column) bool { return c.Scenario.Design.Protocol == s.scenario.Design.Protocol })
		}
		return nil
	})
	return cmd
}

func (s *compareScreen) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch by := map[string]int{"left": -1, "h": -1, "shift+tab": -1, "right": 1, "l": 1, "tab": 1}[key.String()]; {
	case key.Type == tea.KeyEsc:
		s.job.drop()
		m.close()
	case key.String() == "q":
		return tea.Quit
	case key.String() == "?":
		m.openScreenHelp("Each column plays the same sagas and faults under one protocol.",
			keyHelp{"←→", "Choose a protocol"}, keyHelp{"↑↓", "Scroll"}, keyHelp{"enter", "Play it"}, keyHelp{"b", "Set it beside the run that you came from"})
	case s.comparison == nil:
	case key.Type == tea.KeyEnter:
		// What the scenario expects is true of its own design.
		return m.playFromStart(unexpecting(s.comparison.Columns[s.column].Scenario))
	case key.String() == "b":
		return s.setBeside(m)
	case by != 0:
		s.column = clamp(s.column+by, 0, len(s.comparison.Columns)-1)
	default:
		s.press(key.String())
	}
	return nil
}

// setBeside takes the next protocol if the chosen one is the run's own.
func (s *compareScreen) setBeside(m *model) tea.Cmd {
	columns := s.comparison.Columns
	if columns[s.column].Scenario.Design.Protocol == s.scenario.Design.Protocol {
		s.column = (s.column + 1) % len(columns)
	}
	return m.playResult(unexpecting(columns[s.column].Scenario), paired(func(m *model, _ *moment.Run) { m.player.playing = true }))
}

// follow scrolls to the heading of a column that has just been chosen, unless that is near the top of the screen already.
func (s *compareScreen) follow(m *model, heading int) {
	if s.shown != s.column && (heading < s.top || heading > s.top+m.height/3) {
		s.top = heading
	}
	s.shown = s.column
}

func (s *compareScreen) draw(m *model, _ []ink.Line) []ink.Line {
	width := m.width - frameWidth
	page := func(state ink.Line, body []ink.Line, hints ...string) []ink.Line {
		title := "The same sagas and faults under every protocol"
		if s.top > 0 {
			title += " (↑ more)"
		}
		return wholeScreen(m, s.scenario, state, s.frame(m, title, body, nil), hints...)
	}
	switch {
	case s.job.running():
		return page(ink.Warn.Text("running…"), ink.Plain.Wrap("Playing it once under each protocol.", width), "esc back")
	case s.err != nil:
		return page(ink.Alarm.Text("✗ cannot compare"), explain(s.err, width), "esc back")
	}
	body, texts := reported(m, width, func(w io.Writer, style report.Style) error { return report.CompareText(w, style, s.comparison) })
	name := string(s.comparison.Columns[s.column].Scenario.Design.Protocol)
	for i, text := range texts {
		if x := strings.Index(text, "  "+name); x > 0 && strings.HasPrefix(text, compare.ProtocolKey+" ") {
			body[i] = body[i].Over(x+1, ink.Join(pointer(true), ink.Chosen.Text(name)))
			s.follow(m, i)
		}
	}
	var state ink.Line
	if s.comparison.Incomplete() {
		state = ink.Warn.Text("‖ incomplete")
	}
	hints := []string{"←→ choose", "enter play it", "b beside " + string(s.scenario.Design.Protocol), "↑↓ scroll", "esc back"}
	return page(state, body, hints...)
}
