package sim

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/check"
	"sagasim/sim/trace"
)

// holdsUp lists the sagas, among those that are waiting themselves, that a request waits for.
func (w *World) holdsUp(entry *waiter) []int32 {
	waiting := func(run int32) bool { return w.runs[run].live != nil && w.runs[run].live.waiting > 0 }
	a := entry.work.Action
	switch {
	case len(entry.blockers) > 0 && !slices.ContainsFunc(entry.blockers, waiting), !w.awaited(entry.msg):
		return nil
	case len(entry.blockers) > 0 && a.Step():
		return slices.DeleteFunc(slices.Clone(entry.blockers), func(run int32) bool { return !waiting(run) })
	case len(entry.blockers) > 0:
		return nil // A handler keeps no saga from its commit.
	}
	id := a.Node.ID
	t := check.Txn{Saga: &w.runs[entry.run].live.Saga, Work: entry.work, DB: w.dbs[id], Before: w.states[id], Args: entry.args, Moment: w.moment()}
	return w.checker.Releasers(&t, waiting)
}

// findCircle reports a deadlock if a request waits, through others, for its own saga.
func (w *World) findCircle(first *waiter) {
	var visited []int32
	var follow func(path []*waiter) []*waiter
	follow = func(path []*waiter) []*waiter {
		for _, run := range w.holdsUp(path[len(path)-1]) {
			if run == first.run {
				return path
			}
			if slices.Contains(visited, run) {
				continue
			}
			visited = append(visited, run)
			for _, n := range w.nodes {
				for i := range n.waiting {
					if next := &n.waiting[i]; next.run == run {
						if circle := follow(append(path, next)); circle != nil {
							return circle
						}
					}
				}
			}
		}
		return nil
	}
	if circle := follow([]*waiter{first}); circle != nil {
		w.reportCircle(circle)
	}
}

func (w *World) reportCircle(circle []*waiter) {
	runs := make([]int32, len(circle))
	for i, entry := range circle {
		runs[i] = entry.run
	}
	w.findings.Report(trace.Key{Kind: check.Deadlock}, func() (string, []int) {
		var links []string
		var events []int
		for i, entry := range circle {
			what := "to finish or be undone"
			if len(entry.blockers) > 0 {
				what = "to release its lock"
			}
			links = append(links, fmt.Sprintf("%s's %s waits in %s for %s %s",
				w.plan.ID(entry.run), entry.work.Role, entry.work.Action.Node.Name, w.plan.ID(runs[(i+1)%len(runs)]), what))
			events = append(events, entry.since.Event)
		}
		return "Sagas wait in a circle: " + strings.Join(links, ", and ") + ".", events
	}, runs...)
}
