package report

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/compare"
)

var measureLegend = [][2]string{
	{"p50, p99", "Half, and 99%, of the completed sagas took at most this long."},
	{"waiting", "Added up over all sagas, like messages, retries and undos."},
	{"undo", "A new transaction that makes up for a step that committed."},
	{"invariant", "A rule that the services' data must keep. It is false for as long as a reader could see it broken; + means and counting."},
}

var findingLegend = map[string]string{
	check.Stuck:           "Work that never finished.",
	check.SplitOutcome:    "One saga was both completed and aborted.",
	check.DuplicateEffect: "A step took effect twice.",
	check.Orphan:          "A step of an aborted saga was never undone.",
	check.EmptyUndo:       "An undo took back what had not been done.",
	check.MissingEffect:   "A saga completed without one of its steps.",
	check.Deadlock:        "Sagas waited for each other in a circle.",
	check.DirtyRead:       "A saga acted on another's work, which was then undone.",
	check.LostUpdate:      "A saga overwrote another's change without seeing it.",
	check.FuzzyRead:       "A saga read the same thing twice, and it had changed.",
	check.ReadSkew:        "A saga saw only a part of another's work.",
	check.WriteSkew:       "A saga acted on an answer that another had since made untrue.",
	check.CrossedWrites:   "One saga came last here and the other there, so the data fits neither order.",
}

// legend explains the words that this comparison uses.
func (s sheet) legend() (terms [][2]string) {
	for _, c := range s.Columns {
		if term := [2]string{string(c.Scenario.Design.Protocol), c.Result.Plan.Legend}; !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	for _, k := range scenarios.Keys() {
		if k.Name != compare.ProtocolKey && slices.Contains(s.Keys, k.Name) {
			terms = append(terms, [2]string{k.Name, k.Meaning})
		}
	}
	terms = append(terms, measureLegend...)
	for _, row := range s.findings().rows {
		if meaning, ok := findingLegend[row.label]; ok {
			terms = append(terms, [2]string{row.label, meaning})
		}
	}
	return terms
}
