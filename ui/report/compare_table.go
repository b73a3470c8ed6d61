package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/compare"
)

// nothing is the cell of a design to which a row does not apply.
const nothing = "-"

// measureRow is one row of a comparison's table, with a cell for each design.
type measureRow struct {
	label string
	cells []string
	// harm says that any cell but `nothing` is bad news.
	harm bool
}

// measureGroup is rows under a title, which the first group lacks.
type measureGroup struct {
	title string
	rows  []measureRow
}

// sheet words a comparison, for text and Markdown alike.
type sheet struct {
	*compare.Comparison
	// all has every column, where the comparison has been narrowed to some.
	all []*compare.Column
}

func newSheet(c *compare.Comparison) sheet { return sheet{c, c.Columns} }

func (s sheet) row(label string, cell func(*compare.Column) string) measureRow {
	row := measureRow{label: label}
	for _, c := range s.Columns {
		row.cells = append(row.cells, cell(c))
	}
	return row
}

// harms adds a row of bad news, unless no design has any.
func (g *measureGroup) harms(row measureRow) {
	if row.harm = true; slices.ContainsFunc(row.cells, func(cell string) bool { return cell != nothing }) {
		g.rows = append(g.rows, row)
	}
}

func (s sheet) groups() []measureGroup {
	return slices.DeleteFunc([]measureGroup{s.costs(), s.falseFor(), s.falseAtEnd(), s.findings()}, func(g measureGroup) bool { return g.rows == nil })
}

func (s sheet) costs() (g measureGroup) {
	number := func(label string, of func(*compare.Column) int) measureRow {
		return s.row(label, func(c *compare.Column) string { return strconv.Itoa(of(c)) })
	}
	for _, o := range []scenarios.Outcome{scenarios.Completed, scenarios.Aborted} {
		g.rows = append(g.rows, number(string(o), func(c *compare.Column) int { return c.Outcomes[o] }))
	}
	for _, o := range []scenarios.Outcome{scenarios.Parked, scenarios.Stuck, scenarios.NotStarted} {
		g.harms(s.row(string(o), func(c *compare.Column) string { return tally(c.Outcomes[o]) }))
	}
	g.rows = append(g.rows,
		s.row("p50 to complete", func(c *compare.Column) string { return latency(c, c.P50) }),
		s.row("p99 to complete", func(c *compare.Column) string { return latency(c, c.P99) }),
		s.row("waiting on locks", func(c *compare.Column) string { return span(c.Waited) }),
		number("messages", func(c *compare.Column) int { return c.Messages }),
		number("retries", func(c *compare.Column) int { return c.Result.Retries }),
		number("undos", func(c *compare.Column) int { return c.Result.Undos }),
	)
	return g
}

func (s sheet) falseFor() measureGroup {
	g := measureGroup{title: "invariant false for"}
	if !s.Watched {
		return g
	}
	for i, inv := range s.Scenario.Model.Invariants {
		g.rows = append(g.rows, s.row(inv.Name, func(c *compare.Column) string {
			if c.Invariants[i].FalseAtEnd {
				return span(c.Invariants[i].FalseFor) + "+"
			}
			return span(c.Invariants[i].FalseFor)
		}))
	}
	return g
}

func (s sheet) falseAtEnd() measureGroup {
	g := measureGroup{title: "still false at the end"}
	for i, inv := range s.Scenario.Model.Invariants {
		g.harms(s.row(inv.Name, func(c *compare.Column) string {
			if c.Invariants[i].FalseAtEnd {
				return "yes"
			}
			return nothing
		}))
	}
	return g
}

// findings counts the cases of each kind, but for those that other rows already tell.
func (s sheet) findings() measureGroup {
	g := measureGroup{title: "findings"}
	told := map[string]bool{check.Parked: true}
	for _, inv := range s.Scenario.Model.Invariants {
		told[check.Invariant+inv.Name] = !inv.Always
	}
	for _, c := range s.Columns {
		for _, f := range c.Result.Findings {
			if !told[f.Kind] {
				told[f.Kind] = true
				g.harms(s.row(f.Kind, func(c *compare.Column) string { return tally(cases(c, f.Kind)) }))
			}
		}
	}
	return g
}

func cases(c *compare.Column, kind string) (n int) {
	for _, f := range c.Result.Findings {
		if f.Kind == kind {
			n += f.Cases
		}
	}
	return n
}

func tally(n int) string {
	if n == 0 {
		return nothing
	}
	return strconv.Itoa(n)
}

func latency(c *compare.Column, d scenarios.Duration) string {
	if c.Outcomes[scenarios.Completed] == 0 {
		return nothing
	}
	return span(d)
}

// span rounds a duration to about three figures.
func span(d scenarios.Duration) string { return rounded(d).String() }

// rounded is a duration as span prints it.
func rounded(d scenarios.Duration) scenarios.Duration {
	unit := scenarios.Millisecond
	switch {
	case d < unit || d > scenarios.Forever-scenarios.Minute:
		return d
	case d >= scenarios.Hour:
		unit = scenarios.Minute
	case d >= scenarios.Minute:
		unit = scenarios.Second
	case d >= 10*scenarios.Second:
		unit *= 100
	case d >= scenarios.Second:
		unit *= 10
	}
	return (d + unit/2) / unit * unit
}

// settingName leaves out the key of a protocol or a preset, whose name says enough.
func settingName(s scenarios.Setting) string {
	if s.Key == compare.ProtocolKey || s.Key == scenarios.PresetKey && s.Value != scenarios.NoPreset {
		return s.Value
	}
	return s.String()
}

func designName(c *compare.Column) string {
	var parts []string
	for _, s := range c.Settings {
		parts = append(parts, settingName(s))
	}
	return strings.Join(parts, " + ")
}

// knowledge tells who must know of whom: a knows b and c; b knows a.
func knowledge(c *compare.Column) string {
	var parts, known []string
	for i, l := range c.Links {
		if known = append(known, l.Knows); i+1 == len(c.Links) || c.Links[i+1].Node != l.Node {
			parts, known = append(parts, l.Node+" knows "+together(known)), nil
		}
	}
	if parts == nil {
		return "nobody"
	}
	return strings.Join(parts, "; ")
}

// coupling has an entry for each different answer to who must know of whom.
func (s sheet) coupling() (terms [][2]string) {
	for _, c := range s.Columns {
		alike := s.where(func(other *compare.Column) bool { return slices.Equal(other.Links, c.Links) })
		if alike.Columns[0] == c {
			terms = append(terms, [2]string{strings.Join(alike.names(), ", "), knowledge(c)})
		}
	}
	return terms
}

func (s sheet) heading() string {
	return fmt.Sprintf("%s: %s under %s, seed %d", s.Scenario.Name, Count(s.Sagas, "saga"), Count(len(s.Columns), "design"), s.Scenario.Seed)
}
