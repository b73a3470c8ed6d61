package sim

import (
	"cmp"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Deed is what a saga's move has had to do with the common parts of its world.
type Deed struct {
	// Question is the work that it has tried, if it has a Work. No move tries two.
	Question txn.Question
	// Label is the same for two moves of a saga that do the same to the common parts. It is zero if it has done nothing there.
	Label store.Hash
	// Works are those that it has told of, and Ran those of them whose SQL it has committed.
	Works, Ran []*plan.Work
	// Shows says that it has changed an outcome that others can see. Retires says that its saga has retired.
	Shows, Retires bool
	Findings       []trace.Key
}

// spy notes what the checks are told, on its way to them.
type spy struct {
	*check.Checks
	Deed
	namer     *plan.Namer
	databases *txn.Databases
}

// What a saga can tell the checks.
const (
	toldAnswer = iota + 1
	toldCommit
	toldPrepare
	toldRelease
	toldSkip
	toldEnd
	toldUndo
	toldUnused
	toldCatch
	toldStatement
)

// shared is false in a service that the saga has its own copy of. There it tells the common parts nothing.
func (s *spy) shared(work *plan.Work) bool { return !s.databases.Apart(work.Action.Node.ID) }

func (s *spy) asked(q txn.Question) {
	if s.shared(q.Work) {
		s.Question = q
	}
}

func (s *spy) note(told uint64, saga *plan.Saga, work *plan.Work, vars *plan.Vars) {
	s.Label = s.Label.Mix(told).Then(txn.Question{Saga: saga, Work: work, Vars: vars}.Hash(s.namer))
}

func (s *spy) Answered(t *txn.Txn) {
	if s.shared(t.Work) {
		s.note(toldAnswer, t.Saga, t.Work, nil)
		s.Works = append(s.Works, t.Work)
		s.Checks.Answered(t)
	}
}

func (s *spy) Committed(t *txn.Txn) {
	if s.shared(t.Work) {
		s.note(toldCommit, t.Saga, t.Work, nil)
		s.Label = s.Label.Mix(uint64(t.Occasion))
	}
	if t.Result != nil {
		s.Ran = append(s.Ran, t.Work)
	}
	s.Checks.Committed(t)
}

func (s *spy) Prepared(t *txn.Txn) {
	s.note(toldPrepare, t.Saga, t.Work, nil)
	s.Checks.Prepared(t)
}

func (s *spy) Stepped(key txn.Key, work *plan.Work, closed bool) {
	s.Label = s.Label.Mix(toldStatement).Mix(uint64(key.ID)).Mix(state.Bits(closed))
	s.Works = append(s.Works, work)
}

func (s *spy) Released(d *txn.Decision) {
	s.Works = append(s.Works, d.Branch.Steps()...)
	s.Label = s.Label.Mix(toldRelease).Mix(uint64(d.Service))
	s.Checks.Released(d)
}

func (s *spy) Skipped(saga *plan.Saga, step *plan.Action, vars *plan.Vars) {
	s.note(toldSkip, saga, step.Do, nil)
	s.Checks.Skipped(saga, step, vars)
}

func (s *spy) Unused(saga *plan.Saga, steps uint64) {
	s.Label = s.Label.Mix(toldUnused).Mix(steps)
	s.Checks.Unused(saga, steps)
}

func (s *spy) Caught(saga *plan.Saga, step *plan.Action, vars *plan.Vars) {
	s.note(toldCatch, saga, step.Do, nil)
	s.Checks.Caught(saga, step, vars)
}

func (s *spy) Ended(saga *plan.Saga, outcome scenarios.Outcome, at trace.Moment, final bool) {
	s.Label = s.Label.Mix(toldEnd).Mix(state.Bits(outcome == scenarios.Completed, final))
	s.Checks.Ended(saga, outcome, at, final)
}

func (s *spy) UndoTried(saga *plan.Saga, undone *plan.Action, vars *plan.Vars) {
	if s.shared(undone.Do) {
		s.note(toldUndo, saga, undone.Do, vars)
		s.Works = append(s.Works, cmp.Or(undone.UndoneBy, undone.Undo))
		s.Checks.UndoTried(saga, undone, vars)
	}
}
