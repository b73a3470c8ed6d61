package report

import (
	"fmt"
	"io"
	"slices"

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
		p.hang("", bold, fmt.Sprintf("No design can help: with the protocol kept (%s) and %s, the search still has %s.",
			broken.Plan.Design.Protocol, allSafeguards(broken.Plan), Count(len(left), "finding")))
		for _, f := range left {
			p.line("")
			p.line(indent + p.paint(red, p.glyph("▲ ", "# ")+f.String()))
			p.hang(indent+"  ", plain, f.Detail)
			p.hang(indent+"  "+p.paint(cyan, "countermeasure: "), plain, a.countermeasure(f))
		}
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

func allSafeguards(p *plan.Plan) string {
	if slices.ContainsFunc(p.Nodes, func(n *plan.Node) bool { return n.External }) {
		return "every safeguard on in the services that are not external"
	}
	return "every safeguard on"
}

func (p *page) cure(a *Advice, i int) {
	cure := &a.Cures[i]
	title, need := "Cure", "put back one safeguard"
	if len(a.Cures) > 1 {
		title = fmt.Sprintf("Cure %d of %d, any of which will do", i+1, len(a.Cures))
	}
	switch n := len(cure.Settings) - cure.Kept; {
	case n > 1 && a.Incomplete != "":
		need = fmt.Sprintf("put back %d safeguards", n)
	case n == 2:
		need = "both of these must change, and neither is enough alone"
	case n > 2:
		need = fmt.Sprintf("all %d of these must change, and no fewer will do", n)
	}
	p.line("")
	p.hang("", bold, title+": "+need)
	p.line(indent + p.paint(cyan, a.Flags[i]))
	if cure.Kept > 0 {
		p.hang(indent+p.paint(faint, "external, so kept as it is: "), plain, Commas(settingWords(cure.Settings[len(cure.Settings)-cure.Kept:])))
	}
	label, result := "proof: ", "no finding"
	if cure.Proof.Random {
		label = "evidence: "
	}
	if len(a.Incurable) > 0 {
		result += " that a safeguard can cure"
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
