package tui

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// field is a line of text that the user types.
type field struct{ textinput.Model }

func newField(text string) field {
	f := field{textinput.New()}
	f.Cursor.SetMode(cursor.CursorStatic)
	f.KeyMap.Paste.SetEnabled(false)
	f.Focus()
	f.set(text)
	return f
}

func (f *field) set(text string) {
	f.SetValue(text)
	f.CursorEnd()
}

func (f *field) take(msg tea.Msg) { f.Model, _ = f.Update(msg) }

// line shows the text with its cursor, which stays in view.
func (f *field) line(width int) ink.Line {
	text, at := []rune(f.Value()), f.Position()
	before := text[clamp(at-width, 0, at):at]
	for len(before) > 0 && ink.Plain.Text(string(before)).Width() > width-3 {
		before = before[1:]
	}
	var cut ink.Line
	if len(before) < at {
		cut = ink.Dim.Text("…")
	}
	return ink.Join(cut, ink.Plain.Text(string(before)), ink.Accent.Text("│"), ink.Plain.Text(string(text[at:]))).Clip(width)
}
