package tui

import (
	tea "github.com/charmbracelet/bubbletea"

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
		default:
			m.close()
		}
	}
	return nil
}

func (h *help) draw(m *model, screen []ink.Line) []ink.Line {
	const keyWidth, helpWidth = 9, 31
	var keys, signs []ink.Line
	for _, b := range m.bound() {
		keys = append(keys, ink.Join(ink.Accent.Text(b.shown).Fit(keyWidth), ink.Plain.Text(b.help).Fit(helpWidth)))
	}
	if m.place() == inRun {
		signs = legend()
	}
	body := append(append(keys, nil), signs...)
	if m.width >= fullWidth {
		body = ink.Block(keys, keyWidth+helpWidth, max(len(keys), len(signs)))
		for i, sign := range signs {
			body[i] = ink.Join(body[i], sign)
		}
	}
	h.top = clamp(h.top, 0, len(body)+frameHeight-len(screen))
	return dialog(screen, "Help: any key closes it", body[min(h.top, len(body)):])
}
