// Package ink is lines of styled text whose widths are known, so that they can be cut, padded and laid over each other.
package ink

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/ui/report"
)

// Line is one row of the screen, or part of one.
type Line []span

type span struct {
	text  string
	width int
	style Style
}

// Text is the only way for words to reach the screen, and it makes them safe.
func (s Style) Text(text string) Line { return s.line(report.Safe(text)) }

// Repeat is a glyph n times over.
func (s Style) Repeat(glyph string, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{strings.Repeat(glyph, n), n * ansi.StringWidth(glyph), s}}
}

func (s Style) line(text string) Line { return Line{{text, ansi.StringWidth(text), s}} }

// Wrap breaks a paragraph into lines.
func (s Style) Wrap(text string, width int) []Line {
	return Wrap(width, s.Text(report.OneLine(text)))
}

// Wrap breaks a line between words, and inside those that are wider than a line.
func Wrap(width int, l Line) []Line {
	lines, width := []Line{nil}, max(width, 2)
	for _, s := range l {
		for word := range strings.SplitAfterSeq(s.text, " ") {
			bare := strings.TrimSuffix(word, " ")
			for i, piece := range strings.Split(ansi.Hardwrap(bare, width, true), "\n") {
				if used := lines[len(lines)-1].Width(); i > 0 || used > 0 && piece != "" && used+ansi.StringWidth(piece) > width {
					lines = append(lines, nil)
				}
				lines[len(lines)-1] = Join(lines[len(lines)-1], s.style.line(piece))
			}
			if last := &lines[len(lines)-1]; bare != word && last.Width() < width {
				*last = Join(*last, Space(1))
			}
		}
	}
	return lines
}

// Space is n blank columns.
func Space(n int) Line { return Plain.Repeat(" ", n) }

// Join puts lines side by side.
func Join(lines ...Line) Line { return slices.Concat(lines...) }

// Width is in columns.
func (l Line) Width() (width int) {
	for _, s := range l {
		width += s.width
	}
	return width
}

// cut is exactly the columns from one up to another. Half a wide letter, and what lies past the end, are blank.
func (l Line) cut(from, to int) Line {
	out := make(Line, 0, len(l)+1)
	x := 0
	for _, s := range l {
		switch lo, hi := max(from-x, 0), min(to-x, s.width); {
		case lo >= hi:
		case hi-lo == s.width:
			out = append(out, s)
		default:
			part := s.style.line(ansi.Cut(s.text, lo, hi))
			if part.Width() > hi-lo {
				part = nil
			}
			out = Join(out, part, Space(hi-lo-part.Width()))
		}
		x += s.width
	}
	return append(out, Space(to-from-out.Width())...)
}

// Clip shortens a line that is too wide, and shows that it did.
func (l Line) Clip(width int) Line {
	switch {
	case l.Width() <= width:
		return l
	case width <= 0:
		return nil
	}
	return Join(l.cut(0, width-1), Dim.line("…"))
}

// Fit clips or pads a line to a width.
func (l Line) Fit(width int) Line { return l.Clip(width).cut(0, width) }

// Over lays another line on this one from column x, and keeps the width.
func (l Line) Over(x int, top Line) Line {
	width := l.Width()
	x = max(0, min(x, width))
	top = top.Clip(width - x)
	return Join(l.cut(0, x), top, l.cut(x+top.Width(), width))
}

// Faded is the same words, all dim.
func (l Line) Faded() Line {
	faded := slices.Clone(l)
	for i := range faded {
		faded[i].style = Dim
	}
	return faded
}

// Spread puts two lines at the ends of a width. The left one gives way.
func Spread(width int, left, right Line) Line {
	return Join(left.Fit(max(0, width-right.Width()-1)), Space(1), right).Fit(width)
}

// Block is exactly height lines of a width.
func Block(lines []Line, width, height int) []Line {
	block := make([]Line, max(0, height))
	copy(block, lines)
	for i, l := range block {
		block[i] = l.Fit(width)
	}
	return block
}

// Head is the first n lines, and shows if there were more.
func Head(lines []Line, width, n int) []Line {
	if len(lines) <= n || n <= 0 {
		return lines[:max(0, min(n, len(lines)))]
	}
	return append(slices.Clone(lines[:n-1]), Join(lines[n-1], Dim.line("…")).Clip(width))
}
