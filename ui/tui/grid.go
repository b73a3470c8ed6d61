package tui

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/store"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// grid draws rows in columns. Where they are too wide, the columns' names give way, and then the columns that have not changed.
func (s *section) grid(r *moment.Run, rows []*moment.Row, width int) []ink.Line {
	const gutter = 3
	if len(rows) == 0 {
		return nil
	}
	cells, changed := make([][]ink.Line, len(rows)), make([]bool, len(s.Columns))
	need := make([]int, len(s.Columns))
	for i, row := range rows {
		for c := range s.Columns {
			text, differs := s.cell(row, c, r.Cursor())
			cells[i], need[c], changed[c] = append(cells[i], text), max(need[c], text.Width()), changed[c] || differs
		}
	}
	widths := slices.Clone(need)
	var names []ink.Line
	for c, name := range s.Columns {
		if names = append(names, ink.Dim.Text(name)); s.Kind == moment.Service {
			widths[c] = max(widths[c], names[c].Width())
		}
	}
	// Who holds a lock matters more than the width of a column.
	holders, holdersWidth := make([]ink.Line, len(rows)), 0
	for i, row := range rows {
		holders[i] = lockedBy(r, row).Clip(width / 2)
		holdersWidth = max(holdersWidth, holders[i].Width())
	}
	gap := squeeze(widths, need, changed, width-gutter-holdersWidth)
	columns := func(line ink.Line, cells []ink.Line) ink.Line {
		for c, text := range cells {
			if widths[c] > 0 {
				line = ink.Join(line, ink.Space(min(c, 1)*gap), text.Fit(widths[c]))
			}
		}
		return line
	}
	var lines []ink.Line
	if s.Kind == moment.Service {
		lines = append(lines, columns(ink.Space(gutter), names))
	}
	for i, row := range rows {
		if holders[i] != nil {
			line := columns(ink.Join(sign(row, r.Cursor()), lockSign(), ink.Space(1)), cells[i])
			lines = append(lines, ink.Join(line.Clip(width-holders[i].Width()), holders[i]))
			continue
		}
		mark, who := ink.Space(2), ink.Line(nil)
		if w := row.Writer(); w != nil {
			mark, who = ink.Warn.Text("* "), ink.Warn.Text("  by "+r.Plan.ID(w.Index))
		}
		if r.Uncommitted(row) {
			mark = ink.Warn.Text("◇ ")
		}
		line := columns(ink.Join(sign(row, r.Cursor()), mark), cells[i])
		if r.Plan.Sagas > 1 && line.Width()+who.Width() <= width {
			line = ink.Join(line, who)
		}
		lines = append(lines, line)
	}
	return lines
}

// lockSign marks a row that is locked.
func lockSign() ink.Line { return ink.Accent.Text("◆") }

// lockedBy names the holders of a row's locks, if it has any.
func lockedBy(r *moment.Run, row *moment.Row) ink.Line {
	var names []string
	for _, saga := range r.Holders(row) {
		names = append(names, r.Plan.Whose(saga))
	}
	if names == nil {
		return nil
	}
	return ink.Accent.Text(" by " + strings.Join(names, ", "))
}

// squeeze narrows columns until they fit, and gives the gap between them.
func squeeze(widths, need []int, changed []bool, room int) (gap int) {
	const narrowest = 4
	over := -room - 1
	for _, w := range widths {
		over += w + 1
	}
	if over+len(widths)-1 <= 0 {
		return 2
	}
	for _, floor := range []func(c int) int{
		func(c int) int { return max(need[c], narrowest) },
		func(c int) int { return map[bool]int{true: need[c], false: narrowest}[changed[c]] },
	} {
		for over > 0 {
			widest := 0
			for c := range widths {
				if widths[c]-floor(c) > widths[widest]-floor(widest) {
					widest = c
				}
			}
			if widths[widest] <= floor(widest) {
				break
			}
			widths[widest]--
			over--
		}
	}
	for c := len(widths) - 1; c > 0 && over > 0 && slices.Contains(changed, true); c-- {
		if !changed[c] {
			over, widths[c] = over-widths[c]-1, 0
		}
	}
	return 1
}

func sign(row *moment.Row, beat int) ink.Line {
	switch {
	case row.Beat != beat:
		return ink.Space(1)
	case row.Was == "":
		return ink.Good.Text("+")
	case row.Cells == "":
		return ink.Bad.Text("-")
	}
	return ink.Title.Text("~")
}

func (s *section) cell(row *moment.Row, column, beat int) (text ink.Line, changed bool) {
	const longest = 60
	show := func(style ink.Style, v store.Value) ink.Line {
		return style.Text(fmt.Sprintf("%.*s", longest+1, v)).Clip(longest)
	}
	was, is := row.Was.At(column), row.Cells.At(column)
	switch {
	case row.Beat != beat || was == is && row.Was != "" && row.Cells != "":
		return show(ink.Plain, is), false
	case row.Cells == "":
		return show(ink.Bad, was), false
	case row.Was == "" || s.Kind != moment.Service:
		return show(ink.Good, is), false
	}
	return ink.Join(show(ink.Plain, was), ink.Title.Text("→"), show(ink.Title, is)), true
}
