package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is what the reader's terminal can show.
type Style struct {
	// Width is the column at which sentences wrap.
	Width         int
	Colour, ASCII bool
}

// The inks are the terminal's own colours, which suit its background.
var (
	plain  ansi.Style
	bold   = ansi.Style{}.Bold()
	faint  = ansi.Style{}.Faint()
	red    = ansi.Style{}.ForegroundColor(ansi.Red)
	green  = ansi.Style{}.ForegroundColor(ansi.Green)
	yellow = ansi.Style{}.ForegroundColor(ansi.Yellow)
	cyan   = ansi.Style{}.ForegroundColor(ansi.Cyan)
)

// page lays text out. A failed write shows when it is flushed.
type page struct {
	Style
	out *bufio.Writer
}

func newPage(w io.Writer, style Style) *page { return &page{style, bufio.NewWriter(w)} }

func (p *page) glyph(fancy, ascii string) string {
	if p.ASCII {
		return ascii
	}
	return fancy
}

// paint is the way onto a page for any text that a user may have written.
func (p *page) paint(ink ansi.Style, text string) string {
	if !p.Colour || len(ink) == 0 || text == "" {
		return Safe(text)
	}
	return ink.Styled(Safe(text))
}

func (p *page) line(painted string) {
	_, _ = p.out.WriteString(ForLog(strings.TrimRight(painted, " ")) + "\n")
}

// hang writes a painted head, and beside it text that wraps under its own first word.
func (p *page) hang(head string, ink ansi.Style, text string) {
	const narrowest = 24
	indent := ansi.StringWidth(head)
	width := max(narrowest, p.Width-indent)
	// Some scripts have no spaces to break at.
	for row := range strings.SplitSeq(ansi.Hardwrap(wrap(Safe(text), width), width, true), "\n") {
		p.line(head + p.paint(ink, row))
		head = strings.Repeat(" ", indent)
	}
}

func (p *page) section(title string) {
	p.line("")
	p.hang("", bold, title)
}

func (p *page) bullets(title string, sentences []string) {
	if len(sentences) > 0 {
		p.section(title)
	}
	for _, sentence := range sentences {
		p.hang(gutter+p.glyph("• ", "- "), plain, sentence)
	}
}

// wrap breaks at spaces alone, so that names with hyphens and paths stay whole for whoever copies or searches them.
func wrap(text string, width int) string {
	var rows []string
	start, end, used := 0, 0, 0
	for word := range strings.SplitSeq(text, " ") {
		size := ansi.StringWidth(word)
		if used > 0 && used+size > width {
			rows, start, used = append(rows, text[start:end-1]), end, 0
		}
		end, used = end+len(word)+1, used+size+1
	}
	return strings.Join(append(rows, text[start:]), "\n")
}

// pad fills painted text up to a width.
func pad(painted string, width int) string {
	return painted + strings.Repeat(" ", max(0, width-ansi.StringWidth(painted)))
}
