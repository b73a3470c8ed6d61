package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// filter is the prompt on the bottom line. It applies its text as it is typed.
type filter struct {
	field
	apply func(string)
}

func newFilter(text string, apply func(string)) *filter { return &filter{newField(text), apply} }

func (f *filter) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch key.Type {
	case tea.KeyEsc:
		f.apply("")
		m.close()
	case tea.KeyEnter:
		m.close()
	case tea.KeyUp, tea.KeyDown:
		return m.press(key.String())
	default:
		f.take(msg)
		f.apply(f.Value())
	}
	return nil
}

func (f *filter) draw(m *model, screen []ink.Line) []ink.Line {
	keys := m.keyLine(1, "enter keep", "esc clear")
	screen[len(screen)-1] = ink.Spread(m.width, ink.Join(ink.Accent.Text(" / "), f.line(m.width-keys.Width()-4)), keys)
	return screen
}

// matches says that every word of a filter is in one of the texts, in any letter case.
func matches(filter string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}
