package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"sagasim/sim/search"
	"sagasim/ui/report"
)

// redraw is how often the line changes. A search that is quicker shows none.
const redraw = 250 * time.Millisecond

// progress is one line on standard error, if that is a terminal.
type progress struct {
	mu           sync.Mutex
	name         string
	begun, drawn time.Time
	// width is that of the line on the screen.
	width int
}

func (p *progress) begin(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.name, p.begun, p.drawn = name, time.Now(), time.Now()
}

func (p *progress) show(at search.Progress) {
	p.draw(func(name string, elapsed time.Duration) string { return report.Progress(name, at, elapsed) })
}

func (p *progress) draw(word func(name string, elapsed time.Duration) string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.drawn) < redraw {
		return
	}
	p.drawn = time.Now()
	columns, _, err := term.GetSize(os.Stderr.Fd())
	if err != nil {
		return
	}
	p.erase()
	// The last column stays free, for Ctrl-C's echo too, so that the line never wraps.
	line := ansi.Truncate(word(p.name, time.Since(p.begun)), columns-len("^C "), "")
	fmt.Fprint(os.Stderr, line)
	p.width = ansi.StringWidth(line) + len("^C")
}

func (p *progress) erase() {
	if p.width > 0 {
		fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", p.width), "\r")
		p.width = 0
	}
}

// aside keeps the line off the screen while something else is written.
func (p *progress) aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	write()
}

func (p *progress) clear() { p.aside(func() {}) }

func (p *progress) say(text string) { p.aside(func() { fmt.Fprintln(os.Stderr, text) }) }
