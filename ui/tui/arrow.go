package tui

import (
	"cmp"

	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// arrow draws a message between two lifelines, and gives back the words that found no room.
func (d *diagram) arrow(row ink.Line, l moment.Line, words ink.Line) (drawn, rest ink.Line) {
	from, to, style := d.x(l.From), d.x(l.To), shaftStyle(l)
	label := style.Text(l.Label)
	if l.Brief != "" && !l.Short && l.Tag.Word != "" && label.Width() > max(from-to, to-from)-2 {
		l.Tag.Word = l.Step + " " + l.Tag.Word
		label, words = style.Text(l.Brief), tag(l.Tag.Look, l.Tag.Word)
	}
	if l.Short {
		to += cmp.Compare(from, to) * (d.stride / 3)
	}
	lo, hi := min(from, to), max(from, to)
	shaft := style.Repeat(cmp.Or(looks[l.Shaft].shaft, "─"), hi-lo-1)
	head, headAt, tail := "▶", hi-lo-2, "├"
	if to < from {
		head, headAt, tail = "◀", 0, "┤"
	}
	if l.Short {
		head, words = looks[l.Shaft].glyph, style.Text(l.Tag.Word)
		if l.Shaft == moment.Late && to < from {
			head = "«"
		}
	}
	if inside := shaft.Width() - 1; label.Width() <= inside {
		if label.Width()+6 <= inside {
			label = ink.Join(ink.Space(1), label, ink.Space(1))
		}
		x := (inside - label.Width()) / 2
		if to < from {
			x++
		}
		shaft, label = shaft.Over(x, label), nil
	}
	row = row.Over(lo+1, shaft.Over(headAt, style.Text(head))).Over(from, style.Text(tail))
	if l.Short || label != nil {
		if label != nil && words != nil {
			label = ink.Join(label, ink.Space(1))
		}
		words = ink.Join(label, words)
	}
	// A tag's glyph sits on the receiver's lifeline. Other words go beside the arrow.
	onLifeline := label == nil && !l.Short
	switch n := words.Width(); {
	case n == 0:
		return row, nil
	case onLifeline && to > from && to+n <= d.width:
		return d.note(row, to, words), nil
	case onLifeline && to < from && n <= to+1:
		return row.Over(to+1-n, mirrored(l.Tag)), nil
	case l.Short && to < from && n < to-1:
		return row.Over(to-n, words), nil
	case hi+2+n <= d.width:
		return d.note(row, hi+1, ink.Join(ink.Space(1), words)), nil
	case n < lo:
		return row.Over(lo-n-1, ink.Join(words, ink.Space(1))), nil
	}
	return row, words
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
