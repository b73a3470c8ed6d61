package service

import (
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/txn"
)

// takesTime says that a whole must call for a work: it runs in an external service, a statement at a time and at that service's level.
func (s *Services) takesTime(work *plan.Work) bool {
	return work.Action.Node.External && work.SQL != nil && s.databases.Interleaves(work.Action.Node)
}

// dial stops a whole for a call, unless a fault strikes first.
func (s *Services) dial(work *plan.Work, start *kernel.Entry) setback {
	if stop := s.strikeWhole(work, start); stop.work != nil {
		return stop
	}
	return setback{work: work, calls: true}
}

// calleeOf is the service that an entry's whole is calling, or nil.
func (s *Services) calleeOf(e *kernel.Entry) *plan.Node {
	for _, o := range s.sagas.Get(e.Saga).opened {
		if o.id == e.Session && o.whole.calling {
			steps := s.registry.Get(e.Saga).Definition.Steps
			return steps[o.whole.next%len(steps)].Node
		}
	}
	return nil
}

// call opens the external service's transaction.
func (s *Services) call(turn *node.Turn, work *plan.Work) {
	all := &s.openedFor(turn.Entry).whole
	all.calling = true
	s.databases.Enter(s.keyOf(turn.Entry), turn.Saga, work, all.vars)
	s.advanceCall(turn)
}

// advanceCall runs the next statement of that transaction, or ends it.
func (s *Services) advanceCall(turn *node.Turn) {
	e, key := turn.Entry, s.keyOf(turn.Entry)
	work, progress := s.databases.InHand(key), s.databases.Advance(key)
	if s.goesOn(e, work, s.openedFor(e).whole.vars, progress) {
		return
	}
	var txns []txn.Txn
	stop := setbackAt(work, progress)
	if stop.work == nil {
		txns = s.databases.End(key, progress)
	}
	s.hangUp(e)
	switch all := &s.openedFor(e).whole; {
	case stop.work == nil:
		all.pass(work, txns[0].Vars)
		s.commitExternal(&txns[0])
		s.scheduleStatement(*e)
	case all.catches(stop):
		s.scheduleStatement(*e)
	default:
		s.closeWhole(turn, nil, stop)
	}
	s.wakePool(key.Pool)
}

// hangUp rolls back what is left of a whole's call, if it has one.
func (s *Services) hangUp(e *kernel.Entry) {
	if all := &s.openedFor(e).whole; all.calling {
		s.databases.Release(s.keyOf(e))
		all.calling = false
	}
}
