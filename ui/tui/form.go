package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// form asks for a few values. It stays open, with all that was typed, until what it is for has worked.
type form struct {
	title, intro string
	// verb is what Enter does.
	verb    string
	entries []*entry
	chosen  int
	mistake error
	// busy is the work that Enter has begun.
	busy   *background
	submit func(*model) tea.Cmd
}

// entry is typed, or else one of its options.
type entry struct {
	label string
	field
	options []string
	// changed hears of another option.
	changed func()
}

func (f *form) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	e := f.entries[f.chosen]
	switch {
	case key.Type == tea.KeyEsc:
		f.busy.drop()
		m.close()
	case f.busy.running():
	case key.Type == tea.KeyEnter:
		f.mistake = nil
		return f.submit(m)
	case key.Type == tea.KeyUp, key.Type == tea.KeyShiftTab:
		f.chosen = (f.chosen + len(f.entries) - 1) % len(f.entries)
	case key.Type == tea.KeyDown, key.Type == tea.KeyTab:
		f.chosen = (f.chosen + 1) % len(f.entries)
	case e.options == nil:
		e.take(msg)
	case key.Type == tea.KeyLeft, key.Type == tea.KeyRight, key.Type == tea.KeySpace:
		if e.set(cycle(e.options, e.Value(), key.Type == tea.KeyLeft)); e.changed != nil {
			e.changed()
		}
	}
	return nil
}

// cycle is the option after one, or before it.
func cycle(options []string, now string, backward bool) string {
	i := slices.Index(options, now)
	if backward {
		return options[(max(i, 0)+len(options)-1)%len(options)]
	}
	return options[(i+1)%len(options)]
}

func (f *form) draw(m *model, screen []ink.Line) []ink.Line {
	width, labelWidth := dialogWidth(m), 0
	for _, e := range f.entries {
		labelWidth = clamp(ink.Plain.Text(e.label).Width(), labelWidth, width/3)
	}
	head, foot := append(ink.Plain.Wrap(f.intro, width), nil), complaint(f.mistake, width)
	if f.busy.running() {
		foot = []ink.Line{nil, ink.Warn.Text("checking…")}
	}
	hints := []string{"↑↓ choose", "enter " + f.verb, "esc cancel"}
	var rows []ink.Line
	for i, e := range f.entries {
		value := ink.Plain.Text(e.Value())
		switch {
		case i != f.chosen && len(e.options) > 1:
			value = ink.Join(ink.Dim.Text("◀ "), value, ink.Dim.Text(" ▶"))
		case i != f.chosen:
		case e.options != nil:
			value, hints = ink.Title.Text("◀ "+e.Value()+" ▶"), slices.Insert(hints, 1, "←→ change")
		default:
			value = e.line(width - labelWidth - 4)
		}
		rows = append(rows, ink.Join(pointer(i == f.chosen), ink.Space(1), ink.Strong.Text(e.label).Fit(labelWidth), ink.Space(2), value))
	}
	room := max(1, dialogHeight(m)-len(head)-len(foot))
	rows = rows[window(f.chosen, len(rows), room):]
	return prompt(m, screen, f.title, slices.Concat(head, rows[:min(room, len(rows))], foot), hints...)
}
