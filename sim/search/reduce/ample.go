package reduce

import (
	"cmp"
	"iter"
	"slices"

	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// No timer fires while a message is in flight. So a message need only commute with what the other pending entries can set going
// in the same instant. If it does, with all its faults but an outage, nothing is lost by delivering it first.

// ample gives some of the possible entries that commute with all that can happen before them, or nil if it finds none.
func (w *Worker) ample(possible []int, faultsLeft bool) []int {
	// A plain call does not wait for a node that is down, so it does not commute with that node's return.
	if w.independence == nil || len(possible) < 2 || w.AnyDown() && w.Plan().PlainCalls() {
		return nil
	}
	agenda := w.Agenda()
	w.flying = w.flying[:0]
	for _, i := range possible {
		if e := &agenda[i]; e.InFlight() && w.mayComeFirst(e, faultsLeft) {
			w.flying = append(w.flying, i)
		}
	}
	if len(w.flying) == 0 {
		return nil
	}
	slices.SortFunc(w.flying, func(i, j int) int { return inOrder(&agenda[i], &agenda[j]) })
	w.pending, w.fewest, w.faultsLeft = w.Imminent(w.pending[:0]), w.fewest[:0], faultsLeft
	for n, i := range w.flying {
		// A copy has the same group.
		if n > 0 && agenda[i].Message.Work != nil && inOrder(&agenda[i], &agenda[w.flying[n-1]]) == 0 {
			continue
		}
		group := w.groupOf(&agenda[i], possible)
		if slices.ContainsFunc(group, func(j int) bool { return !w.Spared(&agenda[j]) }) {
			continue
		}
		group = w.distinct(group)
		if len(group) > 0 && (len(w.fewest) == 0 || len(group) < len(w.fewest)) {
			w.fewest = append(w.fewest[:0], group...)
		}
		if len(w.fewest) == 1 {
			break
		}
	}
	if len(w.fewest) == 0 {
		return nil
	}
	return w.fewest
}

// mayComeFirst says that nothing about a message itself keeps it from being ample.
func (w *Worker) mayComeFirst(e *kernel.Entry, faultsLeft bool) bool {
	// A crash that loses more than its own message commutes with nothing at its node.
	crashShows := faultsLeft && !w.stateless[e.Message.To]
	// A job may run only while something else can happen, and after a retry nothing need.
	lastChance := e.Background && len(w.Plan().Jobs) > 0
	return !crashShows && !lastChance && w.Spared(e)
}

// inOrder sorts messages by what they are, and not by when they were sent, so that runs which have parted may meet again.
// Replies come first, as they most often stand alone.
func inOrder(a, b *kernel.Entry) int {
	switch {
	case a.Message.Kind != b.Message.Kind:
		return cmp.Compare(b.Message.Kind, a.Message.Kind)
	case a.Saga != b.Saga:
		return cmp.Compare(a.Saga, b.Saga)
	}
	return cmp.Compare(a.Message.RoleIndex(), b.Message.RoleIndex())
}

// distinct keeps one of several entries that are just alike.
func (w *Worker) distinct(entries []int) []int {
	agenda, kept := w.Agenda(), entries[:0]
	for _, i := range entries {
		if !slices.ContainsFunc(kept, func(j int) bool { return w.Alike(&agenda[i], &agenda[j]) }) {
			kept = append(kept, i)
		}
	}
	return kept
}

// groupOf gives a message with the possible entries that it does not commute with. It is nil if more of those may yet come.
func (w *Worker) groupOf(e *kernel.Entry, possible []int) []int {
	if e.Message.Kind == protocol.Reply {
		return w.replyGroup(e, possible)
	}
	if e.Message.Kind == protocol.Request {
		return w.requestGroup(e, possible)
	}
	return nil
}

// replyGroup gives an awaited reply, with the other replies and the timer of its call.
func (w *Worker) replyGroup(reply *kernel.Entry, possible []int) []int {
	step := w.CallOf(reply)
	if step == nil || w.Standing(reply.Message) != protocol.Awaited {
		return nil
	}
	group := w.among(possible, func(e *kernel.Entry) bool {
		return e.Saga == reply.Saga && w.CallOf(e) == step && (e.Message == nil || e.Message.Kind == protocol.Reply)
	})
	for e := range w.outside(group, reply.Saga) {
		// A copy of the command that can only get the same reply again does not count.
		echoes := e.Message != nil && e.Message.Work != nil && reply.Message.Verdict != protocol.Failed && w.Settled(e.Message)
		if w.CallOf(e) == step && !echoes {
			return nil
		}
	}
	if !w.closesFreely(step, group) {
		return nil
	}
	return group
}

// closesFreely says that the end of a step's attempt commutes with all else that its coordinator may hear in this instant.
func (w *Worker) closesFreely(step *plan.Action, group []int) bool {
	saga := w.Agenda()[group[0]].Saga
	alongside := w.Log(saga).Stage != protocol.Forward || w.independence.joinsWhole(step)
	alongside = alongside && !w.independence.sharesOutputs(step)
	for e := range w.outside(group, saga) {
		other := w.CallOf(e)
		deadline := other == nil && (e.Message == nil || e.Message.Kind == protocol.Signal)
		// What the coordinator has sent and has no record of, it may await once this attempt has ended.
		early := other != nil && e.Message != nil && w.Standing(e.Message) == protocol.Ahead
		if deadline || early || other != nil && other != step && !alongside {
			return false
		}
	}
	return true
}

// clash says that it may matter which of two works of a saga comes first.
func (w *Worker) clash(a, b *plan.Work) bool {
	return a.Action.Node == b.Action.Node && (w.faultsLeft || !w.neighbours.commute(a, b))
}

// requestGroup gives a request, with its saga's others that clash with it and the timeouts of their calls.
func (w *Worker) requestGroup(request *kernel.Entry, possible []int) []int {
	work := request.Message.Work
	group := w.among(possible, func(e *kernel.Entry) bool {
		if e.Message == nil {
			return e.Saga == request.Saga && e.Exempt && w.timesOut(e) && w.clash(work, w.Log(e.Saga).Busy(w.CallOf(e)))
		}
		return e.Saga == request.Saga && e.Message.Kind == protocol.Request && w.clash(work, e.Message.Work)
	})
	w.works = w.works[:0]
	// While a call is open, the coordinator goes on with nothing that comes after it.
	var open *plan.Action
	for _, i := range group {
		e := &w.Agenda()[i]
		switch m := e.Message; {
		case m == nil && !w.timesOutFreely(e, group), m != nil && !w.independence.private(m.Work):
			return nil
		case m == nil:
			continue
		case m.Call() && w.Standing(m) == protocol.Awaited:
			open = m.Work.Action
		}
		w.works = append(w.works, e.Message.Work)
	}
	if w.disturbed(group, w.works, open) {
		return nil
	}
	return group
}

// timesOut says that an entry is the timer of a call that waits for its answer.
func (w *Worker) timesOut(e *kernel.Entry) bool {
	step := w.CallOf(e)
	return e.Message == nil && step != nil && w.Log(e.Saga).Open(step)
}

// timesOutFreely says that nothing outside a group can answer a timer's call first, or depends on when it fires.
func (w *Worker) timesOutFreely(timer *kernel.Entry, group []int) bool {
	step := w.CallOf(timer)
	for e := range w.outside(group, timer.Saga) {
		if w.CallOf(e) == step {
			return false
		}
	}
	return w.closesFreely(step, group)
}

// disturbed says that something outside a group of requests may come to meet their works in the same instant.
func (w *Worker) disturbed(group []int, works []*plan.Work, open *plan.Action) bool {
	saga, node := w.Agenda()[group[0]].Saga, works[0].Action.Node
	log, coordinates := w.Log(saga), false
	for e := range w.outside(group, saga) {
		step := w.CallOf(e)
		switch m := e.Message; {
		case w.Inert(e) && m.To != node.ID:
		case slices.ContainsFunc(works, func(own *plan.Work) bool { return own.Action == step }):
			return true
		case m == nil && step == nil, m != nil && m.Kind != protocol.Request && m.Kind != protocol.Reply:
			return true
		case m == nil && w.meets(log.Busy(step), works):
			return true
		case m != nil && m.Work != nil && (w.clashesWithAny(m.Work, works) || w.meets(m.Work, works)):
			return true
		}
		coordinates = coordinates || step != nil
	}
	if !coordinates {
		return false
	}
	for next := range log.Upcoming(works[0].Action.Definition, open) {
		if w.meets(next, works) {
			return true
		}
	}
	return false
}

func (w *Worker) clashesWithAny(work *plan.Work, works []*plan.Work) bool {
	return slices.ContainsFunc(works, func(o *plan.Work) bool { return w.clash(work, o) })
}

// meets says that a request for one work can lead to something new that clashes with some others.
func (w *Worker) meets(from *plan.Work, works []*plan.Work) bool {
	return slices.ContainsFunc(w.independence.of(from).leads, func(next *plan.Work) bool {
		return w.clashesWithAny(next, works) && !(slices.Contains(works, next) && w.independence.copiesAlike(next))
	})
}

// among lists the possible entries that match. The list is good until the next call.
func (w *Worker) among(possible []int, match func(*kernel.Entry) bool) []int {
	w.group = w.group[:0]
	for _, i := range possible {
		if match(&w.Agenda()[i]) {
			w.group = append(w.group, i)
		}
	}
	return w.group
}

// outside yields what a saga can yet do in this instant, but for a group of its entries.
func (w *Worker) outside(group []int, saga int32) iter.Seq[*kernel.Entry] {
	return func(yield func(*kernel.Entry) bool) {
		for _, e := range w.pending {
			inGroup := func(i int) bool { return &w.Agenda()[i] == e }
			if e.Saga == saga && !slices.ContainsFunc(group, inGroup) && !yield(e) {
				return
			}
		}
	}
}
