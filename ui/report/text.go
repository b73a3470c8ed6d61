package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
)

const (
	indent = "    "
	// listed is how many sagas, failures or moves are named before the rest are only counted.
	listed = 10
	// widestName is how far names push their summaries to the right.
	widestName = 40
)

// Text is the format for people.
type Text struct {
	*page
	detailed  bool
	nameWidth int
	// open says that the last verdict took more than a line.
	open, begun bool
	// manyFiles says that each file gets a heading, and file is the last that did.
	manyFiles bool
	file      string
	assumed   assumed
}

// NewText makes the format for these scenarios. If it is detailed, it also tells the findings that were expected.
func NewText(w io.Writer, style Style, all []*scenarios.Scenario, detailed bool) *Text {
	manyFiles := slices.ContainsFunc(all, func(sc *scenarios.Scenario) bool { return sc.Pos.File != all[0].Pos.File })
	return &Text{page: newPage(w, style), detailed: detailed, nameWidth: nameWidth(all), manyFiles: manyFiles, assumed: newAssumed(all)}
}

func nameWidth(all []*scenarios.Scenario) int {
	width := 0
	for _, sc := range all {
		width = max(width, ansi.StringWidth(Safe(sc.Name)))
	}
	return min(width, widestName)
}

// NameFiles gives each file a heading, even if there is only one.
func (t *Text) NameFiles() { t.manyFiles = true }

// Add writes one subject: a line for a pass, and the reasons for anything else.
func (t *Text) Add(s Subject) error {
	s.writeText(t)
	return t.out.Flush()
}

// begin sets a subject off from the last, if either takes more than a line.
func (t *Text) begin(file string, long bool) {
	heading := t.manyFiles && t.file != file
	if t.begun && (t.open || long || heading) {
		t.line("")
	}
	if t.file = file; heading {
		t.line(t.paint(faint, t.file))
	}
	t.open, t.begun = long, true
}

func (t *Text) badge(status Status) string {
	return [...]string{
		Passed:     t.paint(green, t.glyph("✓ ", "")+"pass"),
		Incomplete: t.paint(yellow, t.glyph("? ", "")+"INCOMPLETE"),
		Failed:     t.paint(red, t.glyph("✗ ", "")+"FAIL"),
		Mistaken:   t.paint(red, t.glyph("✗ ", "")+"ERROR"),
	}[status]
}

// mistaken writes a subject that could not be checked.
func (t *Text) mistaken(s Subject) {
	name, pos := s.label()
	t.begin(pos.File, true)
	t.line(t.badge(Mistaken) + "  " + t.paint(bold, name))
	for _, m := range s.mistakes() {
		t.mistake(indent, "", m)
	}
}

func (v *Verdict) writeText(t *Text) {
	if v.Err != nil {
		t.mistaken(v)
		return
	}
	status := v.Status()
	long := status != Passed || v.Explored || !v.Story.empty() || len(v.Result.PassedOver) > 0 || t.detailed && (len(v.Result.Findings) > 0 || v.Result.Search != nil)
	t.begin(v.Scenario.Pos.File, long)
	t.headline(v, status)
	if long {
		t.explain(v, status)
	}
	if v.Saved != "" {
		t.line(indent + t.paint(faint, "databases: ") + t.paint(plain, v.Saved))
	}
}

// Close writes the last line, which has no colour so that a script can match it anywhere.
func (t *Text) Close(tally Tally) error {
	t.line("")
	if note := t.assumed.footnote(); note != "" {
		t.hang("", faint, note)
	}
	t.line(tally.String())
	return t.out.Flush()
}

