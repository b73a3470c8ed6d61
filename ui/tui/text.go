package tui

import (
	"fmt"
	"strings"
	"time"

	"sagasim/scenarios"
	"sagasim/ui/tui/ink"
)

// prose wraps each line of a text on its own.
func prose(style ink.Style, text string, width int) (lines []ink.Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, style.Wrap(line, width)...)
	}
	return lines
}

// paragraphs puts an empty line between blocks.
func paragraphs(blocks ...[]ink.Line) (lines []ink.Line) {
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

// indent puts a sign before the first line, and as much space before the others.
func indent(sign ink.Line, lines []ink.Line) []ink.Line {
	for i, l := range lines {
		lines[i], sign = ink.Join(sign, l), ink.Space(sign.Width())
	}
	return lines
}

// readable is the width for sentences: a very long line is hard to follow.
func readable(m *model) int { return min(m.width-frameWidth, 110) }

// clock writes a moment in six columns, unless it is years away.
func clock(at scenarios.Duration) string {
	switch d := time.Duration(at); {
	case at < scenarios.Minute:
		return fmt.Sprintf("%.2fs", d.Seconds())
	case at < scenarios.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	case at < scenarios.Day:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%dd%02dh", int(at/scenarios.Day), int(at%scenarios.Day/scenarios.Hour))
}
