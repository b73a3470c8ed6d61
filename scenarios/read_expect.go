package scenarios

import (
	"slices"
	"strings"
)

// InvariantPrefix and an invariant's name make the kind of its finding.
const InvariantPrefix = "invariant:"

// findingKinds is every kind of finding but those of invariants, which each model names.
var findingKinds = []string{
	"stuck", "parked", "split-outcome", "duplicate-effect", "orphan", "empty-undo", "missing-effect",
	"deadlock", "dirty-read", "lost-update", "fuzzy-read", "read-skew", "write-skew", "crossed-writes",
}

func (s scope) expect(n *node) Expect {
	f := s.fields(n, "expect", "outcomes", "findings", "allow", "forbid", "sql")
	e := Expect{Pos: n.pos, Findings: s.findings(f.get["findings"]), Allow: s.findings(f.get["allow"]), Forbid: s.findings(f.get["forbid"])}
	if findings := f.get["findings"]; findings != nil {
		e.Pos = findings.pos
	}
	e.Outcomes = s.outcomes(f.get["outcomes"], "expect.outcomes")
	for _, entry := range s.entries(f.get["sql"], "expect.sql") {
		e.SQL = append(e.SQL, ExpectedRows{s.query(keyAsName(entry)), s.rows(entry)})
	}
	return e
}

func (s scope) outcomes(n *node, what string) []ExpectedOutcome {
	outcome := oneOf(s.reader, "outcome", Parked, Aborted, Completed, Stuck, NotStarted)
	seen := map[string]*node{}
	return each(s.entries(n, what), func(entry *node) ExpectedOutcome {
		id := s.sagaID(keyAsName(entry))
		s.once(seen, id, entry)
		return ExpectedOutcome{id, outcome(entry), entry.pos}
	})
}

func (s scope) findings(n *node) []string {
	var kinds []string
	for _, item := range n.list() {
		if kind := s.finding(item); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// finding gives a kind of finding in its canonical spelling, or "" after a mistake.
func (s scope) finding(n *node) string {
	if n.isList() || n.isTable() {
		s.wrong(n, "a list of kinds of finding")
		return ""
	}
	invariants := each(s.model.Invariants, func(inv Invariant) string { return inv.Name })
	if prefix, name, ok := strings.Cut(n.text, ":"); ok && fold(prefix)+":" == InvariantPrefix {
		if !s.resolve(n.pos, "invariant", &name, invariants) {
			return ""
		}
		return InvariantPrefix + name
	}
	text, step, atStep := strings.Cut(n.text, "@")
	kind, ok := spelled(text, findingKinds)
	switch {
	case !ok && slices.Contains(invariants, text):
		s.fail(n.pos, "unknown finding %q; did you mean %q?", text, InvariantPrefix+text)
	case !ok:
		s.unknown(n.pos, "finding", text, slices.Concat(findingKinds, each(invariants, func(name string) string { return InvariantPrefix + name })))
	case !atStep:
		return kind
	case s.resolve(n.pos, "step or handler", &step, slices.Concat(s.steps, s.model.JobNames())):
		return kind + "@" + step
	}
	return ""
}

// rows reads a value, a list of rows, or a flat list, which is one column.
func (r *reader) rows(n *node) [][]Value {
	var rows [][]Value
	for _, item := range n.list() {
		row := each(item.list(), r.value)
		if len(row) == 0 || len(rows) > 0 && len(row) != len(rows[0]) {
			r.fail(item.pos, "the expected rows must all have the same number of values, and at least one")
		}
		rows = append(rows, row)
	}
	return rows
}
