package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/store"
)

// watch times how long each invariant is false.
type watch struct {
	broken       []bool
	since, total []scenarios.Duration
}

// checkAlways looks at the invariants after a commit.
func (w *World) checkAlways() {
	for i, inv := range w.plan.Invariants {
		if !inv.Always && !w.options.TimeInvariants || w.halfCommitted(inv.Query) {
			continue
		}
		// One case tells the story, and asking again after every commit is slow.
		if w.watch.broken[i] && !w.options.TimeInvariants {
			continue
		}
		rows := w.violations(i, inv)
		if len(rows) > 0 && inv.Always && !w.watch.broken[i] {
			w.findings.Violated(inv, rows, w.moment())
		}
		if !w.quiet {
			w.time(i, len(rows) > 0)
		}
	}
}

// checkEnd looks at the invariants once the run is over.
func (w *World) checkEnd() {
	for i, inv := range w.plan.Invariants {
		if !inv.Always || !w.watch.broken[i] && !w.halfCommitted(inv.Query) {
			if rows := w.violations(i, inv); len(rows) > 0 {
				w.findings.Violated(inv, rows, w.moment())
			}
		}
	}
}

func (w *World) time(i int, broken bool) {
	switch was := w.watch.broken[i]; {
	case broken && !was:
		w.watch.since[i] = w.now
	case was && !broken:
		w.watch.total[i] += w.now - w.watch.since[i]
	}
	w.watch.broken[i] = broken
}

// maxViolated bounds the answers that a search remembers, since each random run can bring new ones. Past it, it starts afresh.
const maxViolated = 1 << 20

// violations is an invariant's first rows. A search remembers them by the names of the states that they come from.
func (w *World) violations(i int, inv *plan.Invariant) [][]store.Value {
	var key store.Hash
	if w.quiet {
		key = w.versionOf(inv.Query).Mix(uint64(i))
		if rows, ok := w.violated[key]; ok {
			return rows
		}
	}
	rows, err := w.ask(inv.Query, check.ShownRows, !w.over)
	if err != nil {
		w.fail(scenarios.Mistakes{plan.Blame("invariant "+inv.Name, err, inv.Never)})
	}
	if w.quiet && w.reductions.Remember {
		if len(w.violated) >= maxViolated {
			clear(w.violated)
		}
		w.violated[key] = rows
	}
	return rows
}

// versionOf is the same whenever a query's answer is.
func (w *World) versionOf(q *store.Query) store.Hash {
	var h store.Hash
	for _, t := range q.Tables {
		if source := w.source(t); source.DB == nil {
			h = h.Then(source.Version)
		} else {
			h = h.Then(source.State.Hash)
		}
	}
	if q.Clock() {
		h = h.Mix(uint64(w.now))
	}
	return h
}
