package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Move is one way for a world to go on: an entry of its agenda happens, perhaps with faults.
type Move struct {
	Entry  int
	Faults fault.Chosen
	// Offers asks which other faults could have struck it.
	Offers bool
	// Through has a transaction that the entry opens run on, until it ends or must wait.
	Through bool
	// Pauses has one that would run at one go wait for a move of its own. It stands for one that is open while a fault strikes.
	Pauses bool
}

// Apply makes a move. It gives the faults that could have struck if it was asked to, and says whether all of the move's own did.
func (w *World) Apply(m Move) (offer fault.Offer, struck bool) {
	e := w.take(m.Entry)
	if e.At != w.kernel.Now() && w.arrivesAtOnce(e) {
		e.At = w.kernel.Now()
	}
	w.faults.BeginMove(m.Faults, m.Offers)
	w.struck = m.Faults.Count() > 0
	w.services.Pausing = m.Pauses
	w.process(e)
	w.services.Pausing = false
	for m.Through && w.goOn() {
		continue
	}
	if w.kernel.Untimed() {
		w.kernel.DropCancelled()
	}
	return w.faults.EndMove()
}

// nextStatement finds that of the transaction which the last move has left open, or gives -1.
func (w *World) nextStatement() int {
	return slices.IndexFunc(w.kernel.Agenda(), func(e kernel.Entry) bool { return e.Seq == w.current.Seq && e.Session != 0 })
}

// goOn runs it, and says whether there was one.
func (w *World) goOn() bool {
	i := w.nextStatement()
	if i >= 0 {
		w.process(w.take(i))
	}
	return i >= 0
}

// arrivesAtOnce says that a move can deliver a message before its time. In an untimed run, only one that changes nothing.
func (w *World) arrivesAtOnce(e *kernel.Entry) bool {
	return e.Message != nil && (!w.kernel.Untimed() || w.Unheeded(e))
}

// take makes the i-th entry of the agenda that of the move in hand.
func (w *World) take(i int) *kernel.Entry {
	w.current = w.kernel.Agenda()[i]
	w.kernel.Remove(i)
	return &w.current
}

// process is one move: an entry that has been taken happens.
func (w *World) process(e *kernel.Entry) {
	w.kernel.Begin(e)
	if e.Message != nil {
		w.deliver(e)
	} else {
		w.kernel.Fire(e)
	}
	w.endMove()
}

// deliverNow has a message that is not on the agenda arrive within the move in hand.
func (w *World) deliverNow(e kernel.Entry) {
	w.current = e
	w.deliver(&w.current)
}

func (w *World) deliver(e *kernel.Entry) {
	if e.Session != 0 {
		w.services.Continue(e)
		return
	}
	if !e.Local {
		w.nodes.Suspend(w.faults.Outage(e.Message))
	}
	arrived := w.network.Arrive(e)
	switch {
	case !arrived:
	case e.Message.ForCoordinator() && w.plan.Coordinated():
		w.coordinator.Receive(e)
	default:
		w.services.Receive(e)
	}
}

// endMove retires the sagas that a move has left with nothing to do, and checks what must always hold.
func (w *World) endMove() {
	for s := range w.registry.Idle() {
		w.services.EndAsDecided(s, w.coordinator.Gone(s.Index))
		w.retire(s)
	}
	changed := w.databases.Changed() || w.registry.Version() != w.outcomesSeen
	if changed && !w.Over() {
		w.checks.Invariants.AfterChange()
	}
	if !w.Over() {
		w.jobs.EndMove()
	}
	w.databases.EndMove()
	w.outcomesSeen = w.registry.Version()
	// The checks take SQL that fails for an answer, so a spent budget must not leave them the last word.
	if err := w.databases.Budget.Err(); err != nil {
		w.kernel.Fail(scenarios.Mistakes{{Pos: w.plan.Scenario.Pos, Cause: err.Error()}})
	}
	if w.recorder == nil {
		return
	}
	for _, f := range w.checks.Findings.List[w.announced:] {
		w.kernel.Emit(trace.Event{Kind: trace.Found, Saga: trace.NoSaga, Finding: f})
	}
	w.announced = len(w.checks.Findings.List)
	w.recorder.EndMove(w.kernel.Now())
}

// retire has a saga to which nothing more will happen judged, and each part let go of it.
func (w *World) retire(s *plan.Saga) {
	outcome, summons := w.checks.Retire(s), w.registry.Summons(s)
	w.registry.Retire(s.Index, outcome)
	w.checks.Retired(s, outcome, summons)
	w.services.Forget(s.Index)
	w.coordinator.Forget(s.Index)
	w.network.Forget(s.Index)
	w.faults.Forget(s.Index)
}
