package tui

import (
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

const (
	// timeWidth has the pointer, the clock and a finding's mark.
	timeWidth                 = 8
	narrowestLane, widestLane = 8, 38
	// lastLane is the room after the last lifeline, for a glyph and a short word.
	lastLane = 7
	// brokerLane has room for the name of an event.
	brokerLane = 18
	// externalLifeline marks a service even where its name has no room to say that it is external.
	externalLifeline = "╎"
)

// diagram draws lines of the sequence diagram.
type diagram struct {
	*player
	// parts label the events of the anomaly that is in view, if one is.
	parts                  []moment.Part
	lanes                  []plan.NodeID
	idWidth, width, stride int
	// lead is the further room after the first lifeline.
	lead int
}

// newDiagram lays out the lanes. If not all fit, it keeps those that the newest lines use.
func newDiagram(p *player, lines []moment.Line, width int) *diagram {
	d := &diagram{player: p, lanes: p.run.Lanes}
	if f := p.findingInView(); f != nil {
		d.parts = p.run.Parts(f)
	}
	if p.run.Plan.Sagas > 1 {
		for _, g := range p.run.Plan.Groups {
			d.idWidth = clamp(ink.Plain.Text(g.ID(g.Count-1)).Width()+1, d.idWidth, narrowestLane)
		}
	}
	d.width = max(1, width-timeWidth-d.idWidth)
	if room := max(2, (d.width-lastLane)/narrowestLane+1); room < len(d.lanes) {
		var wanted, kept []plan.NodeID
		for _, l := range lines {
			wanted = append(wanted, l.To, l.From)
		}
		// The client's lane is the first to give way.
		others := slices.DeleteFunc(slices.Clone(d.lanes), func(id plan.NodeID) bool { return id == p.run.Plan.Client })
		for _, id := range append(wanted, others...) {
			if len(kept) < room && slices.Contains(d.lanes, id) && !slices.Contains(kept, id) {
				kept = append(kept, id)
			}
		}
		d.lanes = slices.DeleteFunc(slices.Clone(d.lanes), func(id plan.NodeID) bool { return !slices.Contains(kept, id) })
	}
	d.stride = clamp((d.width-max(lastLane, d.width/7))/max(1, len(d.lanes)-1), 2, widestLane)
	// Every event crosses the broker's lane, so the other lanes give way to it.
	if gaps := len(d.lanes) - 1; gaps > 1 && d.lanes[0] == p.run.Plan.Broker && d.stride > narrowestLane && d.stride < brokerLane {
		span := gaps * d.stride
		d.stride = max(narrowestLane, (span-brokerLane)/(gaps-1))
		d.lead = span - gaps*d.stride
	}
	return d
}

// x is the column of a node's lifeline, and negative if it has none.
func (d *diagram) x(id plan.NodeID) int {
	i := slices.Index(d.lanes, id)
	return i*d.stride + clamp(i, 0, 1)*d.lead
}

func (d *diagram) names() ink.Line {
	margin := timeWidth + d.idWidth
	row, free := ink.Space(margin+d.width), 0
	if hidden := len(d.run.Lanes) - len(d.lanes); hidden > 0 {
		row, free = row.Over(0, ink.Dim.Text("…")), 2
	}
	for i, id := range d.lanes {
		name := ink.Strong.Text(d.run.Name(id))
		if slices.Contains(d.run.Down, id) {
			name = tag(moment.Crashed, d.run.Name(id))
		}
		// The first name can reach into the margin.
		room := d.stride - 1
		if i == 0 {
			room += lastLane
		}
		if d.run.Plan.Nodes[id].External {
			name = markExternal(name, room)
		}
		name = name.Clip(room)
		x := max(free, margin+d.x(id)-max(name.Width()/2, name.Width()-d.stride/2))
		row, free = row.Over(x, name), x+name.Width()+1
	}
	return row
}

// markExternal adds as much of the word as has room.
func markExternal(name ink.Line, room int) ink.Line {
	for _, mark := range []string{" (external)", " (ext)"} {
		if marked := ink.Join(name, ink.Dim.Text(mark)); marked.Width() <= room {
			return marked
		}
	}
	return name
}

func (d *diagram) canvas(down []plan.NodeID) ink.Line {
	var row ink.Line
	for _, id := range d.lanes {
		line := ink.Dim.Text("│")
		switch {
		case slices.Contains(down, id):
			line = ink.Bad.Text("┊")
		case d.run.Plan.Nodes[id].External:
			line = ink.Dim.Text(externalLifeline)
		}
		row = ink.Join(row, ink.Space(d.x(id)-row.Width()), line)
	}
	return row.Fit(d.width)
}

func (d *diagram) lifelines(down []plan.NodeID) ink.Line {
	return ink.Join(ink.Space(timeWidth+d.idWidth), d.canvas(down))
}

// rows draws a line, on several rows if its words do not fit beside its arrow.
func (d *diagram) rows(l moment.Line) []ink.Line {
	var rows []ink.Line
	main := 0
	switch from, to := d.x(l.From), d.x(l.To); {
	case !l.Arrow():
		rows = []ink.Line{d.happening(l)}
	case from < 0 || to < 0 || from == to:
		rows = d.stub(l)
	default:
		rows, main = d.arrow(l)
	}
	for i, row := range rows {
		margin := ink.Space(timeWidth + d.idWidth)
		if i == main {
			margin = d.margin(l)
		}
		rows[i] = ink.Join(margin, row)
	}
	return rows
}

// happening draws what happens at a node with no message.
func (d *diagram) happening(l moment.Line) ink.Line {
	row, x := d.canvas(l.Down), d.x(l.To)
	t := l.Carrying(l.Values.Named).Tag
	if tag(t.Look, t.Word).Width() > max(x, d.width-x) {
		t = l.Carrying(l.Values.Bare).Tag
	}
	switch words := tag(t.Look, t.Word); {
	case x < 0 && l.To != plan.Nowhere && t.Look != moment.Crashed && t.Look != moment.Restarted:
		return d.note(row, 0, ink.Join(ink.Plain.Text(d.run.Name(l.To)+": "), words))
	case x+words.Width() > d.width && words.Width() <= x+1:
		return row.Over(x+1-words.Width(), mirrored(t))
	default:
		return d.note(row, x, words)
	}
}

// stub words a message that has no two lifelines to join. What comes of it still stands at its receiver, if that has one.
func (d *diagram) stub(l moment.Line) []ink.Line {
	from, to := d.x(l.From), d.x(l.To)
	l = l.Carrying(l.Values.Bare)
	label := "▸ " + l.Label + " "
	if l.Shaft == moment.Retry {
		label = "↻ " + l.Label + " "
	}
	if from < 0 && l.From != d.run.Plan.Client && l.From != d.run.Plan.Broker {
		label += "from " + d.run.Name(l.From) + " "
	}
	x := to
	if to < 0 {
		label, x = label+"to "+d.run.Name(l.To)+" ", from
	}
	row, words := d.canvas(l.Down), shaftStyle(l).Text(label)
	if l.Tag.Word == "" {
		return []ink.Line{d.note(row, x, words)}
	}
	outcome := tag(l.Tag.Look, l.Tag.Word)
	switch both := ink.Join(words, outcome); {
	case to < 0 && both.Width() > d.width:
		return []ink.Line{d.note(row, x, words), d.note(row, x, outcome)}
	case to < 0 || to+both.Width() <= d.width:
		return []ink.Line{d.note(row, x, both)}
	case words.Width() <= to && to+outcome.Width() <= d.width:
		return []ink.Line{d.note(row, to-words.Width(), both)}
	case both.Width() <= to+1:
		return []ink.Line{row.Over(to+1-both.Width(), ink.Join(words, mirrored(l.Tag)))}
	}
	return append([]ink.Line{d.note(row, to, words)}, d.onLifeline(l, to)...)
}

// labels tells what a line is to the anomaly, on rows of their own.
func (d *diagram) labels(l moment.Line) (rows []ink.Line) {
	for _, part := range d.parts {
		if !l.Shows(part.Event) {
			continue
		}
		words := ink.Join(ink.Alarm.Text("↑ the "+part.Role), ink.Strong.Text(strings.TrimSuffix(": "+part.Values, ": ")))
		row := d.lifelines(l.Down)
		if x := timeWidth + d.idWidth + max(0, d.x(l.To)); x+words.Width() <= row.Width() {
			rows = append(rows, row.Over(x, words))
			continue
		}
		for _, piece := range ink.Wrap(row.Width()-2, words) {
			rows = append(rows, row.Over(max(2, row.Width()-piece.Width()), piece))
		}
	}
	return rows
}

// note writes from a lifeline, or as near to it as there is room.
func (d *diagram) note(row ink.Line, x int, words ink.Line) ink.Line {
	if x = clamp(x, 0, d.width-words.Width()); x+words.Width() < d.width {
		words = ink.Join(words, ink.Space(1))
	}
	return row.Over(x, words)
}

// margin has the time and the saga, and shows whether the line is the current one or part of the marked finding.
func (d *diagram) margin(l moment.Line) ink.Line {
	current := d.run.Cursor() > 0 && l.First >= d.run.Beats[d.run.Cursor()-1].Events
	style, mark := ink.Dim, ink.Space(1)
	if current {
		style = ink.Title
	}
	if d.marked != nil && slices.ContainsFunc(d.marked.Events, l.Shows) {
		style, mark = ink.Alarm, ink.Alarm.Text("!")
	}
	at := style.Text(clock(l.At)).Clip(timeWidth - 2)
	id := sagaTag(d.run, l.Saga).Clip(d.idWidth - 1).Fit(d.idWidth)
	return ink.Join(pointer(current), ink.Join(at, mark).Fit(timeWidth-1), id)
}
