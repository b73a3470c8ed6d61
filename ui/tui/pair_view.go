package tui

import (
	"fmt"
	"slices"

	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// pairWidth is the least at which two runs stand side by side. Below it they stack.
const pairWidth = 120

// screen is the player's panes, or its pair of runs.
func (p *player) screen(speed, width, height int) []ink.Line {
	if p.pair == nil || p.mistake != nil {
		return p.view(speed, width, height)
	}
	v, lines := p.pair, []ink.Line{p.header(speed, width)}
	rows := height - barsHeight - frameHeight
	if width >= pairWidth {
		left := (width - frameWidth - dividerWidth) / 2
		split := left + dividerWidth
		return slices.Concat(lines,
			[]ink.Line{ink.Join(rule("╭", "─", v.title(0), split), rule("┬", "╮", v.title(1), width-split))},
			walls(v.side(0, left, rows), v.side(1, width-frameWidth-split, rows)),
			[]ink.Line{ink.Join(rule("╰", "─", nil, split), rule("┴", "╯", nil, width-split))})
	}
	upper := (rows - 1) / 2
	return slices.Concat(lines,
		[]ink.Line{rule("╭", "╮", v.title(0), width)}, walls(v.side(0, width-frameWidth, upper)),
		[]ink.Line{rule("├", "┤", v.title(1), width)}, walls(v.side(1, width-frameWidth, rows-1-upper)),
		[]ink.Line{rule("╰", "╯", nil, width)})
}

// title also says when the runs have parted, as that may be out of view.
func (v *pair) title(i int) ink.Line {
	title, r := ink.Title.Text(" "+v.names[i]+" "), v.sides[i].run
	if v.shared < r.Beat().Lines {
		title = ink.Join(title, ink.Dim.Text("(differs from "+clock(r.Lines[v.shared].At)+") "))
	}
	return title
}

// side is one run: its diagram, its rows where there is room, and how it stands.
func (v *pair) side(i, width, height int) []ink.Line {
	const roomForData, roomForSentence = 28, 12
	p := v.sides[i]
	width, height = max(1, width), max(1, height)
	foot := standing(p.run, width, clamp(v.tallestStanding(width), 1, height/6))
	if height >= roomForData {
		data := ink.Block(p.data.view(p, width, height/3), width, height/3)
		foot = slices.Concat([]ink.Line{ink.Dim.Repeat("─", width)}, data, []ink.Line{ink.Dim.Repeat("─", width)}, foot)
	}
	if height >= roomForSentence {
		var told []ink.Line
		if p.run.Cursor() > 0 && !p.run.AtEnd() {
			told = ink.Head(ink.Strong.Wrap(sentence(p.run), width), width, 2)
		}
		foot = append(ink.Block(told, width, 2), foot...)
	}
	return ink.Block(append(v.diagram(p, width, max(2, height-len(foot))), foot...), width, height)
}

// diagram has the newest lines of all sagas, and a rule before the first that the other run does not have.
func (v *pair) diagram(p *player, width, height int) []ink.Line {
	r, room := p.run, height-1
	last := max(min(1, r.Beat().Lines), r.Beat().Lines-v.back)
	first := max(0, last-room)
	newest := slices.Clone(r.Lines[first:last])
	slices.Reverse(newest)
	d := newDiagram(p, newest, width)
	var rows []ink.Line
	for i := first; i <= last; i++ {
		if i == v.shared && v.parted() {
			rows = append(rows, ink.Warn.Repeat("┄", width).Over(2, ink.Warn.Text(" the runs part here ")))
		}
		if i < last {
			rows = append(rows, d.rows(r.Lines[i])...)
		}
	}
	rows = rows[max(0, len(rows)-room):]
	for len(rows) < room {
		rows = append(rows, d.lifelines(r.Down))
	}
	return append([]ink.Line{d.names()}, rows...)
}

// parted says that either run has come to a line which the other does not have.
func (v *pair) parted() bool {
	return slices.ContainsFunc(v.sides[:], func(p *player) bool { return p.run.Beat().Lines > v.shared })
}

// tallestStanding is what either run needs at its end, so that the two stay level.
func (v *pair) tallestStanding(width int) (height int) {
	for _, p := range v.sides {
		if r := p.run.Result; r != nil && len(r.Findings) > 0 {
			height = max(height, len(firstFinding(r.Findings, width)))
		}
	}
	return 1 + height
}

// standing tells how a run's sagas stand, and what has been found so far.
func standing(r *moment.Run, width, height int) []ink.Line {
	var line ink.Line
	for i, outcome := range moment.Outcomes {
		if r.Outcomes[i] > 0 {
			line = ink.Join(line, tag(moment.OutcomeLook(outcome), fmt.Sprintf("%d %s", r.Outcomes[i], outcome)), ink.Space(2))
		}
	}
	switch {
	case r.AtEnd() && (r.Result == nil || r.Result.Incomplete != ""):
		line = ink.Join(line, ink.Warn.Text("no verdict  "))
	case r.AtEnd() && len(r.Findings) == 0:
		line = ink.Join(line, ink.Good.Text("no findings"))
	}
	named := map[string]bool{}
	for _, f := range trace.CausesFirst(r.Findings) {
		if !named[f.Kind] {
			line, named[f.Kind] = ink.Join(line, ink.Alarm.Text("! "), findingName(f)), true
		}
	}
	return ink.Block(append([]ink.Line{line.Clip(width)}, ink.Head(firstFinding(r.Findings, width), width, height-1)...), width, height)
}

func firstFinding(found []*trace.Finding, width int) []ink.Line {
	if len(found) == 0 {
		return nil
	}
	return ink.Plain.Wrap(trace.CausesFirst(found)[0].Detail, width)
}
