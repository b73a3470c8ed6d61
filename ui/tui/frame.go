package tui

import (
	"sagasim/ui/tui/ink"
)

// What a frame takes from its contents: a line and a margin on each side.
const frameWidth, frameHeight = 4, 2

// rule is a frame's horizontal line, with a title in it.
func rule(left, right string, title ink.Line, width int) ink.Line {
	return ink.Join(ink.Dim.Text(left), ink.Dim.Repeat("─", width-2).Over(1, title), ink.Dim.Text(right))
}

// walls puts blocks of one height side by side, between vertical lines.
func walls(blocks ...[]ink.Line) []ink.Line {
	lines := make([]ink.Line, len(blocks[0]))
	for i := range lines {
		lines[i] = ink.Dim.Text("│")
		for _, block := range blocks {
			lines[i] = ink.Join(lines[i], ink.Space(1), block[i], ink.Dim.Text(" │"))
		}
	}
	return lines
}

func box(title ink.Line, body []ink.Line, width, height int) []ink.Line {
	lines := append([]ink.Line{rule("╭", "╮", title, width)}, walls(ink.Block(body, width-frameWidth, height-frameHeight))...)
	return append(lines, rule("╰", "╯", nil, width))
}

// window is the first of height lines, out of total, that keep line at in the middle.
func window(at, total, height int) int { return clamp(at-height/2, 0, total-height) }

// pointer shows a selection without the help of colour.
func pointer(chosen bool) ink.Line {
	if chosen {
		return ink.Title.Text("›")
	}
	return ink.Space(1)
}

func chosenStyle(chosen bool) ink.Style {
	if chosen {
		return ink.Title
	}
	return ink.Plain
}

// clamp gives lo if the range is empty.
func clamp(n, lo, hi int) int { return max(lo, min(n, hi)) }
