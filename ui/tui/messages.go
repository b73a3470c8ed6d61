package tui

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// fewSagas is the most that one diagram shows together.
const fewSagas = 4

// messagesPane is the sequence diagram, what is in flight, and the current event in words.
type messagesPane struct {
	// back is how many of the newest lines have been scrolled out of view.
	back   int
	filter string
}

func (v *messagesPane) setFilter(text string) { v.filter, v.back = text, 0 }

func (v *messagesPane) move(_ *player, by int) { v.back = max(0, v.back-by) }

func (v *messagesPane) title(p *player) string {
	switch saga := p.followed(); {
	case v.filter != "":
		return "Messages with " + v.filter
	case p.marked != nil:
		return "Messages: ! marks " + p.marked.Kind
	case saga != trace.NoSaga:
		return "Messages of " + p.run.Plan.ID(saga)
	}
	return "Messages"
}

// followed is the saga that the diagram keeps to, if it does not show them all.
func (p *player) followed() int32 {
	switch {
	case p.sagas.pinned != nil:
		return p.sagas.pinned.Index
	case p.run.Plan.Sagas > fewSagas:
		return p.run.Beat().Saga
	}
	return trace.NoSaga
}

// lines lists those that pass, up to the cursor, the newest first.
func (v *messagesPane) lines(p *player, limit int) []moment.Line {
	r, sagas := p.run, []int32{p.followed()}
	all := sagas[0] == trace.NoSaga
	if p.marked != nil {
		for _, i := range p.marked.Events {
			sagas = append(sagas, r.Events[i].Saga)
		}
	}
	var lines []moment.Line
	for i := r.Beat().Lines - 1; i >= 0 && len(lines) < limit; i-- {
		l := &r.Lines[i]
		passes := all || l.Saga == trace.NoSaga || slices.Contains(sagas, l.Saga)
		if v.filter != "" {
			passes = matches(v.filter, l.Label, l.Tag.Word, r.Name(l.From), r.Name(l.To), sagaID(r, l.Saga))
		}
		if passes {
			lines = append(lines, *l)
		}
	}
	return lines
}

// withParts keeps all of a marked anomaly in view: where the diagram is too long, the lines between its parts give way.
func withParts(p *player, newest []moment.Line, room int) []moment.Line {
	r := p.run
	var parts []moment.Line
	for _, l := range slices.Backward(r.Lines[:r.Beat().Lines]) {
		if slices.ContainsFunc(r.Parts(p.marked), func(part moment.Part) bool { return l.Shows(part.Event) }) {
			parts = append(parts, l)
		}
	}
	// A part takes a second row for its label, and an arrow may take one for its words.
	spare := room - 2*len(parts) - 1
	for _, l := range newest {
		if !slices.ContainsFunc(parts, func(o moment.Line) bool { return o.First == l.First }) && spare > 0 {
			parts, spare = append(parts, l), spare-1
		}
	}
	slices.SortFunc(parts, func(a, b moment.Line) int { return b.First - a.First })
	return parts
}

func sagaID(r *moment.Run, saga int32) string {
	if saga == trace.NoSaga {
		return ""
	}
	return r.Plan.ID(saga)
}

func (v *messagesPane) view(p *player, width, height int) []ink.Line {
	told := clamp(height/5, 2, 3)
	foot := append([]ink.Line{inFlight(p.run, width)}, ink.Block(ink.Head(ink.Strong.WrapKeyed(sentence(p.run), width), width, told), width, told)...)
	room := max(1, height-1-len(foot))
	lines := v.lines(p, v.back+room)
	if v.back == 0 && v.filter == "" && p.marked != nil && p.run.Parts(p.marked) != nil {
		lines = withParts(p, lines, room)
	}
	v.back = clamp(v.back, 0, len(lines)-1)
	lines = lines[v.back:]
	d := newDiagram(p, lines, width)
	var rows []ink.Line
	for _, l := range lines {
		rows = slices.Concat(d.rows(l), d.labels(l), rows)
	}
	if p.run.Cursor() == 0 && p.scenario.About != "" {
		rows = ink.Head(append([]ink.Line{nil}, ink.Plain.Wrap(p.scenario.About, min(width, 72))...), width, room)
		rows = ink.Block(rows, width, room)
	}
	rows = rows[max(0, len(rows)-room):]
	for len(rows) < room {
		rows = append(rows, d.lifelines(p.run.Down))
	}
	return slices.Concat([]ink.Line{d.names()}, rows, foot)
}

func inFlight(r *moment.Run, width int) ink.Line {
	flights := r.Flights()
	if len(flights) == 0 {
		return ink.Dim.Text("in flight: nothing")
	}
	line := ink.Dim.Text("in flight: ")
	for i, f := range flights {
		text, style := r.FlightName(f), ink.Warn
		switch {
		case f.Last == trace.Queued || f.Last == trace.Sent && f.Until-r.Beat().At < scenarios.Second:
			if style = ink.Accent; r.Plan.Sagas > 1 {
				style = ink.Saga(f.Message.Saga)
			}
		case f.Last == trace.Waiting || f.Last == trace.Stalled:
			text += " (waiting)"
		case f.Until == scenarios.Forever:
			text += " (held)"
		default:
			text += " (due " + clock(f.Until) + ")"
		}
		next, more := style.Text(text), ink.Dim.Text(fmt.Sprintf(" +%d more", len(flights)-i))
		if r.Plan.Sagas > 1 {
			next = ink.Join(sagaTag(r, f.Message.Saga), ink.Space(1), next)
		}
		if i > 0 {
			if next = ink.Join(ink.Dim.Text(", "), next); line.Width()+next.Width()+min(len(flights)-1-i, 1)*more.Width() > width {
				return ink.Join(line.Clip(width-more.Width()), more)
			}
		}
		line = ink.Join(line, next)
	}
	return line
}
