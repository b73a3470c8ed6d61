package ink

import (
	"regexp"

	"sagasim/ui/report"
)

var keyCap = regexp.MustCompile(`\[(.|enter|esc|space|tab|←→|↑↓)\]`)

// Keyed is Text for a sentence that names keys in brackets, as in "[u] takes it back". It makes those stand out.
func (s Style) Keyed(text string) Line {
	var line Line
	end := 0
	for _, at := range keyCap.FindAllStringIndex(text, -1) {
		line, end = Join(line, s.Text(text[end:at[0]]), Key.Text(text[at[0]:at[1]])), at[1]
	}
	return Join(line, s.Text(text[end:]))
}

// WrapKeyed is Wrap for such a paragraph.
func (s Style) WrapKeyed(text string, width int) []Line {
	return Wrap(width, s.Keyed(report.OneLine(text)))
}
