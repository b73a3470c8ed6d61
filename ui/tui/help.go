package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// help lists the keys that work now and, beside a run, what its signs mean.
type help struct{ top int }

func (h *help) update(m *model, msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyMsg); ok {
		switch key.String() {
		case "up", "k":
			h.top--
		case "down", "j":
			h.top++
		case "pgup", "g":
			h.top = 0
		case "pgdown", "G", " ":
			h.top += dialogHeight(m)
		default:
			m.close()
		}
	}
	return nil
}

func (h *help) draw(m *model, screen []ink.Line) []ink.Line {
	const keyWidth, columnWidth = 8, 38
	// columns folds a list in two where there is room.
	columns := func(lines []ink.Line) []ink.Line {
		if m.width < fullWidth {
			return lines
		}
		left := ink.Block(lines, columnWidth, (len(lines)+1)/2)
		for i, l := range lines[len(left):] {
			left[i] = ink.Join(left[i], l)
		}
		return left
	}
	var keys []ink.Line
	for _, b := range m.bound() {
		keys = append(keys, ink.Join(ink.Accent.Text(b.shown).Fit(keyWidth), ink.Plain.Text(b.help)))
	}
	body, hints := columns(keys), []string{"esc close"}
	if m.place() == inRun {
		body = slices.Concat(body, []ink.Line{nil}, columns(legend()))
	}
	hidden := len(body) - max(1, dialogHeight(m))
	if h.top = clamp(h.top, 0, hidden); hidden > 0 {
		hints = []string{"↑↓ scroll: " + report.Count(hidden-h.top, "more line"), "esc close"}
	}
	return prompt(m, screen, "Keys and signs", body[h.top:], hints...)
}
