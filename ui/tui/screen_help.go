package tui

import "sagasim/ui/tui/ink"

// keyHelp is a line of the help of a screen that has keys of its own.
type keyHelp struct{ key, words string }

func keyTable(m *model, keys ...keyHelp) []ink.Line {
	var group keyGroup
	for _, k := range keys {
		group.bindings = append(group.bindings, binding{shown: k.key, help: k.words})
	}
	return keyRows(m, []keyGroup{group}, dialogWidth(m))
}

// openScreenHelp tells what a screen is for, and then what each of its keys does.
func (m *model) openScreenHelp(about string, keys ...keyHelp) {
	m.open(&note{title: "Help", body: func(m *model) []ink.Line {
		return paragraphs(ink.Strong.Wrap(about, dialogWidth(m)), keyTable(m, append(keys, keyHelp{"esc", "Back"})...))
	}})
}
