package tui

import (
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// playFromStart closes the overlay, and plays a run that is no edit of the one that was showing.
func (m *model) playFromStart(sc *scenarios.Scenario) tea.Cmd {
	m.close()
	cmd := m.show(sc)
	m.player.run, m.player.playing = nil, true
	return cmd
}

// unexpecting is a scenario that still allows what it did, but expects nothing.
func unexpecting(sc *scenarios.Scenario) *scenarios.Scenario {
	bare := *sc
	bare.Expect = scenarios.Expect{Allow: sc.Expect.Allow, Pos: sc.Expect.Pos}
	return &bare
}

// wholeScreen is a frame that is about a scenario, and takes the place of its run.
func wholeScreen(m *model, sc *scenarios.Scenario, state ink.Line, frame []ink.Line, hints ...string) []ink.Line {
	return m.fullScreen(topLine(sc, state, m.width), frame, hints...)
}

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
			line, bare = ink.Join(line, reportInks[code].Text(text)), bare+text
		}
		lines, texts = append(lines, line), append(texts, bare)
	}
	return lines, texts
}

// readable is the width for sentences: a very long line is hard to follow.
func readable(m *model) int { return min(m.width-frameWidth, 110) }
