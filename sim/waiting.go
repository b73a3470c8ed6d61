package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// waiter is a request that a service has put aside.
type waiter struct {
	item
	// work is what it waits to do, and args are those of that work's `wait`.
	work *plan.Work
	args store.Args
	// Without blockers, it waits for its `wait`.
	conflict
	since    check.Moment
	question store.Hash
	// touched says that its own saga has committed here since it was last tried.
	touched bool
}

// wait puts a request aside, neither marked nor acknowledged.
func (w *World) wait(r *request, c conflict) {
	if r.crash != "" {
		w.die(&r.handling)
		return
	}
	w.putAside(r.it, r.work, r.vars, c)
}

func (w *World) putAside(it *item, work *plan.Work, vars *plan.Vars, c conflict) {
	w.leaveLine(it)
	s, n := w.edit(it.run), w.node(it.msg.To)
	e := it.event(trace.Waiting, work.Action.Node.ID)
	e.Work, e.Others = work, c.blockers
	entry := waiter{item: *it, work: work, conflict: c, since: w.emit(e)}
	if wait := work.Action.Wait; wait != nil {
		entry.args = w.bind(s, work, wait, vars)
	}
	entry.question = w.questionOf(&entry, s, vars)
	if s.waiting++; s.waiting == 1 {
		s.waitingSince = w.now
	}
	// One that was woken in vain keeps its place at the front.
	if entry.flags &^= resumed | local | held; it.is(resumed) {
		n.waiting = slices.Insert(n.waiting, 0, entry)
	} else {
		n.waiting = append(n.waiting, entry)
	}
	w.findCircles(&entry)
	// A step that waits may be waiting for one of its saga's handlers.
	if s.waiting > 1 && work.Action.Step() && len(s.Kind.Actions) > len(s.Kind.Steps) {
		w.findCircles(slices.DeleteFunc(w.waitersOf(s), func(o *waiter) bool { return o.work.Action.Step() })...)
	}
}

func (w *World) stopWaiting(n *node, i int) item {
	it := n.waiting[i].item
	if i == 0 {
		n.waiting = n.waiting[1:]
	} else {
		n.waiting = slices.Delete(n.waiting, i, i+1)
	}
	s := w.edit(it.run)
	if s.waiting--; s.waiting == 0 {
		w.runs[it.run].waited += w.now - s.waitingSince
	}
	return it
}

// wake tries a service's waiting requests after a commit, and puts the first that can go on at the head of the agenda.
// When that one has been handled, it wakes the next. The committer is nil where nothing has been committed.
func (w *World) wake(id plan.NodeID, committer *saga) {
	if monolith := w.plan.Coordinator; w.plan.OneTransaction() && id != monolith {
		defer w.wake(monolith, nil)
	}
	if len(w.nodes[id].waiting) == 0 || w.nodes[id].down > 0 {
		return
	}
	n := w.node(id)
	own := committer != nil && committer.waiting > 0
	for i := 0; own && i < len(n.waiting); i++ {
		n.waiting[i].touched = n.waiting[i].touched || n.waiting[i].run == committer.Run
	}
	// A commit that changes no data and no lock can answer only the requests of its own saga.
	all := committer == nil || w.changed || w.plan.Clock
	var tried answers
	for i := 0; i < len(n.waiting) && !n.waking && (all || own); i++ {
		entry := &n.waiting[i]
		switch {
		case !entry.touched && (!all || tried.answer(entry)):
		case w.canResume(entry):
			it := w.stopWaiting(n, i)
			it.at, it.flags, n.waking = w.now, it.flags&^timed|local|resumed|spared, true
			w.agenda.push(it)
			return
		default:
			tried.add(entry)
			entry.touched = false
		}
	}
	if tried.last != nil {
		w.findNewCircles(n)
	}
}

// answers has the requests that one wake has tried in vain, so that no question is asked twice.
type answers struct {
	last    *waiter
	earlier map[store.Hash]*waiter
}

func (a *answers) add(entry *waiter) {
	if a.last != nil && a.last.question != (store.Hash{}) {
		if a.earlier == nil {
			a.earlier = map[store.Hash]*waiter{}
		}
		a.earlier[a.last.question] = a.last
	}
	a.last = entry
}

// answer gives a request the conflict of one that asked the same, and says whether there was one.
func (a *answers) answer(entry *waiter) bool {
	same := a.last
	if same == nil || entry.question == (store.Hash{}) {
		return false
	}
	if same.question != entry.question {
		if same = a.earlier[entry.question]; same == nil {
			return false
		}
	}
	entry.conflict = same.conflict
	return true
}

// questionOf is the same for two waiting requests that must get the same answer, as in a queue on one lock. It is zero in case of doubt.
func (w *World) questionOf(entry *waiter, s *saga, vars *plan.Vars) store.Hash {
	a := entry.work.Action
	h := store.HashOf(entry.args.Values).Mix(entry.work.ID())
	switch {
	case w.plan.Clock || entry.msg.Work == nil || a.Wait != nil && a.Wait.Tx.Random():
		return store.Hash{}
	case !w.plan.Prepares:
		return h
	case entry.work.SQL == nil || entry.work.SQL.Tx.Random() || a.Confirm.SQL != nil || w.nodes[a.Node.ID].branch(s.Run) != nil:
		return store.Hash{}
	}
	return h.Then(store.HashOf(w.bind(s, entry.work, entry.work.SQL, vars).Values))
}

func (w *World) requestOf(entry *waiter) request {
	return w.newRequest(handling{it: &entry.item, saga: w.runs[entry.run].live, node: w.plan.Nodes[entry.msg.To]})
}

// waiters yields the requests that wait anywhere.
func (w *World) waiters(yield func(*waiter) bool) {
	for _, n := range w.nodes {
		for i := range n.waiting {
			if !yield(&n.waiting[i]) {
				return
			}
		}
	}
}

func (w *World) waitersOf(s *saga) (own []*waiter) {
	for entry := range w.waiters {
		if entry.run == s.Run {
			own = append(own, entry)
		}
	}
	return own
}

// canResume says whether a waiting request would now get an answer.
func (w *World) canResume(entry *waiter) bool {
	s, m := w.runs[entry.run].live, entry.msg
	if m.Work == nil {
		return w.tryMonolith(s, nil).waiting == nil
	}
	r := w.requestOf(entry)
	switch {
	case r.marked() != nil || r.barred():
		return true
	case !w.plan.Prepares:
		return !w.waits(s, r.work, w.states[m.To], r.vars)
	case entry.rows && len(entry.blockers) == 1 && w.nodes[m.To].branch(entry.blockers[0]) != nil:
		return false
	case r.work.Phase != scenarios.Do:
		entry.conflict = w.commitConflict(&r)
		return len(entry.blockers) == 0
	}
	_, c, ready := w.tryLocked(&r)
	entry.conflict = c
	return ready
}

// awaited says that somebody still cares about a message.
func (w *World) awaited(m *protocol.Message) bool {
	return m.Attempt == 0 || w.runs[m.Saga].live.log.Standing(m) == protocol.Awaited
}
