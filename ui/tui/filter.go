package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// filter is the prompt on the bottom line. It applies its text as it is typed.
type filter struct {
	input textinput.Model
	apply func(string)
}

func newFilter(text string, apply func(string)) *filter {
	f := &filter{textinput.New(), apply}
	f.input.Cursor.SetMode(cursor.CursorStatic)
	f.input.KeyMap.Paste.SetEnabled(false)
	f.input.SetValue(text)
	f.input.Focus()
	return f
}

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
		f.input, _ = f.input.Update(msg)
		f.apply(f.input.Value())
	}
	return nil
}

func (f *filter) draw(m *model, screen []ink.Line) []ink.Line {
	text, at := []rune(f.input.Value()), f.input.Position()
	prompt := ink.Join(ink.Accent.Text(" / "), ink.Plain.Text(string(text[:at])), ink.Accent.Text("│"), ink.Plain.Text(string(text[at:])))
	screen[len(screen)-1] = ink.Spread(m.width, prompt, ink.Dim.Text("enter keep  esc clear "))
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
