package tui

import (
	"fmt"
	"slices"

	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// dataPane is the services' rows, and the books that the design keeps.
type dataPane struct {
	// scroll is how far the view has been moved from the latest change.
	scroll int
}

// section is the part of a table that the pane lists.
type section struct {
	*moment.Table
	rows  []*moment.Row
	total int
	// latest is the index of the row that was written last.
	latest int
}

// headHeight is a table's name and the names of its columns, which a book does without.
func (s *section) headHeight() int {
	if len(s.rows) > 0 && s.Kind == moment.Service {
		return 2
	}
	return 1
}

func (v *dataPane) title(*player) string { return "Data" }

func (v *dataPane) move(_ *player, by int) { v.scroll += by }

// sections lists every row while the pane has the focus. Otherwise a long table shows only those round its latest change,
// and empty tables give way where not all fit.
func sections(p *player, height int) []section {
	var all []section
	for _, t := range p.run.Tables {
		s := section{Table: t, rows: t.Rows(p.run.Cursor())}
		if s.total = len(s.rows); s.total == 0 && t.Kind != moment.Service {
			continue
		}
		for i, row := range s.rows {
			if row.Beat > s.rows[s.latest].Beat {
				s.latest = i
			}
		}
		if limit := max(3, height/7); p.focus != dataAt && s.total > limit {
			first := window(s.latest, s.total, limit)
			s.rows, s.latest = s.rows[first:first+limit], s.latest-first
		}
		all = append(all, s)
	}
	if _, total := anchor(all, height); total >= height && p.focus != dataAt && slices.ContainsFunc(all, func(s section) bool { return s.total > 0 }) {
		return slices.DeleteFunc(all, func(s section) bool { return s.total == 0 && !s.Wiped })
	}
	return all
}

// anchor is the first line to show: the top, unless that hides the latest change to a service's rows, a lock or a ticket.
func anchor(all []section, height int) (top, total int) {
	beat, first, last := 0, 0, 0
	for _, s := range all {
		if len(s.rows) > 0 && s.Kind <= moment.Notices {
			at := total + s.headHeight() + s.latest
			if b := s.rows[s.latest].Beat; b > beat {
				beat, first, last = b, at, at
			} else if b == beat && b > 0 && at-first < height-2 {
				last = at
			}
		}
		total += s.headHeight() + len(s.rows)
	}
	return max(0, last+1-height), total
}

func (v *dataPane) view(p *player, width, height int) []ink.Line {
	all := sections(p, height)
	height = max(1, height-1)
	start, total := anchor(all, height)
	top := clamp(start+v.scroll, 0, total-height)
	v.scroll = top - start
	var lines []ink.Line
	unfinished, locked := false, false
	at := 0
	for _, s := range all {
		head, room := s.headHeight(), height-len(lines)
		skip := max(0, top-at)
		if at += head + len(s.rows); at <= top || room <= 0 {
			continue
		}
		// A table that is partly out of view keeps its head, and the rows under it stay where they are.
		rows := s.rows[min(skip, len(s.rows)):]
		if skip > 0 && len(rows) == 0 {
			continue
		}
		if at > head+len(s.rows) && total+len(all) <= height {
			lines = append(lines, nil)
		}
		rows = rows[:clamp(room-head, 0, len(rows))]
		lines = append(append(lines, s.name(width)), s.grid(p.run, rows, width)...)
		unfinished = unfinished || slices.ContainsFunc(rows, func(row *moment.Row) bool { return row.Writer() != nil && p.run.Holders(row) == nil })
		locked = locked || slices.ContainsFunc(rows, func(row *moment.Row) bool { return p.run.Holders(row) != nil })
	}
	var key, more ink.Line
	switch {
	case locked && unfinished:
		key = ink.Join(lockSign(), ink.Accent.Text(" locked  "), ink.Warn.Text("* unfinished"))
	case locked:
		key = ink.Join(lockSign(), ink.Accent.Text(" locked"))
	case unfinished:
		key = ink.Warn.Text("* by an unfinished saga")
	}
	if slices.ContainsFunc(all, func(s section) bool { return slices.ContainsFunc(s.rows, p.run.Uncommitted) }) {
		key = ink.Warn.Text("◇ not yet committed")
	}
	if top > 0 {
		more = ink.Accent.Text("↑")
	}
	if top+height < total {
		more = ink.Join(more, ink.Accent.Text("↓"))
	}
	if key == nil && more != nil {
		more = ink.Join(ink.Dim.Text("more "), more)
	}
	return append(ink.Block(lines, width, height), ink.Spread(width, key, more))
}

func (s *section) name(width int) ink.Line {
	name, note := ink.Strong.Text(s.Name), ink.Line(nil)
	if s.Kind != moment.Service {
		name = ink.Accent.Text(s.Name)
	}
	switch {
	case s.Wiped:
		note = ink.Join(ink.Space(1), tag(moment.Crashed, "lost"))
	case s.total == 0:
		note = ink.Dim.Text(" (empty)")
	case s.total > len(s.rows):
		note = ink.Dim.Text(fmt.Sprintf(" (%d rows)", s.total))
	}
	if s.External {
		name = markExternal(name, width-note.Width())
	}
	return ink.Join(name.Clip(width-note.Width()), note)
}
