package tui

import (
	"fmt"
	"slices"

	"sagasim/sim/trace"
	"sagasim/ui/tui/ink"
)

// findingsPane tells what has gone wrong so far, and at the end whether the scenario expected it.
type findingsPane struct {
	// chosen is the index, among the run's findings, of the first that is new. picked is the user's own choice, which overrides it.
	chosen int
	picked *trace.Finding
	// scroll is how far the view is into a finding that is taller than the pane, and hidden how many of its lines are below it.
	scroll, hidden int
	// cut says that the last view has left something out.
	cut bool
}

func (v *findingsPane) title(p *player) string {
	title, found, f := "Findings", p.findingsSoFar(), p.findingInView()
	if len(found) > 1 {
		title += fmt.Sprintf(": %d of %d", slices.Index(found, f)+1, len(found))
	}
	switch {
	case p.marked != nil:
		return title + "  [!] its next event  [esc] unmark"
	case f != nil && len(f.Events) > 0:
		title += "  [!] go to its events"
	}
	switch {
	case !v.cut:
	case p.focus != findingsAt:
		title += "  [4][z] read it all"
	case !p.zoomed:
		title += "  [z] read it all"
	}
	return title
}

func (v *findingsPane) move(p *player, by int) {
	found := p.findingsSoFar()
	at := slices.Index(found, p.findingInView())
	switch to := clamp(at+by, 0, len(found)-1); {
	case by > 0 && v.hidden > 0, by < 0 && v.scroll > 0:
		v.scroll = clamp(v.scroll+by, 0, v.scroll+v.hidden)
	case at >= 0 && to != at:
		*v = findingsPane{picked: found[to]}
		p.marked = nil
	}
}

// findingsSoFar has the causes first. A marked finding stays while the cursor visits events from before it was found.
func (p *player) findingsSoFar() []*trace.Finding {
	found := p.run.Findings
	if p.marked != nil && !slices.Contains(found, p.marked) {
		found = append(slices.Clip(found), p.marked)
	}
	return trace.CausesFirst(found)
}

// findingInView is the marked finding, or the one that the user has picked, or else the newest. A broken invariant yields to a cause.
func (p *player) findingInView() *trace.Finding {
	v, found := &p.findings, p.run.Findings
	switch {
	case p.marked != nil || len(found) == 0:
		return p.marked
	case slices.Contains(found, v.picked):
		return v.picked
	}
	newest := trace.CausesFirst(found[clamp(v.chosen, 0, len(found)-1):])[0]
	if first := trace.CausesFirst(found)[0]; trace.CauseFirst(first.Key, newest.Key) < 0 {
		return first
	}
	return newest
}

// visitFinding marks the chosen finding's events, and goes to the first of them, and then to each in turn.
func (m *model) visitFinding() {
	p, next := m.player, 0
	r := p.run
	if p.marked != nil {
		next = max(0, slices.IndexFunc(p.marked.Events, func(i int) bool { return r.BeatOf(i) > r.Cursor() }))
	}
	f := p.findingInView()
	if f == nil && r.Result != nil && len(r.Result.Findings) > 0 {
		f = trace.CausesFirst(r.Result.Findings)[0]
	}
	switch {
	case f == nil:
		m.say(ink.Warn, "[!] goes to a finding's events, and this run has no finding.")
	case len(f.Events) == 0:
		m.say(ink.Warn, "This finding has no events of its own to go to.")
	default:
		p.marked = f
		p.step(r.BeatOf(f.Events[next]) - r.Cursor())
	}
}

func (v *findingsPane) view(p *player, width, height int) []ink.Line {
	var verdict []ink.Line
	if p.run.AtEnd() {
		verdict, _ = p.placedVerdict(width)
	}
	found, chosen := p.findingsSoFar(), p.findingInView()
	if v.cut = false; len(found) == 0 && verdict == nil {
		return []ink.Line{ink.Dim.Text("No findings so far.")}
	}
	head := ink.Head(verdict, width, max(1, height-min(len(found), 2)))
	room, top, end := height-len(head), 0, 0
	var body []ink.Line
	for _, f := range found {
		lines := findingLines(f, p.run.AtEnd(), width)
		// The findings after the chosen one have the lines that it leaves. With the focus, that one scrolls.
		left := room
		switch {
		case end > 0:
			left = room - (len(body) - top)
		case f == chosen && len(found) > 1 && briefFinding(f, p.run.AtEnd(), width).height() < room:
			left-- // For a line of the next.
		}
		if len(lines) > left && (f != chosen || p.focus != findingsAt) {
			var cut bool
			lines, cut = shortFindingLines(f, p.run.AtEnd(), width, max(0, left))
			v.cut = v.cut || cut
		}
		if f == chosen {
			top, end = len(body), len(body)+len(lines)
		}
		body = append(body, indent(ink.Join(pointer(f == chosen && len(found) > 1), ink.Alarm.Text("! ")), lines)...)
	}
	v.cut = v.cut || len(body) > room || len(head) < len(verdict)
	v.scroll = clamp(v.scroll, 0, end-top-room)
	// No line is left idle under the last finding while one above is out of view.
	top = clamp(top+v.scroll, 0, len(body)-room)
	v.hidden = max(0, end-top-room)
	if body = body[top:]; v.hidden > 0 {
		body = ink.Head(body, width, room)
	}
	return append(head, body...)
}

// needs is how many lines the pane takes at the end of the run: for its verdict, with any one finding in short, and with them all, up to a limit.
func (v *findingsPane) needs(p *player, width, limit int) (verdict, one, all int) {
	lines, _ := p.placedVerdict(width)
	found := p.run.Findings
	if p.run.Result != nil {
		found = p.run.Result.Findings
	}
	for _, f := range found[:clamp(limit, 0, len(found))] {
		all += len(findingLines(f, true, width))
		one = max(one, briefFinding(f, true, width).height())
	}
	// One more line shows that there is another finding.
	if len(found) > 1 {
		one++
	}
	return len(lines), len(lines) + one, len(lines) + all
}
