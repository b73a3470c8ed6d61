package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/compare"
)

func (s sheet) where(holds func(*compare.Column) bool) sheet {
	part := *s.Comparison
	part.Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(c *compare.Column) bool { return !holds(c) })
	return sheet{&part, s.all}
}

// names calls the designs by one key alone, if that tells them from all the others.
func (s sheet) names() []string {
	if len(s.Columns) == len(s.all) && len(s.all) > 1 {
		return []string{"every design"}
	}
	for i := range s.Keys {
		var names []string
		for _, c := range s.Columns {
			if name := settingName(c.Settings[i]); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if !slices.ContainsFunc(s.all, func(c *compare.Column) bool {
			return slices.Contains(names, settingName(c.Settings[i])) && !slices.Contains(s.Columns, c)
		}) {
			return names
		}
	}
	return s.row("", designName).cells
}

// who names the designs, or the first few.
func (s sheet) who() string { return firstFew(s.names()) }

// extremes finds the designs with the least and with the most of something, if they differ.
func extremes[T cmp.Ordered](s sheet, of func(*compare.Column) T) (least, most sheet, differ bool) {
	var values []T
	for _, c := range s.Columns {
		values = append(values, of(c))
	}
	if values = slices.Compact(slices.Sorted(slices.Values(values))); len(values) < 2 {
		return s, s, false
	}
	with := func(value T) sheet { return s.where(func(c *compare.Column) bool { return of(c) == value }) }
	return with(values[0]), with(values[len(values)-1]), true
}

// moot says why the protocol cannot matter, or is empty.
func (s sheet) moot() string {
	if !s.ProtocolMoot() {
		return ""
	}
	return "The protocol cannot matter here: it drives steps, and these sagas are made of handlers alone. Vary a key that acts on handlers, such as publish, dedup or isolation."
}

// conclusions says what the numbers come to.
func (s sheet) conclusions() []string {
	// A monolith wins every race, which says nothing about the choice between the others.
	rivals := s.where(func(c *compare.Column) bool { return !c.Result.Plan.OneTransaction() })
	if len(rivals.Columns) < 2 {
		rivals = s
	}
	races := rivals.races()
	if races != nil && len(rivals.Columns) < len(s.Columns) {
		races[0] = "The monolith aside, " + strings.ToLower(races[0][:1]) + races[0][1:]
	}
	return append(s.consistency(), races...)
}

func (s sheet) consistency() (said []string) {
	say := func(format string, holds func(*compare.Column) bool) {
		if part := s.where(holds); len(part.Columns) > 0 {
			said = append(said, fmt.Sprintf(format, part.who()))
		}
	}
	broken := func(c *compare.Column) bool {
		return slices.ContainsFunc(c.Invariants, func(inv compare.Invariant) bool { return inv.FalseAtEnd })
	}
	lapsed := func(c *compare.Column) bool {
		return slices.ContainsFunc(c.Invariants, func(inv compare.Invariant) bool { return inv.FalseFor > 0 || cases(c, check.Invariant+inv.Name) > 0 })
	}
	say("The data ends up wrong under %s: an invariant is still false.", broken)
	say("Under %s the invariants hold in the end, but on the way a reader can see half-done work.", func(c *compare.Column) bool { return lapsed(c) && !broken(c) })
	say("Under %s the invariants hold throughout.", func(c *compare.Column) bool {
		return s.Watched && len(c.Invariants) > 0 && !lapsed(c)
	})
	say("Under %s a saga is left unfinished, for a person to deal with.", func(c *compare.Column) bool {
		return c.Outcomes[scenarios.Stuck]+c.Outcomes[scenarios.Parked] > 0
	})
	say("Under %s the invariants hold in the end.", func(c *compare.Column) bool {
		return !s.Watched && len(c.Invariants) > 0 && !lapsed(c)
	})
	for _, row := range s.findings().rows {
		if kind := row.label; check.Isolation(kind) {
			say("Under %s sagas get in each other's way: "+kind+".", func(c *compare.Column) bool { return cases(c, kind) > 0 })
		}
	}
	return said
}

func (s sheet) races() (said []string) {
	completed := func(c *compare.Column) int { return c.Outcomes[scenarios.Completed] }
	served := s.where(func(c *compare.Column) bool { return completed(c) > 0 })
	// Times are compared as they are printed, so that no sentence contrasts 1m with 1m.
	if fast, slow, differ := extremes(served, func(c *compare.Column) scenarios.Duration { return rounded(c.P50) }); differ {
		said = append(said, fmt.Sprintf("A typical saga completes in %s under %s, and in %s under %s.",
			span(fast.Columns[0].P50), fast.who(), span(slow.Columns[0].P50), slow.who()))
	}
	if _, most, differ := extremes(s, func(c *compare.Column) scenarios.Duration { return rounded(c.Waited) }); differ {
		said = append(said, fmt.Sprintf("Sagas queue longest for each other's locks under %s: %s in all.", most.who(), span(most.Columns[0].Waited)))
	}
	if few, many, differ := extremes(s, completed); differ {
		said = append(said, fmt.Sprintf("Of %s, %d completed under %s, but %d under %s.",
			Count(s.Sagas, "saga"), completed(many.Columns[0]), many.who(), completed(few.Columns[0]), few.who()))
	}
	if few, many, differ := extremes(s, func(c *compare.Column) int { return c.Messages }); differ {
		said = append(said, fmt.Sprintf("It takes %s under %s, and %d under %s.",
			Count(few.Columns[0].Messages, "message"), few.who(), many.Columns[0].Messages, many.who()))
	}
	return said
}

// notes says what the numbers leave out.
func (s sheet) notes() (said []string) {
	if !s.Watched && len(s.Scenario.Model.Invariants) > 0 {
		said = append(said, "How long each invariant was false is left out: one of them is too slow to ask again after every commit.")
	}
	if s.Scenario.Explore != nil {
		said = append(said, "This is the timed run alone, without the scenario's search.")
	}
	for _, f := range s.Scenario.Faults {
		missed := s.where(func(c *compare.Column) bool {
			return slices.ContainsFunc(c.Unstruck, func(other scenarios.Fault) bool { return other == f })
		})
		if len(missed.Columns) > 0 {
			said = append(said, fmt.Sprintf("The fault %s never struck under %s.", f, missed.who()))
		}
	}
	if part := s.where(func(c *compare.Column) bool { return len(c.Result.PassedOver) > 0 }); len(part.Columns) > 0 {
		said = append(said, fmt.Sprintf("Some of the scenario's moves were not possible under %s.", part.who()))
	}
	for _, c := range s.Columns {
		if c.Result.Incomplete != "" {
			said = append(said, fmt.Sprintf("The findings under %s are incomplete: %s.", designName(c), c.Result.Incomplete))
		}
	}
	return said
}
