package tui

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/trace"
	"sagasim/ui/tui/ink"
)

// findingsPane tells what has gone wrong so far, and at the end whether the scenario expected it.
type findingsPane struct {
	chosen int
	// scroll is how far the view is into a finding that is taller than the pane, and hidden how many of its lines are below it.
	scroll, hidden int
}

func (v *findingsPane) title(p *player) string {
	n := len(p.run.Findings)
	switch {
	case p.marked != nil:
		return "Findings (enter: its next event; esc: unmark)"
	case n == 0:
		return "Findings"
	}
	var keys []string
	if len(p.findingInView().Events) > 0 {
		keys = append(keys, "enter: go to its events")
	}
	switch {
	case p.focus != findingsAt:
		keys = append(keys, "4 z: read it all")
	case !p.zoomed:
		keys = append(keys, "z: read it all")
	}
	title := fmt.Sprintf("Findings: %d of %d", clamp(v.chosen, 0, n-1)+1, n)
	if keys == nil {
		return title
	}
	return title + " (" + strings.Join(keys, "; ") + ")"
}

func (v *findingsPane) move(p *player, by int) {
	last := len(p.run.Findings) - 1
	switch {
	case by > 0 && v.hidden > 0, by < 0 && v.scroll > 0:
		v.scroll = clamp(v.scroll+by, 0, v.scroll+v.hidden)
	case clamp(v.chosen+by, 0, last) != v.chosen:
		*v = findingsPane{chosen: clamp(min(v.chosen, last)+by, 0, last)}
		p.marked = nil
	}
}

// findingInView is the marked finding, or else the chosen one, if there is any.
func (p *player) findingInView() *trace.Finding {
	if found := p.run.Findings; p.marked == nil && len(found) > 0 {
		return found[clamp(p.findings.chosen, 0, len(found)-1)]
	}
	return p.marked
}

// visitFinding marks the chosen finding's events, and goes to the first of them, and then to each in turn.
func (m *model) visitFinding() {
	p, next := m.player, 0
	r := p.run
	if p.marked != nil {
		next = max(0, slices.IndexFunc(p.marked.Events, func(i int) bool { return r.BeatOf(i) > r.Cursor() }))
	}
	switch f := p.findingInView(); {
	case f == nil:
		m.say(ink.Warn, "Enter goes to a finding's events, and there is no finding so far.")
	case len(f.Events) == 0:
		m.say(ink.Warn, "This finding has no events of its own to go to.")
	default:
		p.marked = f
		p.step(r.BeatOf(f.Events[next]) - r.Cursor())
	}
}

func (v *findingsPane) view(p *player, width, height int) []ink.Line {
	var head, body []ink.Line
	if p.run.AtEnd() {
		head = p.verdict(width)
	}
	found := p.run.Findings
	chosen := clamp(v.chosen, 0, len(found)-1)
	if p.marked != nil {
		// It stays in view while the cursor visits events from before it was found.
		if !slices.Contains(found, p.marked) {
			found = append(slices.Clip(found), p.marked)
		}
		chosen = slices.Index(found, p.marked)
	}
	if len(found) == 0 && head == nil {
		return []ink.Line{ink.Dim.Text("No findings so far.")}
	}
	head = ink.Head(head, width, max(1, height-min(len(found), 2)))
	room, top, end := height-len(head), 0, 0
	for i, f := range found {
		detail, advice := tellFinding(f, p.run.AtEnd(), width)
		// With the focus the pane scrolls. Without it, the story gives way to the advice.
		if p.focus != findingsAt && len(detail)+len(advice) > room {
			advice = ink.Head(advice, width-signWidth, room/2)
			detail = ink.Head(detail, width-signWidth, room-len(advice))
		}
		lines := indent(ink.Join(pointer(i == chosen && len(found) > 1), ink.Alarm.Text("! ")), slices.Concat(detail, advice))
		if i == chosen {
			top, end = len(body), len(body)+len(lines)
		}
		body = append(body, lines...)
	}
	v.scroll = clamp(v.scroll, 0, end-top-room)
	if top += v.scroll; end <= room {
		top = 0
	}
	v.hidden = max(0, end-top-room)
	if body = body[min(top, len(body)):]; v.hidden > 0 {
		body = ink.Head(body, width, room)
	}
	return append(head, body...)
}

// signWidth is the pointer and the mark before a finding.
const signWidth = 3

// tellFinding words a finding. Its cases are counted only once the run is over.
func tellFinding(f *trace.Finding, over bool, width int) (detail, advice []ink.Line) {
	name := ink.Alarm.Text(f.Kind + "  ")
	if f.Harmless {
		name = ink.Warn.Text(f.Kind + " (harmless)  ")
	}
	words := ink.Join(name, ink.Plain.Text(f.Detail))
	if f.Cases > 1 && over {
		words = ink.Join(words, ink.Plain.Text(fmt.Sprintf(" (%d cases in all.)", f.Cases)))
	}
	if f.Advice != "" {
		advice = ink.Good.Wrap(f.Advice, width-signWidth)
	}
	return ink.Wrap(width-signWidth, words), advice
}

// tallest is how many lines the pane needs at the end of the run, up to a limit.
func (v *findingsPane) tallest(p *player, width, limit int) int {
	r, height := p.run, len(p.verdict(width))
	if r.Result == nil {
		return limit
	}
	for _, f := range r.Result.Findings[:min(limit, len(r.Result.Findings))] {
		detail, advice := tellFinding(f, true, width)
		height += len(detail) + len(advice)
	}
	return min(height, limit)
}
