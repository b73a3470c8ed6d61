package check

import (
	"cmp"
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/service"
)

// unfinished is work that was still failing or waiting when the run ended.
type unfinished struct {
	work *plan.Work
	// waiter, down and queued say what it waits for, if it waits: in its service, for a node, or behind another message.
	waiter *service.Waiter
	down   plan.NodeID
	queued bool
}

// findUnfinished finds, for each saga, the first of its works that somebody is still waiting for.
func (c *liveness) findUnfinished() {
	c.unfinished, c.cutOff = map[int32]unfinished{}, map[int32]bool{}
	for _, n := range c.Plan.Nodes {
		waiters := c.Services.Waiters(n.ID)
		for i := range waiters {
			c.noteEntry(&waiters[i].Entry, unfinished{work: waiters[i].Work, waiter: &waiters[i], down: plan.Nowhere})
		}
		c.noteEntries(c.Kernel.Stalled(n.ID), unfinished{down: n.ID})
		relay := unfinished{down: c.lastDown(c.Plan.Broker, n.ID)}
		for e := range c.Nodes.Unsent(n.ID) {
			c.noteEntry(e, relay)
		}
	}
	c.noteEntries(c.Kernel.Agenda(), unfinished{down: plan.Nowhere})
	for e := range c.Network.Blocked {
		c.noteEntry(e, unfinished{down: plan.Nowhere, queued: true})
	}
	for s := range c.Registry.All() {
		for _, step := range s.Definition.Steps {
			log := c.Coordinator.Log(s.Index)
			if work := log.Busy(step); work != nil && !log.Awaiting(step) && !c.Registry.Parked(s.Index, work) {
				c.note(s.Index, c.unanswered(s.Index, work))
			}
		}
	}
}

func (c *liveness) note(saga int32, u unfinished) {
	if u.work.Action.Step() && c.Services.NeedsNoCoordinator(c.Registry.Get(saga)) {
		return
	}
	if known, ok := c.unfinished[saga]; !ok || u.work.Index < known.work.Index {
		c.unfinished[saga] = u
	}
}

func (c *liveness) noteEntries(entries []kernel.Entry, u unfinished) {
	for i := range entries {
		c.noteEntry(&entries[i], u)
	}
}

func (c *liveness) noteEntry(e *kernel.Entry, u unfinished) {
	m := e.Message
	if m == nil || e.Sweep || !m.Asks() && !m.ForCoordinator() || !c.Coordinator.Awaits(m) {
		return
	}
	u.work = cmp.Or(u.work, m.Subject())
	if u.work == nil || c.Registry.Parked(e.Saga, u.work) {
		return
	}
	// A repeat of work that is done matters only once its service has taken it up, and cannot finish it.
	takenUp := m.Call() || e.Local && (e.Session == 0 || e.Tries > 0) || u.waiter != nil
	answered := c.Services.Answered(e.Saga, u.work)
	if a := u.work.Action; a.Repeats() && !takenUp {
		endless := answered && e.Background && e.Repeat == kernel.Original && u.down == plan.Nowhere && a.Definition.Watched
		c.cutOff[e.Saga] = c.cutOff[e.Saga] || endless
		answered = endless || c.Services.DecidedEvents(e.Saga, a).Has(m.ID)
	}
	if takenUp || !answered {
		c.note(e.Saga, u)
	}
}

// unanswered finds what holds up a coordinator's call, which may be an earlier attempt than its last.
func (c *liveness) unanswered(saga int32, work *plan.Work) unfinished {
	at := work.Action.Node.ID
	u := unfinished{work: work, down: c.lastDown(at, c.Plan.Broker, c.Plan.Coordinator)}
	if waiters := c.Services.Waiters(at); c.Services.Waiting(saga) > 0 {
		if i := slices.IndexFunc(waiters, func(w service.Waiter) bool { return w.Saga == saga && w.Work == work }); i >= 0 {
			u.waiter = &waiters[i]
		}
	}
	return u
}

// lastDown is the last of some nodes that is down, or plan.Nowhere.
func (c *liveness) lastDown(nodes ...plan.NodeID) plan.NodeID {
	for _, id := range slices.Backward(nodes) {
		if c.Kernel.Down(id) {
			return id
		}
	}
	return plan.Nowhere
}
