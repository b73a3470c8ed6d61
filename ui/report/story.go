package report

import (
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
	// Untimed hides a time that says nothing new.
	Untimed bool
	// Omitted is how many events of the story were left out just before this one.
	Omitted int
}

// Story tells every event of a trace, and marks those behind the findings.
func Story(t *trace.Trace, findings []*trace.Finding) []Line {
	marked := marks(findings)
	lines := make([]Line, len(t.Events))
	for i := range t.Events {
		lines[i] = tell(t, i, marked[i])
	}
	return lines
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

func tell(t *trace.Trace, i int, marked bool) Line {
	e := &t.Events[i]
	line := Line{At: e.At, Text: t.Tell(e), Fault: e.Fault, Marked: marked, Finding: e.Kind == trace.Found, Plumbing: e.Plumbing()}
	if e.Saga != trace.NoSaga {
		line.Saga = t.Plan.ID(e.Saga)
	}
	if e.Node != plan.Nowhere && !line.Finding {
		line.Node = t.Plan.Nodes[e.Node].Name
	}
	return line
}

// story writes lines in columns: mark, time, saga, node, and what happened.
func (p *page) story(indent string, lines []Line) {
	if len(lines) == 0 {
		return
	}
	at, saga, node := len("time"), len("saga"), len("node")
	for _, l := range lines {
		at, saga, node = max(at, len(l.At.String())), max(saga, ansi.StringWidth(Safe(l.Saga))), max(node, ansi.StringWidth(Safe(l.Node)))
	}
	columns := func(time, id, name string) string {
		return strings.Repeat(" ", at-len(time)) + time + "  " + pad(Safe(id), saga) + "  " + pad(Safe(name), node) + "  "
	}
	p.line(indent + "  " + p.paint(faint, columns("time", "saga", "node")+"what happened"))
	for _, l := range lines {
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
		p.hang(indent+mark+columns(when, l.Saga, l.Node), ink, text)
	}
}
