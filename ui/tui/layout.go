package tui

import (
	"fmt"
	"slices"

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

// layout is the sizes of the panes' contents. They depend on the whole run, so that nothing jumps as it plays.
type layout struct{ left, right, top, sagas, findings int }

func (p *player) layout(width, height int) (l layout, single bool) {
	const rules = 4
	l.right = max(28, width*7/20)
	l.left = width - l.right - frameWidth - dividerWidth
	l.sagas, l.findings = clamp(p.run.Plan.Sagas, 1, height/8), p.findings.tallest(p, width-frameWidth, height/6)
	l.top = height - barsHeight - rules - l.sagas - l.findings
	return l, p.zoomed || width < fullWidth || height+p.banner < fullHeight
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
	if single {
		return append(lines, box(p.title(p.focus), body(p.focus, inner, rows), width, rows+frameHeight)...)
	}
	split := l.left + dividerWidth
	return slices.Concat(lines,
		[]ink.Line{ink.Join(rule("╭", "─", p.title(messagesAt), split), rule("┬", "╮", p.title(dataAt), width-split))},
		walls(body(messagesAt, l.left, l.top), body(dataAt, l.right, l.top)),
		[]ink.Line{ink.Join(rule("├", "─", p.title(sagasAt), split), rule("┴", "┤", nil, width-split))}, walls(body(sagasAt, inner, l.sagas)),
		[]ink.Line{rule("├", "┤", p.title(findingsAt), width)}, walls(body(findingsAt, inner, l.findings)),
		[]ink.Line{rule("╰", "╯", nil, width)})
}

func (p *player) title(i int) ink.Line {
	text := fmt.Sprintf("%d %s", i+1, p.panes()[i].title(p))
	if i == p.focus {
		return ink.Title.Text("[" + text + "]")
	}
	return ink.Strong.Text(" " + text + " ")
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
