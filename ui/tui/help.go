package tui

import (
	"sagasim/ui/tui/ink"
)

// help lists the keys that work now and, beside a run, what its signs mean.
func help(m *model) []ink.Line {
	const columnWidth = 38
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
	keyWidth := 1 + max(len("pgup/dn"), ink.Plain.Text(m.keyName("←→")).Width())
	for _, b := range m.bound() {
		keys = append(keys, ink.Join(ink.Accent.Text(m.keyName(b.shown)).Fit(keyWidth), ink.Plain.Text(b.help)))
	}
	if m.place() != inRun {
		return columns(keys)
	}
	return paragraphs(columns(keys), columns(legend()))
}
