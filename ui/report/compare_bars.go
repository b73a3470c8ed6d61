package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/compare"
)

// chart is a measure that is drawn as bars.
type chart struct {
	title string
	of    func(*compare.Column) (size float64, text string)
}

var charts = []chart{
	{"completed", func(c *compare.Column) (float64, string) {
		return float64(c.Outcomes[scenarios.Completed]), strconv.Itoa(c.Outcomes[scenarios.Completed])
	}},
	{"p50 to complete", func(c *compare.Column) (float64, string) { return float64(c.P50), latency(c, c.P50) }},
	{"messages", func(c *compare.Column) (float64, string) { return float64(c.Messages), strconv.Itoa(c.Messages) }},
}

// bars draws, side by side, the measures in which the designs differ.
func (t sheetText) bars() {
	const narrowestChart, widestChart = 16, 32
	names := t.row("", designName).cells
	left := min(widest(names...), t.Width*2/5)
	drawn := slices.DeleteFunc(slices.Clone(charts), func(ch chart) bool {
		_, _, differ := extremes(t.sheet, func(c *compare.Column) float64 { size, _ := ch.of(c); return size })
		return !differ
	})
	if drawn = drawn[:min(len(drawn), (t.Width-left)/narrowestChart)]; len(drawn) == 0 {
		return
	}
	width := min(widestChart, (t.Width-left)/len(drawn)) - len(gutter)
	title, lines := pad("", left), make([]string, len(names))
	for _, ch := range drawn {
		title += gutter + pad(t.paint(faint, ch.title), width)
		most, digits := 0.0, 0
		for _, c := range t.Columns {
			size, text := ch.of(c)
			most, digits = max(most, size), max(digits, len(text))
		}
		for i, c := range t.Columns {
			size, text := ch.of(c)
			bar := strings.Repeat(t.glyph("■", "#"), int(math.Ceil(size/most*float64(max(0, width-digits-1)))))
			lines[i] += gutter + pad(strings.TrimLeft(t.paint(cyan, bar)+" "+text, " "), width)
		}
	}
	t.line("")
	t.line(title)
	for i, name := range names {
		t.line(t.margin("", name, left) + lines[i])
	}
}
