package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

const barrierRow = "its row of the barrier"

// contested says what a request must wait for before it can begin. Without Blockers it need not.
// A mark in the inbox and a row of the barrier are unique keys, which a transaction inserts first.
func (r *request) contested() txn.Conflict {
	if r.undoesPrepared() {
		return txn.Conflict{Blockers: []int32{r.msg.Saga}, Wanted: barrierRow}
	}
	if !r.s.databases.Interleaves(r.Node) {
		return txn.Conflict{}
	}
	own := []int32{r.msg.Saga}
	for _, o := range r.s.sagas.Get(r.msg.Saga).opened {
		if wanted := r.sharedWith(o.msg); wanted != "" {
			return txn.Conflict{Blockers: own, Wanted: wanted}
		}
	}
	if decides := r.Node.Prepares && r.work.Phase != scenarios.Do; !decides {
		return r.s.connectionFor(r.Entry)
	}
	return txn.Conflict{}
}

// sharedWith names what the transaction of another of its saga's requests holds, and this one needs. It is empty for nothing.
func (r *request) sharedWith(other *protocol.Message) string {
	if other.To != r.Node.ID {
		return ""
	}
	marks := r.Node.Dedup == scenarios.Inbox || r.Node.Dedup == scenarios.MessageID
	undoes := func(undo, do *plan.Work) bool { return undo.Compensates() == do.Action && do.Phase == scenarios.Do }
	switch {
	case r.Node.Prepares && r.work.Action.Step() && other.Work.Action.Step():
		if r.work.Phase != scenarios.Undo {
			return "its saga's branch"
		}
	case other.Work == r.work && (!r.msg.Asks() || marks && markID(other) == markID(r.msg)):
		return "its mark in the inbox"
	case r.Node.Barrier && (undoes(r.work, other.Work) || undoes(other.Work, r.work)):
		return barrierRow
	}
	return ""
}

func (s *Services) connectionFor(e *kernel.Entry) txn.Conflict {
	if s.databases.Busy(s.databases.PoolOf(e.Message.To)) {
		return txn.Conflict{Blockers: []int32{e.Saga}, Wanted: trace.Connection}
	}
	return txn.Conflict{}
}
