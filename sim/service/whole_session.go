package service

import (
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/txn"
)

// openWhole is serveWhole where transactions take time.
func (s *Services) openWhole(turn *node.Turn) {
	e := turn.Entry
	if conflict := s.connectionFor(e); len(conflict.Blockers) > 0 {
		s.putAside(e, turn.Saga.Definition.Steps[0].Do, turn.Saga.Input, conflict)
		return
	}
	s.open(e, opened{whole: whole{vars: turn.Saga.Input}})
	s.advanceWhole(turn)
}

// advanceWhole runs the next statement of a saga's one transaction, or ends that.
func (s *Services) advanceWhole(turn *node.Turn) {
	e, key := turn.Entry, s.keyOf(turn.Entry)
	var txns []txn.Txn
	progress, stop := s.nextStatement(turn)
	if stop.calls {
		s.call(turn, stop.work)
		return
	}
	if stop.work == nil && s.databases.IsOpen(key) {
		if s.goesOn(e, s.databases.InHand(key), s.openedFor(e).whole.vars, progress) {
			return
		}
		txns = s.databases.End(key, progress)
	}
	s.closeWhole(turn, txns, stop)
}

func (s *Services) closeWhole(turn *node.Turn, txns []txn.Txn, stop setback) {
	all := s.close(turn.Entry).whole
	if s.kernel.Err() == nil {
		s.endWhole(turn, &all, txns, stop)
		s.wakePool(turn.Node.ID)
	}
}

// continueWhole takes the next move of a whole that is open.
func (s *Services) continueWhole(turn *node.Turn) {
	switch {
	case s.openedFor(turn.Entry).whole.calling:
		s.advanceCall(turn)
	case s.databases.Interleaves(turn.Node):
		s.advanceWhole(turn)
	default:
		// A serializable transaction holds nothing during a call, so its own SQL runs again on the latest data.
		before := s.close(turn.Entry).whole
		s.runWhole(turn, whole{vars: turn.Saga.Input, reached: before.next, declined: before.declined})
	}
}

// setbackAt is what a statement's progress means for a whole.
func setbackAt(work *plan.Work, progress txn.Progress) setback {
	switch progress.Status {
	case txn.Refused:
		return setback{work: work, refusal: progress.Why}
	case txn.Failed:
		return setback{work: work, failure: progress.Why}
	case txn.Waiting:
		return setback{work: work, waits: true}
	default:
		return setback{}
	}
}

// nextStatement goes on past refusals that are caught, until a statement has run or cannot.
func (s *Services) nextStatement(turn *node.Turn) (txn.Progress, setback) {
	key, all := s.keyOf(turn.Entry), &s.openedFor(turn.Entry).whole
	for {
		if stop := s.enterNext(turn, all); stop.work != nil || !s.databases.IsOpen(key) {
			return txn.Progress{}, stop
		}
		progress := s.databases.Advance(key)
		stop := setbackAt(s.databases.InHand(key), progress)
		if stop.work == nil || !all.entered || !all.catches(stop) {
			return progress, stop
		}
		all.entered = false
		s.databases.TakeBack(key)
	}
}

// enterNext has the transaction go on with the next work that has SQL, once the one in hand has none left.
func (s *Services) enterNext(turn *node.Turn, all *whole) setback {
	key := s.keyOf(turn.Entry)
	for {
		if all.entered {
			vars := s.databases.Done(key)
			if vars == nil {
				return setback{}
			}
			all.pass(s.databases.InHand(key), vars)
			all.entered = false
		}
		work, stop := s.nextInWhole(turn.Saga, all)
		if work == nil {
			return stop
		}
		if stop := s.enter(turn, all, work); stop.work != nil && !all.catches(stop) {
			return stop
		}
	}
}

// enter begins a work in the saga's transaction, or commits it if it is external.
func (s *Services) enter(turn *node.Turn, all *whole, work *plan.Work) setback {
	if s.takesTime(work) {
		return s.dial(work, turn.Entry)
	}
	if work.Action.Node.External {
		t := s.databases.Try(turn.Saga, work, all.vars)
		stop := s.setbackOf(&t, work, turn.Entry)
		if stop.work == nil {
			all.pass(work, t.Vars)
			s.commitExternal(&t)
		}
		return stop
	}
	stop := s.strikeWhole(work, turn.Entry)
	if all.entered = stop.work == nil; all.entered {
		s.databases.Enter(s.keyOf(turn.Entry), turn.Saga, work, all.vars)
	}
	return stop
}
