package report

import (
	"io"
	"slices"
	"strings"

	"sagasim/sim/compare"
)

// wordyColumns is the most that leave room in a table for a row of sentences.
const wordyColumns = 8

// CompareMarkdown writes a comparison as one table, and what it comes to.
func CompareMarkdown(w io.Writer, c *compare.Comparison) error {
	p, s := newPage(w, Style{}), newSheet(c)
	write := func(row measureRow) {
		line := "| " + asMarkdown(row.label) + " |"
		for _, cell := range row.cells {
			line += " " + asMarkdown(cell) + " |"
		}
		p.line(line)
	}
	p.line("### " + asMarkdown(s.heading()))
	p.line("")
	if moot := s.moot(); moot != "" {
		p.line(asMarkdown(moot))
		p.line("")
	}
	write(s.row(strings.Join(c.Keys, ", "), func(c *compare.Column) string {
		var values []string
		for _, setting := range c.Settings {
			values = append(values, setting.Value)
		}
		return strings.Join(values, ", ")
	}))
	p.line("|---|" + strings.Repeat("--:|", len(c.Columns)))
	for _, g := range s.groups() {
		for _, row := range g.rows {
			if g.title != "" {
				row.label = g.title + ": " + row.label
			}
			write(row)
		}
	}
	sentences := slices.Concat(s.conclusions(), s.notes())
	if _, _, differ := extremes(s, knowledge); differ && len(c.Columns) <= wordyColumns {
		write(s.row("who must know of whom", knowledge))
	} else {
		for _, term := range s.coupling() {
			sentences = append(sentences, "Who must know of whom, under "+term[0]+": "+term[1]+".")
		}
	}
	p.line("")
	for _, sentence := range sentences {
		p.line("- " + asMarkdown(sentence))
	}
	return p.out.Flush()
}
