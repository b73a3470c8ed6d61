package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/store"
)

// participant is what one service knows of a saga's fate, where services can decide that without the coordinator.
type participant struct {
	stage stage
	// vars are all of the saga's, which a pre-commit or a commit brings for the confirms.
	vars *plan.Vars
	// asking says that it has asked the other services, and answered has a bit for the lead step of each that has answered.
	asking   bool
	answered uint64
	// timer is its patience, or its wait for their answers. It is hashed on the agenda.
	timer saga.TimerID `hash:"-"`
}

type stage uint8

const (
	undecided stage = iota
	precommitted
	committed
	aborted
	// withdrawn is a service that was asked before it had voted. It has rolled nothing back, so it gives the saga no outcome.
	withdrawn
)

func (p *participant) favoursCommit() bool { return p.stage == precommitted || p.stage == committed }

var participantTag = state.Tag("participant")

func (p participant) hash(lead int, n *plan.Namer) store.Hash {
	p.timer = 0
	if p == (participant{}) {
		return store.Hash{}
	}
	return n.Vars(participantTag.Mix(uint64(lead)<<16|uint64(p.stage)<<1|state.Bits(p.asking)).Mix(p.answered), p.vars)
}

// EndAsDecided ends a saga as its services did, where they can decide and nothing more will happen to it.
// This is the verdict's view, which no service has. Without its coordinator, a saga that no service has prepared will never go on.
func (s *Services) EndAsDecided(saga *plan.Saga, coordinatorGone bool) {
	if !s.plan.Precommits || len(saga.Definition.Steps) == 0 {
		return
	}
	steps, participants := saga.Definition.Steps, s.sagas.Get(saga.Index).participants
	first := func(wanted stage) int {
		return slices.IndexFunc(participants, func(p participant) bool { return p.stage == wanted })
	}
	commit, abort := first(committed), first(aborted)
	// While one service is still prepared, the others settle the saga only by disagreeing.
	if s.holdsLocks(saga) && (commit < 0 || abort < 0) {
		return
	}
	if commit >= 0 {
		s.termination.end(saga.Index, scenarios.Completed, steps[commit].Node.ID)
	}
	if abort >= 0 {
		s.termination.end(saga.Index, scenarios.Aborted, steps[abort].Node.ID)
	}
	open := commit < 0 && abort < 0 && !s.registry.EndedAs(saga.Index, scenarios.Completed)
	if coordinatorGone && open && s.registry.Started(saga.Index) {
		s.termination.end(saga.Index, scenarios.Aborted, s.plan.Coordinator)
	}
}

// NeedsNoCoordinator says that a saga has ended, and that its services would lose nothing if they never heard of it again.
func (s *Services) NeedsNoCoordinator(saga *plan.Saga) bool {
	ended := s.registry.EndedAs(saga.Index, scenarios.Completed) || s.registry.EndedAs(saga.Index, scenarios.Aborted)
	return s.plan.Precommits && ended && !s.holdsLocks(saga)
}

func (s *Services) holdsLocks(saga *plan.Saga) bool {
	return slices.ContainsFunc(saga.Definition.Steps, func(step *plan.Action) bool { return s.termination.prepared(saga.Index, step) })
}
