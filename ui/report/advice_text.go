package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"sagasim/sim/check"
	"sagasim/sim/compare"
	"sagasim/sim/plan"
)

// AdviceText writes advice for people.
func AdviceText(w io.Writer, style Style, a *Advice) error {
	p, broken := newPage(w, style), a.Broken
	p.line(p.paint(bold, broken.Plan.Scenario.Name) + "  " + p.paint(plain, Extent(broken.Search)))
	if broken.Search != nil {
		p.coverage(broken)
	}
	found := broken.Unexpected()
	for _, f := range found {
		where := "in the timed run"
		if c, ok := ExampleOf(broken, f); ok {
			where = "with " + Example{Counterexample: c}.Needs(broken.Plan.Scenario)
		}
		p.line(indent + p.paint(red, p.glyph("▲ ", "# ")+f.String()) + " " + p.paint(faint, "("+where+")"))
	}
	if len(found) > 0 {
		p.line(indent + p.paint(faint, "their stories: ") + p.paint(cyan, a.Explore))
	}
	for i := range a.Cures {
		p.cure(a, i)
	}
	if left := a.incurable(); len(left) > 0 {
		p.line("")
		p.hang("", bold, a.noCure())
		for _, f := range left {
			p.line("")
			p.line(indent + p.paint(red, p.glyph("▲ ", "# ")+f.String()))
			p.hang(indent+"  ", plain, f.Detail)
			p.hang(indent+"  "+p.paint(cyan, "countermeasure: "), plain, a.countermeasure(f))
		}
	}
	if a.Presumed {
		p.line("")
		p.hang("", faint, "There were too many sets of changes to try each. Some were ruled out by a run that fails with like sets, so a better one is unlikely, but possible.")
	}
	switch {
	case a.Incomplete != "":
		p.line("")
		p.hang(p.paint(yellow, "INCOMPLETE: "), plain, a.Incomplete+". There may be findings and cures that are not listed.")
	case len(found) == 0:
		p.line("")
		p.line(p.paint(green, "The search is clean already: nothing needs to change."))
		p.hang("", faint, "isolation assumed: "+Isolation(broken.Plan))
	}
	return p.out.Flush()
}

// noCure heads the findings that are left.
func (a *Advice) noCure() string {
	p, left := a.Broken.Plan, Count(len(a.Incurable), "finding")
	ours := ""
	if slices.ContainsFunc(p.Nodes, func(n *plan.Node) bool { return n.External }) {
		ours = " in the services that are not external"
	}
	framework := check.Framework(p.Scenario)
	switch {
	case framework == nil:
		return fmt.Sprintf("No design can help: with the protocol kept (%s) and the best choice of safeguards%s, the search still has %s.", p.Design.Protocol, ours, left)
	case len(a.Cures) == 0:
		return fmt.Sprintf("No set of the changes that %s allows%s makes the search clean, or leaves less than it has now: %s.", framework.Title, ours, left)
	}
	return fmt.Sprintf("No set of the changes that %s allows%s makes the search clean. The above leaves the least: %s.", framework.Title, ours, left)
}

// cureTitle says how much of a cure is needed, as far as that is proved.
func (a *Advice) cureTitle(i int) string {
	title, framework := "Cure", check.Framework(a.Broken.Plan.Scenario)
	if len(a.Incurable) > 0 {
		title = "Partial cure"
	}
	if len(a.Cures) > 1 {
		title += fmt.Sprintf(" %d of %d", i+1, len(a.Cures))
	}
	if framework != nil {
		title += " for " + framework.Title
	}
	if len(a.Cures) > 1 {
		title += ", any of which will do"
	}
	n := len(a.Cures[i].Changes)
	need := "put back " + oneOrCount(n, "safeguard")
	switch {
	case n > 1 && a.Incomplete == "" && !a.Presumed:
		need = fmt.Sprintf("all %d of these must change, and no fewer will do", n)
		if n == 2 {
			need = "both of these must change, and neither is enough alone"
		}
	case framework != nil:
		need = "make " + oneOrCount(n, "change")
	}
	return title + ": " + need
}

func oneOrCount(n int, noun string) string {
	if n == 1 {
		return "one " + noun
	}
	return Count(n, noun)
}

func (p *page) cure(a *Advice, i int) {
	cure := &a.Cures[i]
	p.line("")
	p.hang("", bold, a.cureTitle(i))
	for _, c := range cure.Changes {
		if c.How != "" {
			p.hang(indent+"- ", plain, c.How+" ("+strings.Join(settingWords(c.Settings), ", ")+")")
		}
	}
	p.line(indent + p.paint(cyan, a.Flags[i]))
	if cure.Kept > 0 {
		p.hang(indent+p.paint(faint, "external, so kept as it is: "), plain, Commas(settingWords(cure.Settings[len(cure.Settings)-cure.Kept:])))
	}
	label, result := "proof: ", "no finding"
	if cure.Proof.Random {
		label = "evidence: "
	}
	if len(a.Incurable) > 0 {
		result += " but those below"
	}
	p.hang(indent+p.paint(faint, label), plain, result+" in "+Extent(&cure.Proof))
	pair := *a.Costs
	pair.Columns = []*compare.Column{a.Costs.Columns[0], a.Costs.Columns[i+1]}
	rows := newSheet(&pair).costs().rows
	if !slices.ContainsFunc(rows, func(row measureRow) bool { return row.cells[0] != row.cells[1] }) {
		after := pair.Columns[1]
		p.hang(indent+p.paint(faint, "cost: "), plain, fmt.Sprintf("the timed run measures the same before and after (p50 %s, %s)",
			latency(after, after.P50), Count(after.Messages, "message")))
		return
	}
	const layout = "%-22s %9s %9s"
	p.line(indent + p.paint(faint, fmt.Sprintf(layout, "cost in the timed run:", "before", "after")))
	for _, row := range rows {
		ink := plain
		if row.cells[0] != row.cells[1] {
			ink = bold
		}
		p.line(indent + p.paint(ink, fmt.Sprintf(layout, "  "+row.label, row.cells[0], row.cells[1])))
	}
}
