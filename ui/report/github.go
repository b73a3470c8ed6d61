package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"sagasim/scenarios"
)

// How a workflow command holds its message and its properties.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// GitHub is the text format, with an annotation for all that did not pass.
type GitHub struct {
	*Text
	// told keeps a mistake that many scenarios share from using up the few annotations that GitHub shows.
	told map[string]bool
}

// NewGitHub adds annotations to a text format.
func NewGitHub(text *Text) *GitHub { return &GitHub{text, map[string]bool{}} }

// Add writes one scenario.
func (g *GitHub) Add(v Subject) error {
	if err := g.Text.Add(v); err != nil {
		return err
	}
	switch status := v.Status(); status {
	case Mistaken:
		return g.Refuse(v.mistakes())
	case Failed, Incomplete:
		name, pos := v.label()
		g.annotate("error", pos, name+": "+status.String(), v.account(g.Style))
	}
	return g.out.Flush()
}

// Refuse annotates each mistake at its line.
func (g *GitHub) Refuse(mistakes scenarios.Mistakes) error {
	for _, m := range mistakes.Sorted() {
		if !g.told[m.Error()] {
			g.annotate("error", m.Pos, "mistake", Safe(m.Error()))
		}
		g.told[m.Error()] = true
	}
	return g.out.Flush()
}

// MistakesGitHub is Mistakes as annotations.
func MistakesGitHub(w io.Writer, mistakes, warnings scenarios.Mistakes) error {
	g := NewGitHub(NewText(w, Style{}, nil, false))
	for _, m := range warnings.Sorted() {
		g.annotate("warning", m.Pos, "warning", Safe(m.Error()))
	}
	return g.Refuse(mistakes)
}

// annotate goes round page.line, which lets no workflow command through.
func (g *GitHub) annotate(level string, pos scenarios.Pos, title, message string) {
	place := ""
	if pos.Line > 0 && !strings.HasPrefix(pos.File, "built-in ") {
		place = fmt.Sprintf("file=%s,line=%d,", githubProperty(Safe(filepath.ToSlash(filepath.Clean(pos.File)))), pos.Line)
	}
	_, _ = fmt.Fprintf(g.out, "::%s %stitle=%s::%s\n", level, place, githubProperty(Safe(title)), githubMessage(abridged(message)))
}

// annotationLimit is where GitHub's runner cuts a message, in units of UTF-16.
const annotationLimit = 4096

// abridged fits a message into an annotation. It leaves out the middle, since the first lines say what failed and the last how to replay it.
func abridged(message string) string {
	const gap = "\n[... cut to fit an annotation; the log has all ...]\n"
	if units(message) <= annotationLimit {
		return message
	}
	room := annotationLimit - len(gap)
	lines := strings.SplitAfter(message, "\n")
	// The last line may take all the room, since half a command is of no use.
	tail, tailRoom := "", room
	for _, line := range slices.Backward(lines) {
		if units(line+tail) > tailRoom {
			break
		}
		tail, tailRoom = line+tail, room/4
	}
	head := prefixOf(message, room-units(tail))
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return head + gap + tail
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// prefixOf is as much of text as has so many units.
func prefixOf(text string, room int) string {
	for i, c := range text {
		if room -= utf16.RuneLen(c); room < 0 {
			return text[:i]
		}
	}
	return text
}
