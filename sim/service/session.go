package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// opened is what a service remembers of a request while its transaction is open.
type opened struct {
	id int32
	// msg is hashed with the entry that goes on with it.
	msg *protocol.Message `hash:"-"`
	// crash is the fault that the node will die of at the commit, and injected the error that will strike there.
	crash    *fault.Hit
	injected scenarios.FaultKind
	// whole is how far it has got, if it is a saga's one transaction.
	whole whole
}

var openedTag = state.Tag("opened")

func (o *opened) hash(n *plan.Namer) store.Hash {
	sum := openedTag.Mix(uint64(o.id)<<3 | state.Bits(o.injected != "", o.whole.entered, o.whole.calling))
	if c := o.crash; c != nil {
		sum = sum.Then(store.HashOf(c.Point)).Mix(uint64(c.For)).Then(store.HashOf(c.Kind)).Mix(state.Bits(c.Holds, c.Recurs, c.Persistent))
	}
	sum = sum.Mix(o.whole.declined).Mix(uint64(o.whole.reached))
	return n.Vars(sum.Mix(uint64(o.whole.next)).Mix(o.whole.skipped).Mix(o.whole.caught), o.whole.vars)
}

// CrashPending says that a node will die at the commit of a transaction that is open.
func (s *Services) CrashPending() bool {
	for _, own := range s.sagas.All() {
		if slices.ContainsFunc(own.opened, func(o opened) bool { return o.crash != nil }) {
			return true
		}
	}
	return false
}

// keyOf is that of the transaction which an entry goes on with. For a whole that is calling, it is the external service's.
func (s *Services) keyOf(e *kernel.Entry) txn.Key {
	if callee := s.calleeOf(e); callee != nil {
		return txn.Key{Pool: callee.ID, Saga: e.Saga, ID: e.Session}
	}
	return txn.Key{Pool: s.databases.PoolOf(e.Message.To), Saga: e.Saga, ID: e.Session}
}

// freeID is the least that none of a saga's open transactions has.
func (s *Services) freeID(saga int32) int32 {
	id := int32(1)
	for slices.ContainsFunc(s.sagas.Get(saga).opened, func(o opened) bool { return o.id == id }) {
		id++
	}
	return id
}

// open notes that a request has a transaction.
func (s *Services) open(e *kernel.Entry, o opened) {
	o.id, o.msg = s.freeID(e.Saga), e.Message
	own := s.sagas.Edit(e.Saga)
	e.Session, own.opened = o.id, append(own.opened, o)
}

func (s *Services) openedFor(e *kernel.Entry) *opened {
	all := s.sagas.Edit(e.Saga).opened
	return &all[slices.IndexFunc(all, func(o opened) bool { return o.id == e.Session })]
}

// close rolls back what is left of a request's transaction, and gives what was remembered of it.
func (s *Services) close(e *kernel.Entry) opened {
	s.hangUp(e)
	o, own := *s.openedFor(e), s.sagas.Edit(e.Saga)
	s.databases.Release(s.keyOf(e))
	own.opened = slices.DeleteFunc(own.opened, func(other opened) bool { return other.id == o.id })
	e.Session = 0
	return o
}

// Continue runs the next statement of a request's open transaction, or commits it.
func (s *Services) Continue(e *kernel.Entry) {
	turn := node.Turn{Entry: e, Saga: s.registry.Get(e.Saga), Node: s.plan.Nodes[e.Message.To]}
	resumed := e.Resumed
	if e.Message.Work == nil {
		s.continueWhole(&turn)
	} else {
		s.current.load(s, turn)
		s.current.advance()
	}
	if resumed {
		s.wakeNext(turn.Node.ID)
	}
}

// openSession is attempt where transactions take time. The faults of the turn are decided now, and most strike at its end.
func (r *request) openSession() {
	s := r.s
	s.asking(txn.Question{Saga: r.Saga, Work: r.work, Vars: r.vars, Session: s.freeID(r.msg.Saga)})
	if s.databases.Waits(r.Saga, r.work, r.vars) {
		r.wait(txn.Conflict{})
		return
	}
	injected := r.beginBare()
	atCommit := injected == scenarios.Error && r.Node.Publish == scenarios.SendFirst
	if injected != "" && !atCommit {
		r.meet(injected)
		return
	}
	s.open(r.Entry, opened{crash: r.Crash, injected: injected})
	s.databases.Enter(s.keyOf(r.Entry), r.Saga, r.work, r.vars)
	r.advance()
}

func (r *request) advance() {
	s, e := r.s, r.Entry
	key := s.keyOf(e)
	// A rollback of its saga's branch has broken it off.
	if !s.databases.IsOpen(key) {
		r.Crash = s.close(e).crash
		r.serve()
		s.wakePool(key.Pool)
		return
	}
	s.asking(txn.Question{Saga: r.Saga, Work: r.work, Vars: r.vars, Session: e.Session})
	progress := s.databases.Advance(key)
	if s.goesOn(e, r.work, r.vars, progress) {
		return
	}
	if progress.Status == txn.Ready || progress.Status == txn.Refused {
		r.txn = s.databases.End(key, progress)[0]
		r.label(&r.txn)
	}
	o := s.close(e)
	r.Crash = o.crash
	switch {
	case s.kernel.Err() != nil:
		return
	case progress.Status == txn.Waiting:
		r.wait(txn.Conflict{})
	case progress.Status == txn.Failed:
		r.fail("", progress.Why)
	default:
		r.answer(o.injected)
	}
	s.followRetry(r.msg)
	s.wakePool(key.Pool)
}

// goesOn has a transaction that is still open come back for its next statement, or wait for its lock. It says whether it is.
func (s *Services) goesOn(e *kernel.Entry, work *plan.Work, vars *plan.Vars, progress txn.Progress) bool {
	switch progress.Status {
	case txn.Running:
		s.scheduleStatement(*e)
	case txn.Blocked:
		s.putAside(e, work, vars, progress.Conflict)
		if s.OnQuestion == nil && s.databases.Deadlocked(s.keyOf(e)) {
			s.ChooseVictim()
		}
	default:
		return false
	}
	return true
}

func (s *Services) scheduleStatement(e kernel.Entry) {
	e.At, e.Local, e.Exempt, e.Timed, e.Resumed = s.kernel.NextStatement(), true, true, false, false
	s.kernel.Schedule(e)
}

// ChooseVictim lets all who wait in a circle go on. The first that does is the victim, so that a search tries each.
func (s *Services) ChooseVictim() {
	for id := range s.queues.All() {
		q := s.queues.Edit(id)
		for i := 0; i < len(q.waiters); {
			if w := &q.waiters[i]; w.Session != 0 && s.databases.Deadlocked(s.keyOf(&w.Entry)) {
				s.scheduleStatement(s.takeWaiter(q, i))
			} else {
				i++
			}
		}
	}
}

// wakePool tries the requests that the end of a transaction may have released.
func (s *Services) wakePool(pool plan.NodeID) {
	for _, n := range s.plan.Nodes {
		// A whole waits at its own node, even for an external service.
		if s.databases.PoolOf(n.ID) == pool || s.plan.OneTransaction() && n.ID == s.plan.Coordinator {
			s.resumeFirst(n.ID, trace.NoSaga)
		}
	}
}

// breakOff rolls back the steps that a saga is preparing in a service.
func (s *Services) breakOff(saga int32, id plan.NodeID) {
	for _, o := range s.sagas.Get(saga).opened {
		if o.msg.To == id && o.msg.Work.Action.Step() {
			s.databases.Release(txn.Key{Pool: id, Saga: saga, ID: o.id})
		}
	}
}
