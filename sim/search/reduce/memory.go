package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
)

// memory is what a node's prompt crash can lose besides the message in hand.
type memory uint8

const (
	nothing memory = iota
	// erred is the count of attempts at a request, which only an injected error has it keep.
	erred
	anything
)

func (w *Worker) memoryOf(n *plan.Node) (kept memory) {
	p := w.Plan()
	if n.ID == p.Coordinator && !p.Design.SagaLog || n.Schema != nil && w.Interleaves(n) {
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
	// An endless retry that is forgotten comes again, just as after a crash in its own turn.
	comesAgain := !runsOut(a) && p.Design.Delivery != scenarios.AtMostOnce && a.Node.Dedup != scenarios.MarkFirst
	meetsLocks := p.Prepares && p.Sagas > 1 && (a.Job != nil || !w.Private(a.Do))
	switch {
	case retries && !comesAgain, a.Wait != nil, a.Await != nil && !p.Coordinated(), p.Precommits, meetsLocks:
		return anything
	case retries && !a.Do.Endless():
		return erred
	}
	return nothing
}

// runsOut says that an action has a work which is tried again if its SQL is refused, and not without end.
func runsOut(a *plan.Action) bool { return a.Do.MustSucceed && !a.Do.Endless() || !a.Undo.Endless() }

// Stateless says that a node's prompt crash never loses anything but the message in hand.
func (w *Worker) Stateless(id plan.NodeID) bool { return w.memories[id] == nothing }

// crashShows says that a crash which is yet to strike a node may lose more than that, and so commutes with nothing there.
func (w *Worker) crashShows(id plan.NodeID, left int) bool {
	if w.Stateless(id) || !w.mayStrike(left) {
		return false
	}
	mayErr := left > 1 || !w.Quiet()
	return w.memories[id] == anything || mayErr || slices.ContainsFunc(w.Agenda(), func(e kernel.Entry) bool { return e.Local && e.Message.To == id })
}
