package report

import (
	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/trace"
)

// contrast writes a finding's table. One that is too wide has a line for each value.
func (p *page) contrast(indent string, c *trace.Contrast) {
	if c == nil {
		return
	}
	width := func(text string) int { return ansi.StringWidth(Safe(text)) }
	what, actual, expected := 0, width(c.Actual), width(c.Expected)
	heads := max(actual, expected) + len(gutter)
	for _, d := range c.Differences {
		what, actual, expected = max(what, width(d.What)), max(actual, width(d.Actual)), max(expected, width(d.Expected))
	}
	what, actual = what+len(gutter), actual+len(gutter)
	if len(indent)+what+actual+expected > p.Width {
		for _, d := range c.Differences {
			p.hang(indent, plain, d.What)
			p.hang(indent+gutter+pad(p.paint(faint, c.Actual), heads), red, d.Actual)
			p.hang(indent+gutter+pad(p.paint(faint, c.Expected), heads), green, d.Expected)
		}
		return
	}
	p.line(indent + pad("", what) + pad(p.paint(faint, c.Actual), actual) + p.paint(faint, c.Expected))
	for _, d := range c.Differences {
		p.line(indent + pad(p.paint(plain, d.What), what) + pad(p.paint(red, d.Actual), actual) + p.paint(green, d.Expected))
	}
}

type jsonContrast struct {
	Actual      string           `json:"actual"`
	Expected    string           `json:"expected"`
	Differences []jsonDifference `json:"differences"`
}

type jsonDifference struct {
	What     string `json:"what"`
	Actual   string `json:"actual"`
	Expected string `json:"expected"`
}

func contrastJSON(c *trace.Contrast) *jsonContrast {
	if c == nil {
		return nil
	}
	j := &jsonContrast{Actual: c.Actual, Expected: c.Expected}
	for _, d := range c.Differences {
		j.Differences = append(j.Differences, jsonDifference(d))
	}
	return j
}
