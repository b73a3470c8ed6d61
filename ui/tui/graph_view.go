package tui

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/graph"
	"sagasim/ui/tui/ink"
)

// frames puts the SQL beside the graph on a wide screen, and else under it.
func (v *graphPage) frames(p *player, width, height int) []ink.Line {
	const wide, leastSQL = 140, 6
	if width >= wide {
		left := width / 2
		lines, at := v.drawing(p, left-frameWidth, height-frameHeight)
		frame := v.graphFrame(p.run, lines, at, left, height)
		for i, l := range v.sqlFrame(width-left, height) {
			frame[i] = ink.Join(frame[i], l)
		}
		return frame
	}
	most := height - max(leastSQL, height/3)
	lines, at := v.drawing(p, width-frameWidth, most-frameHeight)
	if height < 3*leastSQL {
		return v.graphFrame(p.run, lines, at, width, height)
	}
	upper := min(len(lines)+frameHeight, most)
	return append(v.graphFrame(p.run, lines, at, width, upper), v.sqlFrame(width, height-upper)...)
}

func (v *graphPage) graphFrame(r *moment.Run, lines []ink.Line, chosen, width, height int) []ink.Line {
	view := reader{top: window(chosen, len(lines), height-frameHeight)}
	title := ink.Title.Text(" The model at " + clock(r.Beat().At) + " ")
	if view.top > 0 {
		title = ink.Join(title, ink.Dim.Text("─"), ink.Accent.Text(" ↑ more "))
	}
	return view.box(title, lines, width, height)
}

func (v *graphPage) sqlFrame(width, height int) []ink.Line {
	return new(reader).box(v.sqlTitle(), v.listing(width-frameWidth), width, height)
}

func (v *graphPage) sqlTitle() ink.Line {
	switch n := v.choice(); {
	case n == nil:
		return nil
	case n.Invariant != nil:
		return ink.Join(ink.Title.Text(" "+n.Name), ink.Plain.Text(": this must give no row "))
	default:
		return ink.Join(ink.Title.Text(" "+n.Name), ink.Plain.Text(", in "+n.Action.Node.Name+" "))
	}
}

func (v *graphPage) listing(width int) []ink.Line {
	n, list := v.choice(), listing{width: width}
	switch {
	case n == nil:
		return nil
	case n.Invariant != nil:
		list.add(plan.Quote{Key: "never", Text: n.Invariant.Never.Text, Pos: n.Invariant.Never.Pos}, false)
		return list.lines
	}
	for _, c := range slices.Concat(n.Action.Do.Clauses(), n.Action.Undo.Clauses(), n.Action.Confirm.Clauses()) {
		for _, quote := range c.Quotes() {
			list.add(quote, false)
		}
	}
	if list.lines == nil {
		list.lines = []ink.Line{placed(ink.Plain.Text("It has no SQL."), v.place(), width)}
	}
	// The graph cuts its notes short, so here they are whole.
	if notes := notesOf(n); notes != nil {
		return paragraphs(list.lines, ink.Wrap(width, ink.Join(ink.Dim.Text(n.Name+": "), notes)))
	}
	return list.lines
}

// drawing gives all the lines of the graph, and which is the chosen one. It is drawn tight unless it all fits.
func (v *graphPage) drawing(p *player, width, height int) (lines []ink.Line, chosen int) {
	needed := -1
	for _, part := range v.parts {
		needed += len(part.Rows) + 2
	}
	for _, part := range v.parts {
		if needed > height {
			part.Rows = slices.DeleteFunc(slices.Clone(part.Rows), func(row graph.Row) bool { return row.Spare })
		}
		if lines != nil {
			lines = append(lines, nil)
		}
		saga, title := p.sagaOf(part.Saga), ink.Strong.Text(part.Title)
		var steps []moment.Step
		if saga != nil {
			steps = saga.Steps()
			title = ink.Join(title, ink.Plain.Text(", as in "+p.run.Plan.ID(saga.Index)+"  "), tag(moment.OutcomeLook(saga.Outcome), string(saga.Outcome)))
		}
		lines = append(lines, title)
		if i := slices.IndexFunc(part.Rows, func(row graph.Row) bool { return row.Node == v.choice() }); i >= 0 {
			chosen = len(lines) + i
		}
		lines = append(lines, v.rows(p.run, part, steps, width)...)
	}
	return lines, chosen
}

