package check

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/service"
	"sagasim/sim/subset"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// fewWaiters is the most requests in one service that are all followed anew after each commit there.
const fewWaiters = 6

// deadlocks looks for cycles among the sagas that wait for each other.
type deadlocks struct {
	*View
	findings  *Findings
	ledgers   *ledgers
	isolation *isolation
}

func (c *deadlocks) waits(w *service.Waiter) {
	c.findFrom(w)
	// A step that waits may be waiting for one of its saga's handlers.
	def := w.Work.Action.Definition
	if c.Services.Waiting(w.Saga) > 1 && w.Work.Action.Step() && len(def.Actions) > len(def.Steps) {
		var handlers []*service.Waiter
		for o := range c.Services.AllWaiters {
			if o.Saga == w.Saga && !o.Work.Action.Step() {
				handlers = append(handlers, o)
			}
		}
		c.findFrom(handlers...)
	}
}

// stillWaiting follows a service's waiters after a commit, which may leave them with only each other to wait for.
// That would take too long with a crowd, whose cycles are found when a timer breaks them, or at the end.
func (c *deadlocks) stillWaiting(id plan.NodeID) {
	var starts []*service.Waiter
	waiters := c.Services.Waiters(id)
	for i := 0; i < len(waiters) && len(starts) <= fewWaiters; i++ {
		if c.mayBeInCycle(waiters[i].Saga) {
			starts = append(starts, &waiters[i])
		}
	}
	if len(starts) <= fewWaiters {
		c.findFrom(starts...)
	}
}

// givingUp has a last look at a saga whose wait may end for good. A retry is looked at when it waits anew.
func (c *deadlocks) givingUp(saga int32) {
	if c.isWaiting(saga) && !c.findings.Has(Deadlock) {
		c.findFrom(c.waitersOf(saga)...)
	}
}

func (c *deadlocks) findAll() { c.findFrom(slices.Collect(c.Services.AllWaiters)...) }

func (c *deadlocks) isWaiting(saga int32) bool { return c.Services.Waiting(saga) > 0 }

func (c *deadlocks) waitersOf(saga int32) (own []*service.Waiter) {
	for w := range c.Services.AllWaiters {
		if w.Saga == saga {
			own = append(own, w)
		}
	}
	return own
}

// mayBeInCycle says that others can wait for a saga, which has locks or something to undo, and that this would be news.
func (c *deadlocks) mayBeInCycle(saga int32) bool {
	holds := func(a *plan.Action) bool {
		do := c.ledgers.effect(saga, a.Do)
		return do.prepared || a.UndoneBy != nil && do.committed
	}
	return slices.ContainsFunc(c.Registry.Get(saga).Definition.Actions, holds) && !c.findings.Involves(Deadlock, saga)
}

// findFrom reports a deadlock for each of these requests that waits, through others, for its own saga.
func (c *deadlocks) findFrom(starts ...*service.Waiter) {
	graph := waitsFor{deadlocks: c, edges: map[*service.Waiter][]int32{}}
	for _, first := range starts {
		if !c.mayBeInCycle(first.Saga) {
			continue
		}
		if cycle := graph.follow([]*service.Waiter{first}, map[int32]bool{}); cycle != nil {
			c.report(cycle)
		}
	}
}

// waitsFor is the graph of who waits for whom. It is filled in on demand, and serves only while the world stands still.
type waitsFor struct {
	*deadlocks
	edges  map[*service.Waiter][]int32
	bySaga map[int32][]*service.Waiter
}

