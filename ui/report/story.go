package report

import (
	"iter"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Line is one event in words. It holds users' text as it is, so a screen must make it Safe.
type Line struct {
	At               scenarios.Duration
	Saga, Node, Text string
	// Fault is the fault that strikes here, if one does.
	Fault scenarios.FaultKind
	// Marked says that a finding rests on the event, and Finding that the event is one.
	Marked, Finding, Plumbing bool
	// External says that its node is.
	External bool
	// Untimed hides a time that says nothing new.
	Untimed bool
	// Omitted is how many events of the story were left out just before this one.
	Omitted int
}

func (l Line) title() string {
	if l.External {
		return l.Node + " (external)"
	}
	return l.Node
}

// Story is lines to tell, which need not be in memory. The zero Story has none.
type Story struct {
	lines iter.Seq[Line]
	// at, saga and node are the widths of its columns.
	at, saga, node int
}

func storyOf(lines []Line) (s Story) {
	for _, l := range lines {
		s.fit(l)
	}
	if len(lines) > 0 {
		s.lines = slices.Values(lines)
	}
	return s
}

// WholeStory tells every event of a run, and marks those behind the findings. Run yields the events a few at a time.
// It is played once now to measure the columns and count the rows of each `for_each`, and again whenever the story is told.
func WholeStory(run iter.Seq[*trace.Trace], findings []*trace.Finding) (s Story) {
	loops := trace.Loops{}
	for t := range run {
		loops.Count(t)
		for i := range t.Events {
			s.fit(untold(t, i))
		}
	}
	if s.at == 0 {
		return s
	}
	marked := marks(findings)
	s.lines = func(yield func(Line) bool) {
		told := 0
		for t := range run {
			for i := range t.Events {
				if !yield(tell(trace.Teller{Trace: t, Loops: loops}, i, marked[told+i])) {
					return
				}
			}
			told += len(t.Events)
		}
	}
	return s
}

func (s Story) empty() bool { return s.lines == nil }

// fit widens the columns for a line.
func (s *Story) fit(l Line) {
	s.at = max(s.at, len("time"), len(l.At.String()))
	s.saga = max(s.saga, len("saga"), ansi.StringWidth(Safe(l.Saga)))
	s.node = max(s.node, len("node"), ansi.StringWidth(Safe(l.title())))
}

func marks(findings []*trace.Finding) map[int]bool {
	marked := map[int]bool{}
	for _, f := range findings {
		for _, i := range f.Events {
			marked[i] = true
		}
	}
	return marked
}

func tell(t trace.Teller, i int, marked bool) Line {
	line := untold(t.Trace, i)
	line.Text, line.Marked = t.Tell(&t.Events[i]), marked
	return line
}

// untold is an event's line without its words.
func untold(t *trace.Trace, i int) Line {
	e := &t.Events[i]
	line := Line{At: e.At, Fault: e.Fault, Finding: e.Kind == trace.Found, Plumbing: e.Plumbing()}
	if e.Saga != trace.NoSaga {
		line.Saga = t.Plan.ID(e.Saga)
	}
	if e.Node != plan.Nowhere && !line.Finding {
		line.Node, line.External = t.Plan.Nodes[e.Node].Name, t.Plan.Nodes[e.Node].External
	}
	return line
}

func (p *page) story(indent string, lines []Line) { p.narrate(indent, storyOf(lines)) }

// narrate writes a story in columns: mark, time, saga, node, and what happened.
func (p *page) narrate(indent string, s Story) {
	if s.empty() {
		return
	}
	columns := func(time, id, name string) string {
		return strings.Repeat(" ", s.at-len(time)) + time + "  " + pad(Safe(id), s.saga) + "  " + pad(Safe(name), s.node) + "  "
	}
	p.line(indent + "  " + p.paint(faint, columns("time", "saga", "node")+"what happened"))
	for l := range s.lines {
		if l.Omitted > 0 {
			p.line(indent + "  " + p.paint(faint, columns("", "", "")+"("+Count(l.Omitted, "event")+" left out)"))
		}
		mark, ink, text := "  ", plain, l.Text
		if l.Marked {
			mark, ink = p.paint(red, p.glyph("▶ ", "> ")), bold
		}
		switch {
		case l.Finding:
			ink, text = red, p.glyph("▲", "#")+" FINDING "+text
		case l.Fault != "":
			ink, text = yellow, p.glyph("↯", "!")+" "+strings.ToUpper(string(l.Fault))+": "+text
		case l.Plumbing && !l.Marked:
			ink = faint
		}
		when := l.At.String()
		if l.Untimed {
			when = ""
		}
		p.hang(indent+mark+columns(when, l.Saga, l.title()), ink, text)
	}
}
