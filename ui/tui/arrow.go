package tui

import (
	"cmp"
	"slices"

	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// taggedStride is the least at which an arrow is so far from the margin that it repeats its saga's tag.
const taggedStride = 20

// arrow draws a message between two lifelines, in the fullest wording that takes the fewest rows. main is the row of the shaft.
func (d *diagram) arrow(l moment.Line) (rows []ink.Line, main int) {
	least := 0
	for i, wording := range wordings(l) {
		drawn, at, cost := d.arrowAs(wording)
		if i == 0 || cost < least {
			rows, main, least = drawn, at, cost
		}
		if least == 0 {
			break
		}
	}
	return rows, main
}

// wordings lists the ways to word a line, the best first.
func wordings(l moment.Line) (all []moment.Line) {
	forms := []moment.Line{l, l.Briefly()}
	if l.Event {
		slices.Reverse(forms)
	}
	for _, form := range forms {
		all = append(all, form.Carrying(l.Values.Named), form.Carrying(l.Values.Bare))
	}
	return all
}

// arrowAs draws one wording. A label that is not on its shaft costs one, a further row two, and a cut label four.
func (d *diagram) arrowAs(l moment.Line) (rows []ink.Line, main, cost int) {
	from, to := d.x(l.From), d.x(l.To)
	if l.Short {
		to += cmp.Compare(from, to) * (d.stride / 3)
	}
	lo, hi := min(from, to), max(from, to)
	row, label := d.shaft(l, from, to)
	if l.Short {
		words := shaftStyle(l).Text(l.Tag.Word)
		if label != nil {
			words, cost = ink.Join(label, ink.Space(1), words), 1
		}
		if beside, fits := d.beside(row, words, lo, hi, to < from); fits {
			return []ink.Line{beside}, 0, cost
		}
		return []ink.Line{row, d.note(d.canvas(l.Down), lo, words)}, 0, cost + 2
	}
	rows = []ink.Line{row}
	// What comes of a message stands on its receiver's lifeline: past the arrow's head, or else under it.
	switch words := tag(l.Tag.Look, l.Tag.Word); {
	case l.Tag.Word == "":
	case to > from && to+words.Width() <= d.width:
		rows[0], hi = d.note(row, to, words), to+words.Width()
	case to < from && words.Width() <= to+1:
		lo = to + 1 - words.Width()
		rows[0] = row.Over(lo, mirrored(l.Tag))
	default:
		rows = append(rows, d.onLifeline(l, to)...)
	}
	if cost = 2 * (len(rows) - 1); label == nil {
		return rows, 0, cost
	}
	// A label stays clear of that, by the arrow's tail or over it.
	if l.Tag.Word != "" && to > from {
		hi = d.width
	} else if l.Tag.Word != "" {
		lo = 0
	}
	if beside, fits := d.beside(rows[0], label, lo, hi, to > from); fits {
		rows[0] = beside
		return rows, 0, cost + 1
	}
	if label.Width() > d.width {
		cost += 4
	}
	return slices.Insert(rows, 0, d.note(d.canvas(l.Down), min(from, to)+1, label)), 1, cost + 3
}

// shaft draws an arrow, and gives back its label if that has no room on it.
func (d *diagram) shaft(l moment.Line, from, to int) (row, label ink.Line) {
	lo, hi := min(from, to), max(from, to)
	style, words := shaftStyle(l), shaftStyle(l)
	// Among several sagas the colour says whose message it is, and the shaft's pattern how it travels.
	if d.idWidth > 0 {
		if style = ink.Saga(l.Saga); l.Shaft == moment.Plain || l.Shaft == moment.Undone {
			words = style
		}
	}
	shaft := style.Repeat(cmp.Or(looks[l.Shaft].shaft, "─"), hi-lo-1)
	head, headAt, tail := style.Text("▶"), hi-lo-2, "├"
	if to < from {
		head, headAt, tail = style.Text("◀"), 0, "┤"
	}
	if l.Short {
		if head = words.Text(looks[l.Shaft].glyph); l.Shaft == moment.Late && to < from {
			head = words.Text("«")
		}
	}
	label = words.Text(l.Label)
	if inside := shaft.Width() - 1; label.Width() <= inside {
		if tagged := ink.Join(sagaTag(d.run, l.Saga), ink.Space(1), label); d.idWidth > 0 && d.stride >= taggedStride && tagged.Width()+6 <= inside {
			label = tagged
		}
		if l.Label != "" && label.Width()+6 <= inside {
			label = ink.Join(ink.Space(1), label, ink.Space(1))
		}
		x := (inside - label.Width()) / 2
		if to < from {
			x++
		}
		shaft, label = shaft.Over(x, label), nil
	}
	return d.canvas(l.Down).Over(lo+1, shaft.Over(headAt, head)).Over(from, style.Text(tail)), label
}

// beside writes words to the left of column lo or to the right of hi, if either has room.
func (d *diagram) beside(row, words ink.Line, lo, hi int, leftFirst bool) (drawn ink.Line, fits bool) {
	n := words.Width()
	left, right := n < lo-1, hi+2+n <= d.width
	switch {
	case left && (leftFirst || !right):
		return row.Over(lo-n-1, ink.Join(words, ink.Space(1))), true
	case right:
		return d.note(row, hi+1, ink.Join(ink.Space(1), words)), true
	}
	return row, false
}

// onLifeline puts a line's tag on rows of its own, with the glyph at column x and the words on the side that has room.
func (d *diagram) onLifeline(l moment.Line, x int) (rows []ink.Line) {
	const mostRows = 2
	look, row := looks[l.Tag.Look], d.canvas(l.Down)
	words := look.style.Text(l.Tag.Word)
	left, right := x-1, d.width-x-2
	rightward := words.Width() <= right || right >= left
	if !rightward {
		right = left
	}
	for i, piece := range ink.Head(ink.Wrap(right, words), right, mostRows) {
		glyph := row
		if i == 0 {
			glyph = row.Over(x, look.style.Text(look.glyph))
		}
		if rightward {
			rows = append(rows, d.note(glyph, x+1, ink.Join(ink.Space(1), piece)))
		} else {
			rows = append(rows, glyph.Over(left-piece.Width(), ink.Join(piece, ink.Space(1))))
		}
	}
	return rows
}

// mirrored is a tag that ends on its lifeline.
func mirrored(t moment.Tag) ink.Line {
	return looks[t.Look].style.Text(t.Word + " " + looks[t.Look].glyph)
}

func shaftStyle(l moment.Line) ink.Style {
	if l.Shaft == moment.Plain {
		return ink.Plain
	}
	return looks[l.Shaft].style
}
