package tui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sagasim/ui/tui/ink"
)

// axisWidth is what a chart's scale takes from its bars.
const axisWidth = 7

// chart is a series drawn as bars from zero, the newest on the right.
type chart struct {
	name   string
	values []float64
	style  ink.Style
	format func(float64) string
}

func (c chart) title() ink.Line {
	title := ink.Strong.Text(" " + c.name + " ")
	if len(c.values) > 0 {
		title = ink.Join(title, c.style.Text(c.format(c.values[len(c.values)-1])+" "))
	}
	return title
}

func (c chart) bars(width, height int, ascii bool) []ink.Line {
	const eighths = 8
	glyphs := []rune(" ▁▂▃▄▅▆▇█")
	if ascii {
		glyphs = []rune(" __..::##")
	}
	shown := c.values[len(c.values)-clamp(width-axisWidth, 0, len(c.values)):]
	most := slices.Max(append([]float64{0}, shown...))
	lines := make([]ink.Line, height)
	for y := range lines {
		var label string
		var row strings.Builder
		if y == height-1 {
			label = "0"
		}
		if y == 0 && most > 0 {
			label = c.format(most)
		}
		for _, value := range shown {
			level := 0
			if value > 0 {
				level = int(math.Ceil(value / most * float64(height*eighths)))
			}
			row.WriteRune(glyphs[clamp(level-(height-1-y)*eighths, 0, eighths)])
		}
		scale := ink.Join(ink.Plain.Text(fmt.Sprintf("%*s", axisWidth-1, label)), ink.Dim.Text("│"))
		lines[y] = ink.Join(scale, ink.Space(width-scale.Width()-len(shown)), c.style.Text(row.String()))
	}
	return ink.Block(lines, width, height)
}

func decimals(n int) func(float64) string {
	return func(v float64) string { return fmt.Sprintf("%.*f", n, v) }
}