// sagaOf is the saga that Messages follows or, if that is of another kind, the latest of this kind. It may be nil.
func (p *player) sagaOf(kind *plan.Definition) (latest *moment.Saga) {
	current := p.sagas.current(p.run)
	for _, s := range p.run.Sagas {
		if s.Definition == kind && (latest == nil || latest.Index != current) {
			latest = s
		}
	}
	return latest
}

// rows has the lanes, then the names and the services in columns, and then how each node stands and its notes.
func (v *graphPage) rows(r *moment.Run, part graph.Part, steps []moment.Step, width int) (lines []ink.Line) {
	var lanes, names, services int
	for _, row := range part.Rows {
		lanes = max(lanes, ink.Dim.Text(row.Left+row.Right).Width()+1)
		if n := row.Node; n != nil && n.Action != nil {
			services = clamp(ink.Plain.Text(r.Title(n.Action.Node.ID)).Width(), services, width/4)
		}
		if n := row.Node; n != nil && (n.Action != nil || n.Invariant != nil) {
			names = clamp(ink.Plain.Text(n.Name).Width(), names, width/2)
		}
	}
	for _, row := range part.Rows {
		n := row.Node
		if n == nil {
			lines = append(lines, ink.Join(ink.Space(2), ink.Dim.Text(row.Left)))
			continue
		}
		state, chosen := stateOf(r, n, steps), n == v.choice()
		sign, words := looks[state.Look].style.Text(looks[state.Look].glyph), chosenStyle(chosen).Text(n.Name).Fit(names)
		switch {
		case n.Action != nil:
			words = ink.Join(words, ink.Space(2), ink.Dim.Text(r.Title(n.Action.Node.ID)).Fit(services))
		case n.Invariant == nil:
			sign, words = ink.Dim.Text("◉"), ink.Dim.Text(n.Name)
		}
		if state.Word != "" {
			words = ink.Join(words, ink.Space(2), looks[state.Look].style.Text("("+state.Word+")"))
		}
		drawn := ink.Join(ink.Dim.Text(row.Left), sign, ink.Dim.Text(row.Right)).Fit(lanes)
		lines = append(lines, ink.Join(pointer(chosen), ink.Space(1), drawn, ink.Space(1), words, ink.Space(2), notesOf(n)))
	}
	return lines
}

func stateOf(r *moment.Run, n *graph.Node, steps []moment.Step) moment.Tag {
	if n.Invariant != nil {
		broken := func(f *trace.Finding) bool { return f.Kind == scenarios.InvariantPrefix+n.Name }
		switch judged := r.AtEnd() && r.Result != nil && r.Result.Incomplete == ""; {
		case slices.ContainsFunc(r.Findings, broken):
			return moment.Tag{Look: moment.Found, Word: "broken"}
		case judged:
			return moment.Tag{Look: moment.Done, Word: "held"}
		}
	}
	for _, step := range steps {
		if step.Action == n.Action {
			row := strings.TrimPrefix(step.Name, n.Name)
			return moment.Tag{Look: step.Look, Word: strings.TrimSpace(row + " " + step.Word)}
		}
	}
	return moment.Tag{}
}

func notesOf(n *graph.Node) (line ink.Line) {
	for i, note := range n.Notes {
		words := ink.Plain.Text(note.Text)
		switch note.Kind {
		case graph.Undo:
			words = ink.Undo.Text(note.Text)
		case graph.Pivot:
			words = ink.Warn.Text(note.Text + ": no way back after it")
		case graph.Signal:
			words = ink.Accent.Text(note.Text)
		case graph.Again:
			words = tag(moment.Retry, note.Text)
		case graph.Remark:
		}
		line = ink.Join(line, comma(i), words)
	}
	return line
}
