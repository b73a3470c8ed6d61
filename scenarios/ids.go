package scenarios

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// ID is the id of the start's i-th run, counted from 0.
func (s Start) ID(i int) string {
	if s.First == 0 {
		return s.Prefix
	}
	return s.Prefix + strconv.Itoa(s.First+i)
}

// Place is the i of the start's run with an id, or -1.
func (s Start) Place(id string) int {
	digits, _ := strings.CutPrefix(id, s.Prefix)
	n, _ := strconv.Atoi(digits)
	if i := n - s.First; i >= 0 && i < s.Count && s.ID(i) == id {
		return i
	}
	return -1
}

// Sagas is how many runs of sagas the scenario starts.
func (sc *Scenario) Sagas() int {
	total := 0
	for _, s := range sc.Starts {
		total += s.Count
	}
	return total
}

// idRange is consecutive ids of one length, such as o10 to o99. Ranges stand in for millions of ids.
type idRange struct {
	low, high string
	pos       Pos
}

func stem(id string) string { return strings.TrimRight(id, "0123456789") }

// compareIDs orders ids so that no other id falls inside a range.
func compareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// idRanges gives the ids of the starts in order, and reports those that are used twice.
func (r *reader) idRanges(starts []Start) []idRange {
	var ranges []idRange
	for _, s := range starts {
		for i, longer := 0, 10; i < s.Count; longer *= 10 {
			if end := min(s.Count, longer-s.First); end > i {
				ranges = append(ranges, idRange{s.ID(i), s.ID(end - 1), s.Pos})
				i = end
			}
		}
	}
	slices.SortStableFunc(ranges, func(a, b idRange) int { return compareIDs(a.low, b.low) })
	var merged []idRange
	for _, next := range ranges {
		if len(merged) == 0 || compareIDs(merged[len(merged)-1].high, next.low) < 0 {
			merged = append(merged, next)
			continue
		}
		last := &merged[len(merged)-1]
		last.high = max(last.high, next.high)
		if next.pos.Line < last.pos.Line {
			next.pos = last.pos
		}
		r.fail(next.pos, "two sagas have the id %q", next.low)
	}
	return merged
}

func hasID(ranges []idRange, id string) bool {
	i, _ := slices.BinarySearchFunc(ranges, id, func(r idRange, id string) int { return compareIDs(r.high, id) })
	return i < len(ranges) && compareIDs(ranges[i].low, id) <= 0
}

// sagaID reads the id of a saga that the scenario starts.
func (s scope) sagaID(n *node) string {
	id := s.plainName(n)
	id = AsDeclared(stem(id), s.stems[loose(stem(id))]) + id[len(stem(id)):]
	if id != "" && len(s.ids) > 0 && !hasID(s.ids, id) {
		const shown = 8
		known := each(s.ids[:min(shown, len(s.ids))], func(r idRange) string {
			return strings.Join(slices.Compact([]string{r.low, r.high}), " to ")
		})
		if len(s.ids) > shown {
			known = append(known, "...")
		}
		s.fail(n.pos, "unknown saga id %q; the scenario starts %s", id, strings.Join(known, ", "))
	}
	return id
}