// follow extends a path of waiters until it leads back to its first, or gives nil.
func (g *waitsFor) follow(path []*service.Waiter, visited map[int32]bool) []*service.Waiter {
	last := path[len(path)-1]
	sagas, known := g.edges[last]
	if !known {
		sagas = g.holdsUp(last)
		g.edges[last] = sagas
	}
	if slices.Contains(sagas, path[0].Saga) {
		return path
	}
	if g.bySaga == nil && len(sagas) > 0 {
		g.bySaga = map[int32][]*service.Waiter{}
		for w := range g.Services.AllWaiters {
			g.bySaga[w.Saga] = append(g.bySaga[w.Saga], w)
		}
	}
	for _, saga := range sagas {
		if visited[saga] {
			continue
		}
		visited[saga] = true
		for _, next := range g.bySaga[saga] {
			if cycle := g.follow(append(path, next), visited); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}

// holdsUp lists the sagas, among those that are waiting themselves, that a request waits for.
func (c *deadlocks) holdsUp(w *service.Waiter) []int32 {
	a := w.Work.Action
	switch {
	case !c.Coordinator.Awaits(w.Message), !a.Step() && c.aside(w):
		return nil
	case len(w.Blockers) > 0 && w.Wanted != "":
		return c.preparedHolders(w)
	case len(w.Blockers) > 0:
		return c.lockHolders(w)
	}
	id := a.Node.ID
	t := txn.Txn{
		Saga: c.Registry.Get(w.Saga), Work: w.Work, DB: c.Databases.DB(id), Before: c.Databases.Data(id), Args: w.Args, Moment: c.Kernel.Moment(),
	}
	return c.isolation.releasers(&t, c.isWaiting)
}

// aside says that a waiting handler does not keep its saga from ending: that has steps, and none has a `wait` that is waiting too.
func (c *deadlocks) aside(handler *service.Waiter) bool {
	if len(handler.Work.Action.Definition.Steps) == 0 {
		return false
	}
	stepWaits := func(w *service.Waiter) bool { return w.Work.Action.Step() && len(w.Blockers) == 0 }
	return c.Services.Waiting(handler.Saga) == 1 || !slices.ContainsFunc(c.waitersOf(handler.Saga), stepWaits)
}

// preparedHolders lists the waiting sagas that have prepared what a request needs, where transactions interleave.
// A circle of transactions that are all open is no finding, as their database breaks it.
func (c *deadlocks) preparedHolders(w *service.Waiter) []int32 {
	locks := c.Databases.Locks(w.Work.Action.Node.ID)
	return slices.DeleteFunc(slices.Clone(w.Blockers), func(saga int32) bool { return saga == w.Saga || locks.Of(saga) == nil || !c.isWaiting(saga) })
}

// lockHolders lists the waiting sagas whose branches are in a request's way: each alone or, if none is, together.
// Its blockers need not name them all, since others may have prepared while it waited.
func (c *deadlocks) lockHolders(w *service.Waiter) []int32 {
	locks := c.Databases.Locks(w.Message.To)
	var waiting []*txn.Branch
	for _, b := range locks.Branches {
		if b.Saga != w.Saga && c.isWaiting(b.Saga) {
			waiting = append(waiting, b)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	wanted := c.Services.Wanted(w)
	blocks := func(others []*txn.Branch) bool {
		return wanted != nil && len(locks.Conflict(wanted, others).Blockers) > 0
	}
	alone := slices.DeleteFunc(slices.Clone(waiting), func(b *txn.Branch) bool {
		known := w.Rows && slices.Contains(w.Blockers, b.Saga)
		return !known && !blocks([]*txn.Branch{b})
	})
	if len(alone) > 0 || len(waiting) == 1 {
		return txn.SagasOf(alone)
	}
	return txn.SagasOf(subset.Needed(waiting, blocks))
}

func (c *deadlocks) report(cycle []*service.Waiter) {
	sagas := make([]int32, len(cycle))
	for i, w := range cycle {
		sagas[i] = w.Saga
	}
	c.findings.Report(trace.Key{Kind: Deadlock}, func() (string, []int) {
		var links []string
		var events []int
		for i, w := range cycle {
			what := "to finish or be undone"
			if len(w.Blockers) > 0 {
				what = "to release its lock"
			}
			links = append(links, fmt.Sprintf("%s waits in %s for %s %s",
				c.findings.whose(w.Saga, w.Work), w.Work.Action.Node.Name, c.Plan.ID(sagas[(i+1)%len(sagas)]), what))
			events = append(events, w.Since.Event)
		}
		return "Sagas wait in a circle: " + strings.Join(links, ", and ") + ".", events
	}, sagas...)
	found := c.findings.of(trace.Key{Kind: Deadlock})
	for _, w := range cycle {
		if !slices.Contains(found.Steps, w.Work.Action.Name) {
			found.Steps = append(found.Steps, w.Work.Action.Name)
		}
	}
}
