package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Pos is a place in a file. Line is 0 where there is none, as for a flag.
type Pos struct {
	File string
	Line int
	// source is the file as it was read: it may be built in, or have changed since.
	source *source
}

// Down is the place that many lines further on, as for a statement inside a piece of SQL.
func (p Pos) Down(lines int) Pos {
	p.Line += lines
	return p
}

func (p Pos) String() string {
	if p.Line == 0 {
		return printable(p.File)
	}
	return fmt.Sprintf("%s:%d", printable(p.File), p.Line)
}

// Mistake is bad input: where it is, and what is wrong with it.
type Mistake struct {
	Pos   Pos
	Cause string
}

func (m Mistake) Error() string {
	if m.Pos.File == "" {
		return m.Cause
	}
	return m.Pos.String() + ": " + m.Cause
}

// SourceLine is the line that holds the mistake, fit for a terminal, or "" if it has none.
func (m Mistake) SourceLine() string {
	return printable(clip(strings.TrimSpace(m.Pos.source.line(m.Pos.Line))))
}

// Mistakes is every mistake that one reading found.
type Mistakes []Mistake

func (ms Mistakes) Error() string { return strings.Join(each(ms, Mistake.Error), "\n") }

// Sorted gives the mistakes by file and line, with no repeats.
func (ms Mistakes) Sorted() Mistakes {
	order := func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Cause, b.Cause))
	}
	sorted := slices.SortedFunc(slices.Values(ms), order)
	return slices.CompactFunc(sorted, func(a, b Mistake) bool { return order(a, b) == 0 })
}

// isControl includes the marks that reverse the direction of text, since they too can make a terminal lie.
func isControl(c rune) bool { return unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) }

// printable spells control characters out, as in \x1b.
func printable(text string) string {
	var b strings.Builder
	for _, c := range text {
		switch {
		case c == '\t':
			b.WriteByte(' ')
		case isControl(c):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

// clip keeps a message short, however long the text that it quotes.
func clip(text string) string {
	if short := fmt.Sprintf("%.*s", MaxName, text); len(short) < len(text) {
		return short + "..."
	}
	return text
}
