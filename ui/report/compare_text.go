package report

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/compare"
)

const (
	gutter = "  "
	// narrowestSheet is the least width at which a comparison is laid out.
	narrowestSheet = 40
)

// sheetText lays a comparison out for a terminal.
type sheetText struct {
	*page
	sheet
}

// CompareText writes a comparison for people. No line is wider than the style's width, or than 40 columns if that is more.
func CompareText(w io.Writer, style Style, c *compare.Comparison) error {
	style.Width = max(style.Width, narrowestSheet)
	t := sheetText{newPage(w, style), newSheet(c)}
	t.hang("", bold, t.heading())
	if about := c.Scenario.About; about != "" {
		t.hang("", faint, OneLine(about))
	}
	if moot := t.moot(); moot != "" {
		t.line("")
		t.hang("", yellow, moot)
	}
	t.table()
	t.bars()
	t.bullets("What it comes to", t.conclusions())
	t.terms("Who must know of whom, to call it or listen to it", t.coupling())
	t.bullets("Notes", t.notes())
	t.terms("Legend", t.legend())
	return t.out.Flush()
}

func widest(texts ...string) (width int) {
	for _, text := range texts {
		width = max(width, ansi.StringWidth(Safe(text)))
	}
	return width
}

// table gives each design a column, and starts another block when the page is full.
func (t sheetText) table() {
	var header measureGroup
	for i, key := range t.Keys {
		header.rows = append(header.rows, t.row(key, func(c *compare.Column) string { return c.Settings[i].Value }))
	}
	groups := append([]measureGroup{header}, t.groups()...)
	labels, widths := 0, make([]int, len(t.Columns))
	for _, g := range groups {
		for _, row := range g.rows {
			labels = max(labels, widest(g.inset()+row.label))
			for i, cell := range row.cells {
				widths[i] = max(widths[i], min(t.Width/2, widest(cell)))
			}
		}
	}
	spare := t.Width
	for _, width := range widths {
		spare -= len(gutter) + width
	}
	labels = min(labels, max(spare, t.Width*3/10, len("waiting on locks")))
	for _, b := range evenBlocks(widths, t.Width-labels) {
		from, to, used := b.from, b.to, labels+b.width
		t.line("")
		for i, g := range groups {
			if g.title != "" {
				t.line(t.paint(faint, g.title))
			}
			for _, row := range g.rows {
				row.cells = row.cells[from:to]
				t.tableRow(g.inset(), row, labels, widths[from:to], i == 0)
			}
			if i == 0 {
				t.line(t.paint(faint, strings.Repeat(t.glyph("─", "-"), used)))
			}
		}
	}
}

// block is the columns from one index up to another, and their width with gutters.
type block struct{ from, to, width int }

// evenBlocks splits columns into as few blocks as fit the room, and narrows them while the last has one stray column.
func evenBlocks(widths []int, room int) []block {
	best := fillBlocks(widths, room)
	for narrower := room - 1; len(best) > 1 && best[len(best)-1].from == len(widths)-1 && narrower > 0; narrower-- {
		blocks := fillBlocks(widths, narrower)
		if len(blocks) > len(best) {
			break
		}
		best = blocks
	}
	return best
}

func fillBlocks(widths []int, room int) (blocks []block) {
	for i, width := range widths {
		width += len(gutter)
		if i == 0 || blocks[len(blocks)-1].width+width > room {
			blocks = append(blocks, block{from: i})
		}
		last := &blocks[len(blocks)-1]
		last.to, last.width = i+1, last.width+width
	}
	return blocks
}

func (g measureGroup) inset() string {
	if g.title == "" {
		return ""
	}
	return gutter
}

// tableRow takes as many lines as its longest text needs.
func (t sheetText) tableRow(inset string, row measureRow, labels int, widths []int, header bool) {
	fold := func(text string, width int) []string {
		return strings.Split(ansi.Hardwrap(Safe(text), width, true), "\n")
	}
	texts := [][]string{fold(row.label, labels-len(inset))}
	for i, cell := range row.cells {
		texts = append(texts, fold(cell, widths[i]))
	}
	height := len(slices.MaxFunc(texts, func(a, b []string) int { return len(a) - len(b) }))
	for i := range texts {
		texts[i] = append(texts[i], make([]string, height-len(texts[i]))...)
	}
	for y := range height {
		line := pad(inset+texts[0][y], labels)
		for i, width := range widths {
			cell, ink := texts[i+1][y], plain
			switch {
			case header:
				ink = bold
			case row.harm && cell != nothing:
				ink = red
			}
			line += pad(gutter, len(gutter)+width-ansi.StringWidth(cell)) + t.paint(ink, cell)
		}
		t.line(line)
	}
}

// margin gives a name padded to a width. One that is too wide gets lines of its own first.
func (t sheetText) margin(inset, name string, width int) string {
	if widest(name) > width {
		t.hang(inset, plain, name)
		name = ""
	}
	return inset + pad(Safe(name), width)
}

func (t sheetText) terms(title string, terms [][2]string) {
	t.section(title)
	width := 0
	for _, term := range terms {
		if size := widest(term[0]); size <= t.Width/5 {
			width = max(width, size)
		}
	}
	for _, term := range terms {
		t.hang(t.margin(gutter, term[0], width)+gutter, faint, term[1])
	}
}
