package tui

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// fullScreen puts a frame between a top line and a bottom line of keys.
func (m *model) fullScreen(top ink.Line, frame []ink.Line, hints ...string) []ink.Line {
	return append(ink.Block(append([]ink.Line{top}, frame...), m.width, m.height-1), m.keyLine(1, hints...).Fit(m.width))
}

// topLine names a scenario and its design. The design gives way to the state.
func topLine(sc *scenarios.Scenario, state ink.Line, width int) ink.Line {
	name := ink.Join(ink.Title.Text(" "+sc.Name+"  "), ink.Plain.Text(report.Commas(report.Design(sc))))
	return ink.Spread(width, name, ink.Join(state, ink.Space(1)))
}

// keyLine words hints that each begin with their key. Where they are too many, the last so many stay, and those before them go.
func (m *model) keyLine(kept int, hints ...string) ink.Line {
	var lines []ink.Line
	for _, hint := range hints {
		key, words, _ := strings.Cut(hint, " ")
		lines = append(lines, ink.Join(m.keyCap(key), ink.Plain.Text(" "+words)))
	}
	spaced := func(gap int) (line ink.Line) {
		for i, l := range lines {
			line = ink.Join(line, ink.Space(gap-1+min(i, 1)), l)
		}
		return line
	}
	for len(lines) > kept && spaced(1).Width() > m.width {
		lines = slices.Delete(lines, len(lines)-kept-1, len(lines)-kept)
	}
	if roomy := spaced(2); roomy.Width() <= m.width {
		return roomy
	}
	return spaced(1)
}

// keyCap draws a key, or a group of them, as a sentence does.
func (m *model) keyCap(key string) ink.Line { return ink.Key.Text("[" + m.keyName(key) + "]") }

var arrowNames = strings.NewReplacer("←→", "left/right", "↑↓", "up/down")

// keyName spells the arrows out in ASCII, where their stand-ins would read as other keys.
func (m *model) keyName(key string) string {
	if m.options.ASCII {
		return arrowNames.Replace(key)
	}
	return key
}

// wholeScreen is a frame that is about a scenario, and takes the place of its run.
func wholeScreen(m *model, sc *scenarios.Scenario, state ink.Line, frame []ink.Line, hints ...string) []ink.Line {
	return m.fullScreen(topLine(sc, state, m.width), frame, hints...)
}
