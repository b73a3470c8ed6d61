package tui

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// pane is one view of the run at its cursor.
type pane interface {
	title(p *player) string
	// view makes only the lines that fit.
	view(p *player, width, height int) []ink.Line
	// move takes the up and down keys.
	move(p *player, by int)
}

const (
	messagesAt = iota
	dataAt
	sagasAt
	findingsAt
	paneCount
)

const (
	// A smaller screen shows one pane at a time.
	fullWidth, fullHeight = 80, 24
	// barsHeight is the top and bottom lines, and dividerWidth what lies between two panes.
	barsHeight, dividerWidth = 2, 3
)

func (p *player) panes() [paneCount]pane {
	return [...]pane{&p.messages, &p.data, &p.sagas, &p.findings}
}

// layout is the sizes of the panes' contents. They depend on the whole run, so that as it plays they change only once: at its first finding.
type layout struct{ left, right, top, sagas, findings int }

func (p *player) layout(width, height int) (l layout, single bool) {
	const rules = 4
	l.right = max(28, width*7/20)
	l.left = width - l.right - frameWidth - dividerWidth
	l.sagas = clamp(p.run.Plan.Sagas, 1, height/8)
	shared := height - barsHeight - rules - l.sagas
	l.findings = p.findingsHeight(width-frameWidth, shared)
	l.top = shared - l.findings
	return l, p.zoomed || width < fullWidth || height+p.banner < fullHeight
}

// Messages takes some lines for its names and its sentences, and keeps a few more for the diagram.
const aroundDiagram, leastDiagram = 4, 4

// findingsHeight is that pane's part of the lines that it shares with Messages and Data.
// It takes room for any one finding, and for the others a third of the lines, or all that the diagram will never fill.
func (p *player) findingsHeight(width, shared int) int {
	verdict, one, all := p.findings.needs(p, width, shared)
	if p.findingInView() == nil {
		return clamp(verdict, 1, shared/2)
	}
	diagram := leastDiagram
	if p.marked != nil {
		// Each part of a marked anomaly takes a line and a label, once the cursor has come so far.
		diagram = clamp(p.run.Beat().Lines+1, leastDiagram, 2*len(p.run.Parts(p.marked))+1)
	}
	idle := shared - aroundDiagram - len(p.run.Lines)
	wanted := min(all, max(one, shared/3, idle))
	return clamp(wanted, 1, max(shared/4, shared-aroundDiagram-diagram))
}

// point gives the focus to the pane at a place in the frame.
func (p *player) point(x, y, width, height int) {
	switch l, single := p.layout(width, height); {
	case single:
	case y > l.top+l.sagas+1:
		p.focus = findingsAt
	case y > l.top:
		p.focus = sagasAt
	case x > l.left+dividerWidth:
		p.focus = dataAt
	default:
		p.focus = messagesAt
	}
}

func (p *player) view(speed, width, height int) []ink.Line {
	lines := []ink.Line{p.header(speed, width)}
	inner, rows := width-frameWidth, height-barsHeight-frameHeight
	switch {
	case p.mistake != nil:
		return append(lines, p.mistakePage.box(ink.Alarm.Text(" This scenario cannot run "), explain(p.mistake, inner), width, rows+frameHeight)...)
	case p.run == nil:
		return append(lines, box(nil, brief(p.scenario, inner), width, rows+frameHeight)...)
	}
	body := func(i, width, height int) []ink.Line {
		return ink.Block(p.panes()[i].view(p, max(1, width), max(1, height)), width, height)
	}
	l, single := p.layout(width, height)
	// A title can tell what its pane has left out, so the pane is drawn first.
	if single {
		pane := walls(body(p.focus, inner, rows))
		return slices.Concat(lines, []ink.Line{rule("╭", "╮", p.title(p.focus), width)}, pane, []ink.Line{p.lastRule(width)})
	}
	split, findings := l.left+dividerWidth, walls(body(findingsAt, inner, l.findings))
	return slices.Concat(lines,
		[]ink.Line{ink.Join(rule("╭", "─", p.title(messagesAt), split), rule("┬", "╮", p.title(dataAt), width-split))},
		walls(body(messagesAt, l.left, l.top), body(dataAt, l.right, l.top)),
		[]ink.Line{ink.Join(rule("├", "─", p.title(sagasAt), split), rule("┴", "┤", nil, width-split))}, walls(body(sagasAt, inner, l.sagas)),
		[]ink.Line{rule("├", "┤", p.title(findingsAt), width)}, findings,
		[]ink.Line{p.lastRule(width)})
}

// lastRule closes the frame, and may have the verdict in it.
func (p *player) lastRule(width int) ink.Line {
	if _, footer := p.placedVerdict(width - frameWidth); footer != nil && p.run.AtEnd() {
		return rule("╰", "╯", ink.Join(ink.Space(1), footer, ink.Space(1)), width)
	}
	return rule("╰", "╯", nil, width)
}

// title begins with the key that chooses the pane. Two spaces part its name from any keys of its own.
func (p *player) title(i int) ink.Line {
	name, keys, _ := strings.Cut(p.panes()[i].title(p), "  [")
	style, mark := ink.Strong, " "
	if i == p.focus {
		style, mark = ink.Title, " ▸ "
	}
	title := ink.Join(style.Text(mark), ink.Key.Text(fmt.Sprintf("[%d]", i+1)), style.Text(" "+name+" "))
	if keys == "" {
		return title
	}
	return ink.Join(title, ink.Plain.Keyed(" ["+keys+" "))
}

func (p *player) header(speed, width int) ink.Line {
	var added, state ink.Line
	if n := p.faultsAdded(); n > 0 {
		added = ink.Warn.Text("+" + report.Count(n, "fault") + "  ")
	}
	switch {
	case p.job != nil:
		return topLine(p.scenario, ink.Join(added, ink.Warn.Text("running…")), width)
	case p.mistake != nil:
		return topLine(p.scenario, added, width)
	case p.playing:
		state = ink.Good.Text("▶ playing")
	case p.ended():
		state = ink.Plain.Text("■ the end")
	default:
		state = ink.Warn.Text("‖ paused")
	}
	if speed != normalSpeed {
		state = ink.Join(state, ink.Dim.Text(" "+speeds[speed].name))
	}
	at, last := p.position()
	progress := ink.Dim.Text(fmt.Sprintf(" %d/%d  ", at, last))
	return topLine(p.scenario, ink.Join(added, ink.Strong.Text(clock(p.now())), progress, state), width)
}
