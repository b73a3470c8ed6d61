package tui

import (
	"strings"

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

// dialogWidth and dialogHeight are the room for the body of a prompt.
func dialogWidth(m *model) int  { return clamp(m.width-frameWidth, 1, fullWidth-frameWidth) }
func dialogHeight(m *model) int { return m.height - barsHeight - frameHeight }

// prompt paints a framed body low on the screen, where it hides least of the diagram, and its keys on the bottom line.
func prompt(m *model, screen []ink.Line, title string, body []ink.Line, hints ...string) []ink.Line {
	width, height := dialogWidth(m), min(len(body), max(0, dialogHeight(m)))
	// Only a body that is laid out for a wider screen ends in a rule of that width.
	if len(body) > 0 && m.width > fullWidth {
		width = clamp(body[len(body)-1].Width(), width, m.width-frameWidth)
	}
	lines := box(ink.Title.Text(" "+title+" "), body, width+frameWidth, height+frameHeight)
	left := max(0, (m.width-width-frameWidth)/2)
	top := max(0, len(screen)-1-len(lines)-min(left, max(0, dialogHeight(m)-height)/2))
	for i, l := range lines[:min(len(lines), len(screen))] {
		screen[top+i] = behind(screen[top+i], left, l.Width()).Over(left, l)
	}
	screen[len(screen)-1] = m.keyLine(1, hints...).Fit(m.width)
	return screen
}

// behind is what still shows of a line beside a frame. It is cut off, so it is faded and kept at a distance; mere scraps are cleared.
func behind(l ink.Line, left, width int) ink.Line {
	const readable = 20
	if left < readable {
		return ink.Space(l.Width())
	}
	return l.Faded().Over(left-1, ink.Space(width+2))
}

// say shows a message above the bottom line, until the next key.
func (m *model) say(style ink.Style, text string) { m.notice = style.Keyed(strings.TrimSpace(text)) }

// drawNotice takes the place of the frame's last line, and then of the bottom line, so that it hides nothing of the run.
func (m *model) drawNotice(screen []ink.Line) {
	const longest = 3
	lines := ink.Head(ink.Wrap(m.width-frameWidth, m.notice), m.width-frameWidth, min(longest, len(screen)))
	top := max(0, len(screen)-max(barsHeight, len(lines)))
	for i, l := range indent(ink.Title.Text(" ▸ "), lines) {
		screen[top+i] = l.Fit(m.width)
	}
}

// withNotice draws the notice again, on a screen that has covered it.
func (m *model) withNotice(screen []ink.Line) []ink.Line {
	if m.notice != nil {
		m.drawNotice(screen)
	}
	return screen
}
