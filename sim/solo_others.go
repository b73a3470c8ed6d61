package sim

import (
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// What other sagas can do to one that is searched alone, and what decides whether that matters.

// Keeps says that a node may have something of the saga in its memory alone.
func (s *Solo) Keeps(id plan.NodeID) bool {
	p := s.x.plan
	asking := p.Precommits && int(id) < p.Services && s.x.databases.Locks(id).Of(s.saga) != nil
	unlogged := id == p.Coordinator && !p.Design.SagaLog && s.x.Log(s.saga).Stage != protocol.Unknown
	return s.x.Retrying(id) || asking || unlogged || len(s.x.services.Waiters(id)) > 0
}

// Unsent says that a node has messages of the saga in its outbox.
func (s *Solo) Unsent(id plan.NodeID) bool {
	for range s.x.nodes.Unsent(id) {
		return true
	}
	return false
}

// Waiters lists the places of the requests that wait at a node, and would be the first to go on.
func (s *Solo) Waiters(id plan.NodeID) []int { return s.x.services.FirstWaiters(id) }

// Awaited lists the works of the requests that wait at a node, and that somebody still cares about.
func (s *Solo) Awaited(id plan.NodeID) (works []*plan.Work) {
	for _, w := range s.x.services.Waiters(id) {
		if s.x.coordinator.Awaits(w.Message) {
			works = append(works, w.Work)
		}
	}
	return works
}

// Rouse has one of them tried next, as another saga's commit could.
func (s *Solo) Rouse(id plan.NodeID, i int) { s.x.services.Rouse(id, i) }

// TurnAway has the next move turn the saga's start away, as another saga's parked work could.
func (s *Solo) TurnAway() { s.unwelcome = true }

// HoldUp keeps the i-th entry of the agenda back, as another saga's message could.
func (s *Solo) HoldUp(i int) { s.x.kernel.HoldUp(i) }

// Pass counts an occurrence of the i-th of the scenario's own faults, as another saga's message could. It says whether that counts.
func (s *Solo) Pass(i int) bool { return s.x.faults.Pass(i) }

// Timers counts the saga's entries that wait for a set time.
func (s *Solo) Timers() int { return s.x.kernel.Timers() }

// TimersBeside says that some entry waits for a set time, and would not wait for a node that is down.
func (s *Solo) TimersBeside(id plan.NodeID) bool {
	for i := range s.x.Agenda() {
		if e := &s.x.Agenda()[i]; !e.Held && !e.InFlight() && (e.Node != id || !s.x.KeptByNode(e)) {
			return true
		}
	}
	return false
}

// Drift lets time pass up to the saga's next timer, as another's could. It says whether that can change when something comes.
func (s *Solo) Drift() bool { return s.open() && s.x.kernel.Drift() }

// open says that the saga waits for something that can come at any time.
func (s *Solo) open() bool { return s.x.kernel.AnyLate() || s.x.services.Waiting(s.saga) > 0 }

// Loosen lets go of the times of its far timers, if another saga could now let any time pass.
func (s *Solo) Loosen() {
	if s.x.kernel.Loosens {
		s.x.kernel.Loosen(s.open())
	}
}

// Expiry gives the loose timer of the mark that a request would meet, or nil.
func (s *Solo) Expiry(request *kernel.Entry) *kernel.Entry { return s.x.services.LooseExpiry(request) }

// Expire has that timer fire. It stays on the agenda until the next move, so that the entries keep their places.
func (s *Solo) Expire(timer *kernel.Entry) { s.x.kernel.Fire(timer) }

// Stop takes a node down, as a fault at another saga's message could: for a moment, or until a move brings it back.
// It says whether the node was up.
func (s *Solo) Stop(id plan.NodeID, lasting bool) bool {
	if s.x.kernel.Down(id) {
		return false
	}
	s.x.WakeAll()
	s.x.kernel.Progress()
	s.x.nodes.Suspend(id)
	if !lasting {
		s.x.nodes.Restart(id)
	}
	s.x.endMove()
	s.x.kernel.DropCancelled()
	return true
}
