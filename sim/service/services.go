// Package service is a participant: it takes requests for steps and handlers through its inbox and its barrier to a local transaction,
// and retries, parks or puts aside those that have no answer yet.
package service

import (
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

// Observer is told what services do short of a transaction.
type Observer interface {
	// UndoTried takes an attempt at an undo, with the variables that it came with, whether or not it commits.
	UndoTried(s *plan.Saga, undone *plan.Action, vars *plan.Vars)
	// Waits takes a request that has just been put aside.
	Waits(*Waiter)
	// StillWaiting takes a node whose waiting requests have been tried in vain after a commit.
	StillWaiting(plan.NodeID)
	// GivingUp takes a saga whose deadline may end, for good, a request that is still waiting.
	GivingUp(saga int32)
}

// Parts is what the services work with.
type Parts struct {
	Plan      *plan.Plan
	Kernel    *kernel.Kernel
	Registry  *saga.Registry
	Faults    *fault.Injector
	Network   *network.Network
	Nodes     *node.Nodes
	Databases *txn.Databases
}

// Services runs all the services of a world.
type Services struct {
	State
	// Observer must be set before the first move.
	Observer Observer
	// OnQuestion is told of each work that is tried, unless it is nil. While it is set, only Rouse has a waiting request ask the data again.
	OnQuestion func(txn.Question)
	// OnServed is told of each answer that no fault has caused, unless it is nil.
	OnServed func(Served)
	// Unrefused has the works for which a refusal that its service must retry stops the run, with a RefusedError.
	Unrefused plan.WorkSet
	// Pausing has a request that would run its transaction at one go stay in memory instead, as if that were open.
	Pausing bool

	plan      *plan.Plan
	kernel    *kernel.Kernel
	registry  *saga.Registry
	faults    *fault.Injector
	network   *network.Network
	nodes     *node.Nodes
	databases *txn.Databases

	termination                                        termination
	expiryTimer, deadlineTimer, alarmTimer, awaitTimer kernel.TimerKind
	// current is the request in hand, out what it sends and event what it tells. They are here to spare each request its allocations.
	current request
	out     *protocol.Output
	event   trace.Event
}

// New makes services that have had no request.
func New(parts Parts) *Services {
	s := &Services{
		plan: parts.Plan, kernel: parts.Kernel, registry: parts.Registry, faults: parts.Faults,
		network: parts.Network, nodes: parts.Nodes, databases: parts.Databases, out: protocol.NewOutput(parts.Plan),
	}
	s.defineExpiry()
	s.defineDeadline()
	s.defineAlarm()
	s.termination.define(s)
	s.defineAwait()
	return s
}

// Receive handles a message that has arrived.
func (s *Services) Receive(e *kernel.Entry) {
	m, resumed := e.Message, e.Resumed
	if m.Kind == protocol.Start {
		if admitted := s.nodes.Admit(e); !admitted {
			return
		}
		s.beginDeadline(e.Saga)
	}
	turn := s.nodes.Receive(e)
	switch {
	case m.Kind == protocol.Inquiry:
		s.termination.answer(&turn)
	case m.Kind == protocol.Report:
		s.termination.takeReport(&turn)
	case m.Kind == protocol.Signal:
		s.takeSignal(&turn)
	case m.Work == nil:
		s.serveWhole(&turn)
	default:
		s.current.load(s, turn)
		s.current.serve()
		if e.Session == 0 && !s.current.paused {
			s.followRetry(m)
		}
	}
	if resumed {
		s.wakeNext(m.To)
	}
}

// Crash is the loss of a node's memory, and with it of the requests that it was retrying or had put aside.
func (s *Services) Crash(id plan.NodeID) {
	retried := s.kernel.Extract(func(e *kernel.Entry) bool { return e.InMemoryOf(id) })
	for _, e := range append(retried, s.dropWaiters(id)...) {
		if e.Session != 0 {
			s.close(&e)
		}
		s.network.Miss(e)
	}
	if s.plan.OneTransaction() {
		s.wakePool(s.plan.Coordinator)
	}
	s.termination.crash(id)
}

// Forget lets go of a saga that has retired.
func (s *Services) Forget(saga int32) {
	s.endWait(saga)
	s.sagas.Delete(saga)
}

// Answered says that a saga's work has had an answer of yes or no.
func (s *Services) Answered(saga int32, work *plan.Work) bool { return s.work(saga, work).answered }

// Decided says the same, but not of a handler that was given up.
func (s *Services) Decided(saga int32, work *plan.Work) bool {
	own := s.work(saga, work)
	return own.answered && !own.dismissed
}

// DecidedEvents gives the ids of those that a handler which repeats has run or refused.
func (s *Services) DecidedEvents(saga int32, handler *plan.Action) state.IDs {
	return s.rare(saga, handler.Do).occasions.decided
}

// Keeps says that an entry is a timer on which a service acts.
func (s *Services) Keeps(e *kernel.Entry) bool {
	return e.Kind == s.termination.timerKind || e.Kind == s.awaitTimer || e.Kind == s.deadlineTimer && !s.marksDeadline()
}

func (s *Services) output() *protocol.Output {
	s.out.Reset()
	return s.out
}
