package sim

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/subset"
	"sagasim/sim/trace"
)

// fewWaiters is the most requests in one service that are all followed anew after each commit there.
const fewWaiters = 6

// hunt is one look for circles. It remembers who waits for whom, so it serves only while the world stands still.
type hunt struct {
	*World
	edges map[*waiter][]int32
	byRun map[int32][]*waiter
}

func (w *World) isWaiting(run int32) bool {
	return w.runs[run].live != nil && w.runs[run].live.waiting > 0
}

// mayCircle says that others can wait for a saga, which has locks or something to undo, and that this would be news.
func (w *World) mayCircle(run int32) bool {
	s := w.runs[run].live
	holds := func(a *plan.Action) bool { return s.Prepared(a.Do) || a.UndoneBy != nil && s.Committed(a.Do) }
	return slices.ContainsFunc(s.Kind.Actions, holds) && !w.findings.Involves(check.Deadlock, run)
}

// findNewCircles follows a service's waiters after a commit, which may leave them with only each other to wait for.
// That would take too long with a crowd, whose circles are found when a timer breaks them, or at the end.
func (w *World) findNewCircles(n *node) {
	var starts []*waiter
	for i := 0; i < len(n.waiting) && len(starts) <= fewWaiters; i++ {
		if w.mayCircle(n.waiting[i].run) {
			starts = append(starts, &n.waiting[i])
		}
	}
	if len(starts) <= fewWaiters {
		w.findCircles(starts...)
	}
}

// findBrokenCircle has a last look at a saga whose timer may end its wait for good. A retry is looked at when it waits anew.
func (w *World) findBrokenCircle(s *saga, timer item) {
	if s.waiting == 0 || w.findings.Has(check.Deadlock) {
		return
	}
	retried := timer.kind == callTimer && !w.plan.Prepares &&
		int(s.log.Calls[timer.index].Attempt) <= s.Kind.Steps[timer.index].Do.Retries
	if !retried {
		w.findCircles(w.waitersOf(s)...)
	}
}

// findCircles reports a deadlock for each of these requests that waits, through others, for its own saga.
func (w *World) findCircles(starts ...*waiter) {
	h := hunt{World: w, edges: map[*waiter][]int32{}}
	for _, first := range starts {
		if !w.mayCircle(first.run) {
			continue
		}
		if circle := h.follow([]*waiter{first}, map[int32]bool{}); circle != nil {
			w.reportCircle(circle)
		}
	}
}

// follow extends a path of waiters until it leads back to its first, or gives nil.
func (h *hunt) follow(path []*waiter, visited map[int32]bool) []*waiter {
	last := path[len(path)-1]
	runs, known := h.edges[last]
	if !known {
		runs = h.holdsUp(last)
		h.edges[last] = runs
	}
	if slices.Contains(runs, path[0].run) {
		return path
	}
	if h.byRun == nil && len(runs) > 0 {
		h.byRun = map[int32][]*waiter{}
		for entry := range h.waiters {
			h.byRun[entry.run] = append(h.byRun[entry.run], entry)
		}
	}
	for _, run := range runs {
		if visited[run] {
			continue
		}
		visited[run] = true
		for _, next := range h.byRun[run] {
			if circle := h.follow(append(path, next), visited); circle != nil {
				return circle
			}
		}
	}
	return nil
}

// holdsUp lists the sagas, among those that are waiting themselves, that a request waits for.
func (w *World) holdsUp(entry *waiter) []int32 {
	a := entry.work.Action
	switch {
	case !w.awaited(entry.msg), !a.Step() && w.aside(entry):
		return nil
	case len(entry.blockers) > 0:
		return w.lockHolders(entry)
	}
	id := a.Node.ID
	t := check.Txn{Saga: &w.runs[entry.run].live.Saga, Work: entry.work, DB: w.dbs[id], Before: w.states[id], Args: entry.args, Moment: w.moment()}
	return w.checker.Releasers(&t, w.isWaiting)
}

// aside says that a waiting handler does not keep its saga from ending: that has steps, and none has a `wait` that is waiting too.
func (w *World) aside(handler *waiter) bool {
	s := w.runs[handler.run].live
	return len(s.Kind.Steps) > 0 && (s.waiting == 1 || !slices.ContainsFunc(w.waitersOf(s), func(entry *waiter) bool {
		return entry.work.Action.Step() && len(entry.blockers) == 0
	}))
}

// lockHolders lists the waiting sagas whose branches are in a request's way: each alone or, if none is, together.
// Its blockers need not name them all, since others may have prepared while it waited.
func (w *World) lockHolders(entry *waiter) []int32 {
	id := entry.msg.To
	var waiting []*branch
	for _, o := range w.nodes[id].prepared {
		if o.run != entry.run && w.isWaiting(o.run) {
			waiting = append(waiting, o)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	r := w.requestOf(entry)
	b := w.amended(&r)
	if r.work.Phase == scenarios.Do {
		_, b = w.propose(&r)
	}
	blocks := func(others []*branch) bool { return b != nil && len(w.conflictOf(id, b, others).blockers) > 0 }
	alone := slices.DeleteFunc(slices.Clone(waiting), func(o *branch) bool {
		known := entry.rows && slices.Contains(entry.blockers, o.run)
		return !known && !blocks([]*branch{o})
	})
	if len(alone) > 0 || len(waiting) == 1 {
		return runsOf(alone)
	}
	return runsOf(subset.Needed(waiting, blocks))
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
