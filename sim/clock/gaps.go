package clock

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// A gap is at least shortestGap long, as a smaller number is more often a count.
const shortestGap = 10 * scenarios.Second

// Gaps guesses, in order, at how far apart two stored times must be for a plan's SQL to tell. Asking cannot find those, as such SQL does not read the clock.
func Gaps(p *plan.Plan) (gaps []scenarios.Duration) {
	if !p.ComparesTime() {
		return nil
	}
	grains, stamped := grainsOf(p), stampedColumns(p)
	coarse := slices.ContainsFunc(grains, func(g scenarios.Duration) bool { return g > 0 })
	for _, sql := range stampReaders(p) {
		for _, operand := range store.Operands(sql) {
			for _, span := range spansOf(operand, stamped, coarse) {
				for _, grain := range grains {
					gaps = append(gaps, span+grain)
				}
			}
		}
	}
	slices.Sort(gaps)
	return slices.Compact(gaps)
}

// stampReaders lists the texts of the invariants, and of the SQL without a clock, that read a stored time.
func stampReaders(p *plan.Plan) (texts []string) {
	for _, n := range p.Nodes[:p.Services] {
		stamps := p.Stamps(n)
		for _, inv := range p.Invariants {
			if slices.ContainsFunc(stamps, inv.Query.Reads) {
				texts = append(texts, inv.Never.Text)
			}
		}
		for _, a := range p.Actions() {
			for _, q := range a.AllSQL() {
				if a.Node == n && !q.Pure() && !q.Clock() && slices.ContainsFunc(stamps, q.Tx.Reads) {
					texts = append(texts, q.Text())
				}
			}
		}
	}
	return texts
}

// stampedColumns has the name of each column in lower case, and whether any of that name holds a time.
func stampedColumns(p *plan.Plan) map[string]bool {
	stamped := map[string]bool{}
	for _, n := range p.Nodes[:p.Services] {
		stamps := p.Stamps(n)
		for _, t := range n.Schema.Tables {
			for i, name := range t.Columns {
				name = strings.ToLower(name)
				stamped[name] = stamped[name] || t.View || slices.Contains(stamps, store.Column{Table: t, Index: i})
			}
		}
	}
	return stamped
}

// grainsOf lists by how much the ways in which a plan takes the time can round it down.
func grainsOf(p *plan.Plan) (grains []scenarios.Duration) {
	for _, a := range p.Actions() {
		for _, q := range a.AllSQL() {
			switch {
			case !q.Clock():
			case store.Calls(q.Text(), "date"):
				grains = append(grains, scenarios.Day)
			case q.Tx.Clock() || slices.Contains(store.Constants(q.Text()), store.Float(1000)):
				grains = append(grains, scenarios.Second)
			default:
				grains = append(grains, 0)
			}
		}
	}
	return grains
}

// spansOf lists those that a constant may stand for. It has none if its condition is about other columns alone, as a price's is.
// Coarse says that some times are stored in seconds, or as SQLite's functions give them.
func spansOf(operand store.Operand, stamped map[string]bool, coarse bool) (spans []scenarios.Duration) {
	isColumn := func(word string) bool { _, known := stamped[word]; return known }
	if slices.ContainsFunc(operand.Beside, isColumn) && !slices.ContainsFunc(operand.Beside, func(word string) bool { return stamped[word] }) {
		return nil
	}
	add := func(n float64, unit scenarios.Duration) {
		if length := n * float64(unit); length >= float64(shortestGap) && length < float64(farthest) {
			spans = append(spans, scenarios.Duration(length))
		}
	}
	if !operand.Value.Numeric() {
		add(modifierOf(operand.Value.String()))
		return spans
	}
	n := operand.Value.Number()
	if math.Mod(n, 1000) == 0 {
		add(n, scenarios.Millisecond)
	}
	// A condition may turn milliseconds into seconds itself.
	if math.Mod(n, 60) == 0 && (coarse || len(spans) == 0) {
		add(n, scenarios.Second)
	}
	if slices.Contains(operand.Beside, "julianday") {
		add(n, scenarios.Day)
	}
	return spans
}

// modifierUnits are those of SQLite's date functions, each at its longest.
var modifierUnits = map[string]scenarios.Duration{
	"second": scenarios.Second, "minute": scenarios.Minute, "hour": scenarios.Hour, "day": scenarios.Day, "month": 31 * scenarios.Day, "year": 366 * scenarios.Day,
}

// modifierOf reads one such as '+2 days'. Any other text has no unit.
func modifierOf(text string) (n float64, unit scenarios.Duration) {
	var name string
	if _, err := fmt.Sscanf(text, "%g %s", &n, &name); err != nil {
		return 0, 0
	}
	return math.Abs(n), modifierUnits[strings.TrimSuffix(strings.ToLower(name), "s")]
}
