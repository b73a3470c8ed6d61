package trace

import (
	"slices"
	"strings"

	"sagasim/scenarios"
)

// Symptom says that the finding is a broken invariant, which tells that something is wrong and not why.
func (k Key) Symptom() bool { return strings.HasPrefix(k.Kind, scenarios.InvariantPrefix) }

// CauseFirst compares findings for a reader: what has done harm, then the invariants that are broken, then what is harmless.
func CauseFirst(a, b Key) int { return a.rank() - b.rank() }

func (k Key) rank() int {
	switch {
	case k.Harmless:
		return 2
	case k.Symptom():
		return 1
	}
	return 0
}

// CausesFirst is a copy of some findings in that order.
func CausesFirst(findings []*Finding) []*Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *Finding) int { return CauseFirst(a.Key, b.Key) })
}
