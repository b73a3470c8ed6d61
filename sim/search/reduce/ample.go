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
func (w *Worker) ample(possible []int, left int) []int {
	return w.ampleBeside(plan.Nowhere, possible, left)
}

// ampleBeside does not try the messages for one node. The list is good until the next call.
func (w *Worker) ampleBeside(node plan.NodeID, possible []int, left int) []int {
	// A plain call does not wait for a node that is down, so it does not commute with that node's return.
	if w.independence == nil || len(possible) < 2 || w.AnyDown() && w.Plan().PlainCalls() {
		return nil
	}
	// Whether a saga is turned away goes by whether another is parked just then.
	agenda := w.Agenda()
	if w.degrades && slices.ContainsFunc(agenda, func(e kernel.Entry) bool { return w.Starts(&e) }) {
		return nil
	}
	w.flying = w.flying[:0]
	for _, i := range possible {
		if e := &agenda[i]; e.InFlight() && e.Message.To != node && w.mayComeFirst(e, left) {
			w.flying = append(w.flying, i)
		}
	}
	if len(w.flying) == 0 {
		return nil
	}
	slices.SortFunc(w.flying, func(i, j int) int { return inOrder(&agenda[i], &agenda[j]) })
	w.pending, w.fewest, w.faultsLeft = w.Imminent(w.pending[:0]), w.fewest[:0], w.mayStrike(left)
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
func (w *Worker) mayComeFirst(e *kernel.Entry, left int) bool {
	// A job may run only while something else can happen, and after a retry nothing need.
	lastChance := e.Background && len(w.Plan().Jobs) > 0
	return !w.crashShows(e.Message.To, left) && !lastChance && w.Spared(e)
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
