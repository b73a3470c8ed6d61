package check

import (
	"sagasim/sim/plan"
	"sagasim/store"
	"slices"
)

// showsMarker says that a result differs from that after an undo only in texts of a single row, which a confirm changes as well.
func showsMarker(shown, undone, confirmed *store.Result) bool {
	if shown.Refused() || undone.Refused() || confirmed.Refused() {
		return false
	}
	for i, reply := range shown.Replies {
		if reply.All == undone.Replies[i].All {
			continue
		}
		if reply.All != store.HashOf(reply.First) || undone.Replies[i].All != store.HashOf(undone.Replies[i].First) {
			return false
		}
		for column, v := range reply.First.Values() {
			if v != undone.Replies[i].First.At(column) && (v.Kind() != store.Text || v == confirmed.Replies[i].First.At(column)) {
				return false
			}
		}
	}
	return true
}

// differs gives the first statement whose answer is not the same in two results, or -1.
func differs(work *plan.Work, a, b *store.Result) int {
	if a.Refused() || b.Refused() {
		if a.Refused() == b.Refused() {
			return -1
		}
		return 0
	}
	reader := work.Action.Definition.Reader && work.Action.Step()
	for i, st := range work.SQL.Tx.Statements {
		x, y := &a.Replies[i], &b.Replies[i]
		switch {
		case st.Guard:
		case st.Verb == store.Insert:
			if st.FromTable && a.Copied(i) != b.Copied(i) {
				return i
			}
		case st.Verb != store.Select && x.Matched != y.Matched, reader && st.FromTable && x.All != y.All:
			return i
		case st.Verb == store.Update || st.Verb == store.Select && st.FromTable:
			if slices.ContainsFunc(work.SQL.Used[i], func(column int) bool { return x.First.At(column) != y.First.At(column) }) {
				return i
			}
		}
	}
	return -1
}

// tellAnswer words the part of statement i's answer in which res differs from other.
func tellAnswer(work *plan.Work, i int, res, other *store.Result) string {
	switch {
	case res.Refused():
		return "is refused (" + res.Refusal + ")"
	case other.Refused():
		return "goes through"
	}
	st, reply := work.SQL.Tx.Statements[i], &res.Replies[i]
	switch {
	case st.Verb == store.Insert && len(reply.Changes) == 0:
		return "copies no row"
	case st.Verb == store.Insert:
		c := reply.Changes[0]
		return "copies (" + store.Describe(c.Table.Columns, c.Row().Cells().Values()) + ")"
	case reply.Matched != other.Replies[i].Matched && reply.Matched:
		return "finds a row to change"
	case reply.Matched != other.Replies[i].Matched, reply.First == "":
		return "finds no row"
	case reply.First == other.Replies[i].First:
		return "sees other rows"
	}
	return "sees " + store.Describe(st.Columns, reply.First.Values())
}
