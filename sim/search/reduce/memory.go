package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// memory is what a node's prompt crash can lose besides the message in hand.
type memory uint8

const (
	nothing memory = iota
	// erred is a request to try again, which only an injected error has it keep.
	erred
	anything
)

func (w *Worker) memoryOf(n *plan.Node) (kept memory) {
	p := w.Plan()
	if n.ID == p.Coordinator && !p.Design.SagaLog || n.Schema != nil && w.Interleaves(n) || w.exposed[n.ID] {
		return anything
	}
	for _, a := range p.Actions() {
		if a.Node == n {
			kept = max(kept, w.keptFor(a))
		}
	}
	return kept
}

func (w *Worker) keptFor(a *plan.Action) memory {
	p := w.Plan()
	retries := a.Handler != nil || p.Driver == plan.ByServices
	meetsLocks := p.Prepares && p.Sagas > 1 && (a.Job != nil || !w.Private(a.Do))
	// An error whose endless retry is forgotten does no more than a crash in that request's own turn, which takes a fault just the same.
	comesAgain := a.Do.Endless() && a.Undo.Endless() && p.Design.Delivery != scenarios.AtMostOnce && a.Node.Dedup != scenarios.MarkFirst
	free := slices.ContainsFunc(p.Scenario.Faults, func(f scenarios.Fault) bool { return f.Kind == scenarios.Error || f.Kind == scenarios.Reject })
	switch {
	case retries && w.reductions.refusable(a), a.Wait != nil, a.Await != nil && !p.Coordinated(), p.Precommits, meetsLocks:
		return anything
	case retries && (free || !comesAgain):
		return erred
	}
	return nothing
}

// refusable says that an action has work which must succeed, and which its SQL may refuse.
func (s *Set) refusable(a *plan.Action) bool {
	return slices.ContainsFunc([]*plan.Work{a.Do, a.Undo, a.Confirm}, func(w *plan.Work) bool {
		return w.MustSucceed && w.SQL != nil && !s.Unrefused.Has(w)
	})
}

// Stateless says that a node's prompt crash loses nothing but the message in hand, and retries that an earlier crash could have lost as well.
func (w *Worker) Stateless(id plan.NodeID) bool { return w.memories[id] == nothing }

// crashShows says that a crash which is yet to strike a node may lose more than that, and so commutes with nothing there.
func (w *Worker) crashShows(id plan.NodeID, left int) bool {
	if w.Stateless(id) || !w.mayStrike(left) {
		return false
	}
	mayErr := left > 1 || !w.Quiet()
	return w.memories[id] == anything || mayErr || w.Retrying(id)
}
