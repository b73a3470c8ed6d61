package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// overlay is a menu, a form or a whole screen that lies on top of the rest. A row of bindings opens it with model.open.
type overlay interface {
	// update gets every key, and every message that the model does not know. It ends the overlay with model.close.
	update(m *model, msg tea.Msg) tea.Cmd
	// draw paints it on the screen, and keeps the screen's size.
	draw(m *model, screen []ink.Line) []ink.Line
}

func (m *model) open(o overlay) {
	if m.overlays = append(m.overlays, o); m.player != nil {
		m.player.playing = false
	}
}

func (m *model) close() { m.overlays = m.overlays[:len(m.overlays)-1] }

func (m *model) top() overlay {
	if len(m.overlays) == 0 {
		return nil
	}
	return m.overlays[len(m.overlays)-1]
}

// dialog paints a framed body in the middle of the screen.
func dialog(screen []ink.Line, title string, body []ink.Line) []ink.Line {
	room, width := screen[0].Width(), 0
	for _, l := range body {
		width = max(width, l.Width()+frameWidth)
	}
	width = min(width, room)
	lines := box(ink.Title.Text(" "+title+" "), body, width, min(len(body)+frameHeight, len(screen)))
	top := max(0, (len(screen)-len(lines))/2)
	for i, l := range lines[:min(len(lines), len(screen))] {
		screen[top+i] = screen[top+i].Over((room-width)/2, l)
	}
	return screen
}
