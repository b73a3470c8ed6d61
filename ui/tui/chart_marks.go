package tui

import (
	"slices"

	"sagasim/ui/tui/ink"
)

// chartMark is a change that came before the newest so many values.
type chartMark struct {
	newest        int
	letter, words string
}

// markedChart fills from the left, and gives each change a column of its own between the bars. Its marks have the oldest first.
type markedChart struct {
	chart
	marks []chartMark
}

// draw keeps the first so many lines for the marks' words. With none, a mark has only its letter.
func (c markedChart) draw(width, height, labelRows int, ascii bool) []ink.Line {
	end := min(width, axisWidth+len(c.values)+len(c.marks))
	// Words stand after their mark, over the bars that they are true of. So the bars move left to make room for the newest.
	if n := len(c.marks); n > 0 && labelRows > 0 {
		last := c.marks[n-1]
		end = min(end, width-min(last.label().Width(), width/2)+last.newest+1)
	}
	spaced, columns := c.spaced(end)
	bars := ink.Block(spaced.bars(end, height-labelRows, ascii), width, height-labelRows)
	if len(bars) == 0 {
		return ink.Block(nil, width, height)
	}
	// A dot tells a batch that had none from no batch at all.
	for i, value := range spaced.values {
		if x := end - len(spaced.values) + i; value == 0 && x >= axisWidth {
			bars[len(bars)-1] = bars[len(bars)-1].Over(x, ink.Dim.Text("·"))
		}
	}
	labels := ink.Block(nil, width, labelRows)
	// free is where the room ends in each line of labels.
	free := slices.Repeat([]int{width}, labelRows)
	for i, x := range columns {
		mark := c.marks[len(c.marks)-1-i]
		for y := range bars {
			bars[y] = bars[y].Over(x, ink.Accent.Text("┊"))
		}
		if labelRows == 0 {
			bars[0] = bars[0].Over(x, ink.Title.Text(mark.letter))
			continue
		}
		y := labelRows - 1
		if x+mark.label().Width() > free[y] {
			y = slices.Index(free, slices.Max(free))
		}
		labels[y], free[y] = labels[y].Over(x, mark.within(free[y]-x)), x-1
	}
	return append(labels, bars...)
}

func (m chartMark) label() ink.Line {
	return ink.Join(ink.Title.Text(m.letter+" "), ink.Accent.Text(m.words))
}

// within is as much of the label as says anything in a width.
func (m chartMark) within(width int) ink.Line {
	const fewest = 6
	if width < fewest {
		return ink.Title.Text(m.letter)
	}
	return m.label().Clip(width)
}

// spaced is the chart with a gap for each mark that is in view, and the columns of those, the newest first.
func (c markedChart) spaced(width int) (spaced chart, columns []int) {
	spaced = c.chart
	spaced.values = slices.Clone(c.values)
	for _, mark := range slices.Backward(c.marks) {
		x := width - mark.newest - len(columns) - 1
		if x < axisWidth || mark.newest > len(c.values) {
			break
		}
		spaced.values, columns = slices.Insert(spaced.values, len(c.values)-mark.newest, 0), append(columns, x)
	}
	return spaced, columns
}
