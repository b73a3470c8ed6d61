package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// note is something to read. Any key that does not scroll it closes it.
type note struct {
	title string
	// body is asked at each drawing, as the screen's size may have changed.
	body func(*model) []ink.Line
	reader
}

func (n *note) update(m *model, msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyMsg); ok && !n.press(key.String()) {
		m.close()
	}
	return nil
}

func (n *note) draw(m *model, screen []ink.Line) []ink.Line {
	body, hints := n.body(m), []string{"esc close"}
	n.rows = max(1, dialogHeight(m))
	hidden := len(body) - n.rows
	switch n.top = clamp(n.top, 0, hidden); {
	case hidden <= 0:
	case n.top == hidden:
		hints = slices.Insert(hints, 0, "↑↓ scroll")
	default:
		hints = slices.Insert(hints, 0, "↑↓ scroll: "+report.Count(hidden-n.top, "more line"))
	}
	return prompt(m, screen, n.title, body[n.top:], hints...)
}
