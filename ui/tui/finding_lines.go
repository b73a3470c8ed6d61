package tui

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/trace"
	"sagasim/ui/tui/ink"
)

// signWidth is the pointer and the mark before a finding.
const signWidth = 3

// toldFinding is the parts of a finding, as lines.
type toldFinding struct{ detail, table, advice []ink.Line }

func (t toldFinding) height() int       { return len(t.detail) + len(t.table) + len(t.advice) }
func (t toldFinding) lines() []ink.Line { return slices.Concat(t.detail, t.table, t.advice) }

// findingLines is all of a finding.
func findingLines(f *trace.Finding, over bool, width int) []ink.Line {
	detail, advice := tellFinding(f, over, width)
	return toldFinding{detail, contrastTable(f.Contrast, width-signWidth), advice}.lines()
}

// briefFinding leaves out the sentence that the table repeats.
func briefFinding(f *trace.Finding, over bool, width int) toldFinding {
	brief := *f
	if f.Contrast != nil {
		brief.Detail = strings.TrimSuffix(f.Detail, f.Contrast.Retold)
	}
	detail, advice := tellFinding(&brief, over, width)
	return toldFinding{detail, contrastTable(f.Contrast, width-signWidth), advice}
}

// shortFindingLines fits a finding in a height. The table's later rows go first, and then the longer of the story and the advice gives way.
func shortFindingLines(f *trace.Finding, over bool, width, height int) (lines []ink.Line, cut bool) {
	const headAndRow = 2
	t := briefFinding(f, over, width)
	cut = t.height() > height
	sentences := len(t.detail) + len(t.advice)
	t.table = t.table[:min(len(t.table), max(headAndRow, height-sentences))]
	if height < 2*headAndRow {
		t.detail, _ = tellFinding(f, over, width)
		t.table = nil
	}
	room := height - len(t.table)
	t.advice = ink.Head(t.advice, width-signWidth, max(room/2, room-len(t.detail)))
	t.detail = ink.Head(t.detail, width-signWidth, room-len(t.advice))
	return t.lines(), cut
}

// tellFinding words a finding. Its cases are counted only once the run is over.
func tellFinding(f *trace.Finding, over bool, width int) (detail, advice []ink.Line) {
	words := ink.Join(findingName(f), ink.Plain.Text(f.Detail))
	if f.Cases > 1 && over {
		words = ink.Join(words, ink.Plain.Text(fmt.Sprintf(" (%d cases in all.)", f.Cases)))
	}
	if f.Advice != "" {
		advice = ink.Good.Wrap(f.Advice, width-signWidth)
	}
	return ink.Wrap(width-signWidth, words), advice
}

// findingName has the space that follows it.
func findingName(f *trace.Finding) ink.Line {
	if f.Harmless {
		return ink.Warn.Text(f.Kind + " (harmless)  ")
	}
	return ink.Alarm.Text(f.Kind + "  ")
}

// contrastTable sets what happened beside what should have. Where it is too wide, the widest column gives way.
func contrastTable(c *trace.Contrast, width int) []ink.Line {
	if c == nil {
		return nil
	}
	rows := [][3]ink.Line{{nil, ink.Dim.Text(c.Actual), ink.Dim.Text(c.Expected)}}
	for _, d := range c.Differences {
		rows = append(rows, [3]ink.Line{ink.Plain.Text(d.What), ink.Alarm.Text(d.Actual), ink.Success.Text(d.Expected)})
	}
	var widths [3]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = clamp(cell.Width(), widths[i], width)
		}
	}
	bar := ink.Dim.Text(" │ ")
	for over := widths[0] + widths[1] + widths[2] + 2*bar.Width() - width; over > 0 && slices.Max(widths[:]) > 1; over-- {
		widths[slices.Index(widths[:], slices.Max(widths[:]))]--
	}
	lines := make([]ink.Line, len(rows))
	for i, row := range rows {
		lines[i] = ink.Join(row[0].Fit(widths[0]), bar, row[1].Fit(widths[1]), bar, row[2].Clip(widths[2]))
	}
	return lines
}