func (t *Text) headline(v *Verdict, status Status) {
	badge := t.badge(status)
	name, summary := t.paint(bold, v.Scenario.Name), t.paint(plain, outcomes(v.Result))
	if v.Result.Search != nil {
		summary = t.paint(plain, Extent(v.Result.Search))
	}
	if status == Passed {
		name = t.paint(plain, v.Scenario.Name)
		harmless, expected := Harmless(v.Result)
		if expected != nil {
			summary += t.paint(faint, "; as expected: ") + t.paint(yellow, Commas(Kinds(trace.CausesFirst(expected))))
		}
		// A green tick must not stand above the story of what went wrong.
		if expected != nil && t.detailed {
			badge = t.paint(yellow, t.glyph("▲ ", "")+"pass")
		}
		if harmless != nil {
			summary += t.paint(faint, "; harmless: "+Commas(Kinds(harmless)))
		}
		summary += t.paint(faint, t.assumed.beside(v.Result.Plan))
	}
	t.line(badge + "  " + pad(name, t.nameWidth) + "  " + summary)
}

func (t *Text) explain(v *Verdict, status Status) {
	r := v.Result
	if about := v.Scenario.About; about != "" && t.detailed {
		t.hang(indent, faint, OneLine(about))
	}
	if r.Incomplete != "" {
		t.hang(indent+t.paint(yellow, "no verdict: "), plain, r.Incomplete)
	}
	if r.Search != nil {
		t.coverage(r)
	}
	some(t.page, r.PassedOver, "move", func(m scenarios.Move) {
		t.mistake(indent, "passed over: ", scenarios.Mistake{Pos: m.Pos, Cause: fmt.Sprintf("the move %q was not possible", m.Line)})
	})
	some(t.page, r.Failures(), "failure", t.failure)
	unexpected := r.Unexpected()
	some(t.page, trace.CausesFirst(unexampled(r, unexpected)), "finding", func(f *trace.Finding) { t.finding(f, red, "unexpected") })
	if t.detailed {
		expected := slices.DeleteFunc(slices.Clone(r.Findings), func(f *trace.Finding) bool { return slices.Contains(unexpected, f) })
		some(t.page, trace.CausesFirst(unexampled(r, expected)), "finding", func(f *trace.Finding) { t.finding(f, yellow, "expected") })
	}
	if !v.Story.empty() || v.CutAfter > 0 {
		t.line("")
		if r.Search != nil {
			t.line(indent + t.paint(bold, "The timed run"))
		}
		t.narrate(indent, v.Story)
	}
	if v.CutAfter > 0 {
		t.hang(indent, faint, fmt.Sprintf("Only the first %d events of this run are kept for its story. Start fewer sagas to see it all.", v.CutAfter))
	}
	told := t.examples(r)
	if status == Failed || told && v.Save != "" {
		t.line("")
	}
	if told && v.Save != "" {
		t.line(indent + t.paint(faint, "save as tests: ") + t.paint(cyan, v.Save))
	}
	if status == Failed {
		t.line(indent + t.paint(faint, "replay: ") + t.paint(cyan, v.Replay))
	}
}

// some writes the first few items, and counts the rest.
func some[T any](p *page, items []T, noun string, write func(T)) {
	for _, item := range items[:min(listed, len(items))] {
		write(item)
	}
	if len(items) > listed {
		p.line(indent + p.paint(faint, "and "+Count(len(items)-listed, "more "+noun)))
	}
}

func (t *Text) failure(f sim.Failure) {
	t.line("")
	t.line(indent + t.paint(bold, f.Pos.String()+":") + " " + t.paint(plain, f.What))
	t.hang(indent+"  expected  ", green, f.Expected)
	t.hang(indent+"  actual    ", red, f.Actual)
}

func (t *Text) finding(f *trace.Finding, ink ansi.Style, adjective string) {
	const named = 3
	about := adjective
	switch {
	case f.Harmless && adjective == "expected":
		about = "harmless"
	case f.Harmless:
		about = "harmless, but forbidden"
	}
	if n := len(f.Sagas); n > 0 {
		about += ", in " + Count(n, "saga") + ": " + strings.Join(f.Sagas[:min(n, named)], ", ")
		if n > named {
			about += ", ..."
		}
	}
	t.line("")
	t.hang(indent+t.paint(ink, t.glyph("▲ ", "# ")+f.String())+" ", faint, "("+about+")")
	t.hang(indent+"  ", plain, f.Detail)
	t.contrast(indent+"    ", f.Contrast)
	if f.Advice != "" {
		t.hang(indent+"  "+t.paint(cyan, "advice: "), plain, f.Advice)
	}
}
