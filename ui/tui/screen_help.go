package tui

import "sagasim/ui/tui/ink"

// openScreenHelp tells what a screen is for, and then what each of its keys does.
func (m *model) openScreenHelp(about string, keys ...string) {
	keys = append(keys, "[esc] goes back to the run, and [q] quits.")
	m.open(&note{title: "Help", body: func(m *model) []ink.Line {
		var lines []ink.Line
		for _, sentence := range keys {
			lines = append(lines, ink.Plain.WrapKeyed(sentence, dialogWidth(m))...)
		}
		return paragraphs(ink.Strong.Wrap(about, dialogWidth(m)), lines)
	}})
}
