package tui

import (
	"slices"

	"sagasim/store"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// fact is one thing that a statement did, under its text.
func fact(label string, words ink.Line, width int) []ink.Line {
	const margin, labelWidth = 4, len("not kept ")
	return indent(ink.Join(ink.Space(margin), ink.Dim.Text(label).Fit(labelWidth)), ink.Wrap(width-margin-labelWidth, words))
}

// factList has the label on its first line only.
func factList(label string, items []ink.Line, width int) (lines []ink.Line) {
	for _, item := range items {
		lines, label = append(lines, fact(label, item, width)...), ""
	}
	return lines
}

func variables(names []string, values []store.Value) (line ink.Line) {
	for i, name := range names {
		line = ink.Join(line, comma(i), ink.Accent.Text(":"+name), ink.Plain.Text(" = "+longLiteral(values[i])))
	}
	return line
}

// longLiteral has room for an input such as a cart, which Literal would cut short.
func longLiteral(v store.Value) string {
	const longest = 400
	if text := v.String(); v.Kind() == store.Text && len(text) <= longest {
		return "'" + text + "'"
	}
	return v.Literal()
}

func comma(i int) ink.Line { return ink.Plain.Repeat(", ", min(i, 1)) }

func tableRow(t *store.Table, words ink.Line) ink.Line {
	return ink.Join(ink.Strong.Text(t.Name+": "), words)
}

func readFacts(read store.Selection, width int) []ink.Line {
	var items []ink.Line
	for _, row := range read.Rows {
		items = append(items, tableRow(read.Table, ink.Plain.Text(store.Describe(read.Table.Columns, row.Cells().Values()))))
	}
	switch {
	case len(items) == 0:
		items = append(items, tableRow(read.Table, ink.Warn.Text("no row")))
	case read.More:
		items = append(items, ink.Dim.Text("and more rows"))
	}
	if read.Whole && len(read.Rows) > 0 {
		return factList("searched", items, width)
	}
	return factList("read", items, width)
}

func resultFacts(st *store.Statement, seen store.Observation, width int) []ink.Line {
	var items []ink.Line
	for _, row := range seen.Returned {
		items = append(items, ink.Accent.Text(store.Describe(st.Columns, row.Values())))
	}
	if st.Verb == store.Select && seen.Count == 0 {
		items = append(items, ink.Warn.Text("no row"))
	}
	return factList("gave", append(items, moreRows(seen.Count-len(seen.Returned))...), width)
}

func changeFacts(changes []store.Change, label string, width int) []ink.Line {
	var items []ink.Line
	for _, c := range changes[:min(len(changes), store.MaxObserved)] {
		items = append(items, changedRow(c))
	}
	return factList(label, slices.Concat(items, moreRows(len(changes)-store.MaxObserved)), width)
}

func moreRows(n int) []ink.Line {
	if n <= 0 {
		return nil
	}
	return []ink.Line{ink.Dim.Text("and " + report.Count(n, "more row"))}
}

// changedRow has the signs of the Data pane.
func changedRow(c store.Change) ink.Line {
	whole := store.Describe(c.Table.Columns, c.Row().Cells().Values())
	switch {
	case c.Old == "":
		return ink.Join(ink.Success.Text("+ "), tableRow(c.Table, ink.Good.Text(whole)))
	case c.New == "":
		return ink.Join(ink.Alarm.Text("- "), tableRow(c.Table, ink.Bad.Text(whole)))
	}
	var cells ink.Line
	for i, name := range c.Table.Columns {
		value := ink.Plain.Text(c.New.Cell(i).Literal())
		if c.Columns().Has(i) {
			value = ink.Warn.Text(c.Old.Cell(i).Literal() + "→" + c.New.Cell(i).Literal())
		}
		cells = ink.Join(cells, comma(i), ink.Plain.Text(name+" = "), value)
	}
	if !c.Columns().Any() {
		cells = ink.Join(cells, ink.Warn.Text(" (as it was)"))
	}
	return ink.Join(ink.Warn.Text("~ "), tableRow(c.Table, cells))
}
