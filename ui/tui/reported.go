package tui

import (
	"io"
	"strings"

	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// reportInks are the colours of package report, by their escape codes.
var reportInks = map[string]ink.Style{"1": ink.Strong, "2": ink.Dim, "31": ink.Bad, "32": ink.Good, "33": ink.Warn, "36": ink.Accent}

// reported is what a command would print, as lines of the screen and as their bare text.
func reported(m *model, width int, write func(io.Writer, report.Style) error) (lines []ink.Line, texts []string) {
	var out strings.Builder
	_ = write(&out, report.Style{Width: width, Colour: true, ASCII: m.options.ASCII}) // A builder takes every write.
	for row := range strings.Lines(out.String()) {
		var line ink.Line
		var bare string
		for piece := range strings.SplitSeq("m"+strings.TrimSuffix(row, "\n"), "\x1b[") {
			code, text, _ := strings.Cut(piece, "m")
			line, bare = ink.Join(line, reportInks[code].Keyed(text)), bare+text
		}
		lines, texts = append(lines, line), append(texts, bare)
	}
	return lines, texts
}
