package search

import (
	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// worker is one goroutine's world, with the reductions by which it chooses moves.
type worker struct {
	*sim.Explorer
	reductions reductions
	// stateless marks the nodes whose prompt crash loses nothing but the message in hand.
	stateless []bool
	// outages says that the search places them.
	outages bool
	// ahead is room for a list of moves, and spare has snapshots to use again.
	ahead []int
	spare []*sim.Snapshot
}

func newWorker(p *plan.Plan, sound reductions) (*worker, error) {
	x, err := sim.NewExplorer(p, sound.Abstraction)
	if err != nil {
		return nil, err
	}
	w := &worker{Explorer: x, reductions: sound, outages: placesOutages(p)}
	for _, n := range p.Nodes {
		w.stateless = append(w.stateless, stateless(p, n.ID))
	}
	return w, nil
}

// snapshot saves the world.
func (w *worker) snapshot() *sim.Snapshot {
	if len(w.spare) == 0 {
		w.spare = append(w.spare, new(sim.Snapshot))
	}
	last := len(w.spare) - 1
	s := w.spare[last]
	w.spare = w.spare[:last]
	w.Save(s)
	return s
}

// recycle takes back a snapshot that nobody will load again.
func (w *worker) recycle(s *sim.Snapshot) {
	const enough = 1 << 12
	if len(w.spare) < enough {
		w.spare = append(w.spare, s)
	}
}

// outcomes calls back with each saga's definition and outcome.
func (w *worker) outcomes(each func(*plan.Definition, scenarios.Outcome)) {
	for saga := range int32(w.Plan().Sagas) {
		each(w.Plan().Group(saga).Definition, w.Outcome(saga))
	}
}

// branches appends the entries that the search must try next, each with all its faults.
func (w *worker) branches(entries []int, faultsLeft bool) []int {
	entries = w.Moves(entries)
	if w.outages && w.Plan().Design.MaxDelay == scenarios.Forever && w.AnyDown() {
		entries = w.duringOutage(entries)
	}
	// When the coordinator goes down, or loses what else its node keeps, matters to every saga.
	if !w.reductions.RepliesFirst || faultsLeft && (w.outages || !w.stateless[w.Plan().Coordinator]) {
		return entries
	}
	if reply, found := w.soleReply(entries); found {
		return append(entries[:0], reply)
	}
	return entries
}

// settle makes the moves on which the search need not branch, so that the worlds between them are never hashed or kept.
func (w *worker) settle(faultsLeft bool, apply func(sim.Move)) {
	for w.Err() == nil {
		entry, forced := w.stallingMessage()
		if !forced {
			entry, forced = w.deadMessage(faultsLeft)
		}
		if !forced && !faultsLeft {
			w.ahead = w.Moves(w.ahead[:0])
			entry, forced = w.soleReply(w.ahead)
		}
		if !forced {
			return
		}
		apply(sim.Move{Entry: entry})
	}
}

// deadMessage finds a message that can change nothing, even by a fault that is left to block a queue or crash a node.
func (w *worker) deadMessage(faultsLeft bool) (entry int, found bool) {
	if !w.reductions.DeadMessages || faultsLeft && !w.stateless[w.Plan().Coordinator] {
		return 0, false
	}
	agenda := w.Agenda()
	for i := range agenda {
		if e := &agenda[i]; !e.Ordered && w.Dead(e) && (!faultsLeft || w.stateless[e.Message.To]) {
			return i, w.FaultsOver()
		}
	}
	return 0, false
}

// soleReply finds, among the possible entries, a reply that the others lose nothing by coming after.
func (w *worker) soleReply(possible []int) (entry int, found bool) {
	if !w.reductions.RepliesFirst || w.outages && w.AnyDown() {
		return 0, false
	}
	for _, i := range possible {
		if e := &w.Agenda()[i]; e.InFlight() && e.Message.Kind == protocol.Reply && w.onlyCall(e) {
			return i, w.FaultsOver()
		}
	}
	return 0, false
}

// onlyCall says that a reply is awaited, and that the coordinator can get no other message for its saga that it would act on.
func (w *worker) onlyCall(reply *kernel.Entry) bool {
	if w.Waiting(reply.Saga) || w.Standing(reply.Message) != protocol.Awaited {
		return false
	}
	agenda := w.Agenda()
	for i := range agenda {
		e := &agenda[i]
		if e != reply && e.Saga == reply.Saga && e.Message != nil && e.Message.Call() && w.Standing(e.Message) != protocol.Past {
			return false
		}
	}
	return true
}
