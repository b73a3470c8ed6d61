package sim

import (
	"fmt"
	"slices"

	"sagasim/store"
)

// sameAnswers says that parts have done the same in two runs, as far as a prepare promises it.
func sameAnswers(parts []part, a, b []*store.Result) bool {
	return slices.Equal(a, b) || promiseOf(parts, a) == promiseOf(parts, b)
}

// promiseOf hashes the answers of parts, all that they return, and what they do to rows that others can see.
// It leaves out what their own new rows hold, which may be a rowid that only the commit settles.
func promiseOf(parts []part, results []*store.Result) (h store.Hash) {
	type row struct {
		table *store.Table
		key   store.Row
	}
	own := map[row]bool{}
	for i, res := range results {
		if h = h.Mix(bit(res == nil || res.Refused())); res == nil || res.Refused() {
			continue
		}
		for j, st := range parts[i].work.SQL.Tx.Statements {
			reply := &res.Replies[j]
			var written store.Hash
			for _, c := range reply.Changes {
				if r := (row{c.Table, c.Key()}); c.Old == "" || own[r] {
					own[r], written = true, written.Plus(store.Hash{}.Mix(uint64(c.Table.Index)+1))
				} else {
					written = written.Plus(c.Delta())
				}
			}
			h = h.Then(written).Mix(bit(reply.Matched))
			if st.Verb == store.Insert && st.FromTable {
				h = h.Then(res.Copied(j))
			}
			if !st.Guard {
				h = h.Then(reply.All)
			}
		}
	}
	return h
}

// checkPromise leaves the run without a verdict if a commit has not done what was prepared: somebody should have waited.
// A confirm that has since been given other arguments promised nothing.
func (w *World) checkPromise(b *branch, txns []txn) {
	parts := b.parts()
	var results []*store.Result
	for i := 0; i < len(txns) && txns[i].Args == parts[i].args; i++ {
		results = append(results, txns[i].Result)
	}
	if !sameAnswers(parts, b.results[:len(results)], results) {
		w.findings.Incomplete = fmt.Sprintf("so many sagas were prepared at once in %s that it went unseen how some together change an answer of %s; "+
			"spread their starts out", parts[0].work.Action.Node.Name, w.plan.ID(b.run))
	}
}
