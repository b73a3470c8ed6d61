package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/txn"
	"sagasim/store"
)

// whole is one try at all of a saga's steps and confirms, as one transaction.
type whole struct {
	// next counts through the steps' dos, and then through their confirms.
	next int
	vars *plan.Vars
	// skipped and caught have a bit for each step that was passed over, or whose refusal was caught.
	skipped, caught uint64
	// entered says that an open transaction has begun the next work.
	entered bool
	// calling says that the next work is open in an external service.
	calling bool
	// reached is how far a try that takes no time had got when its last call was answered. No fault strikes there again, and no call is made again.
	reached int
	// declined is those of caught that a fault or an external service refused, which running the SQL again would not show.
	declined uint64
}

// setback is why a whole does not commit.
type setback struct {
	// work is nil if nothing stands in its way.
	work *plan.Work
	// waits says that its `wait` is not true, and awaits that its signal has not come.
	waits, awaits bool
	// calls says that it is an external service's, and takes time.
	calls    bool
	injected scenarios.FaultKind
	// refusal is the reason for a no, and failure that for an error which no fault has injected.
	refusal, failure string
}

// final says that the try ends in a commit or a rollback. One that only pauses holds nothing, and runs again from the top.
func (stop setback) final() bool { return !stop.waits && !stop.awaits && !stop.calls }

// serveWhole runs a saga as one transaction, which an error makes it try again from the top.
func (s *Services) serveWhole(turn *node.Turn) {
	if s.databases.Interleaves(turn.Node) {
		s.openWhole(turn)
		return
	}
	s.runWhole(turn, whole{vars: turn.Saga.Input})
}

// runWhole makes a try that takes no time, as far as its end or a call that does.
func (s *Services) runWhole(turn *node.Turn, all whole) {
	txns, stop := s.tryWhole(turn.Saga, &all, turn.Entry)
	if stop.calls {
		s.open(turn.Entry, opened{whole: all})
		s.call(turn, stop.work)
		return
	}
	s.endWhole(turn, &all, txns, stop)
}

// wholeWaits says that a saga would come to a `wait` that is not true.
func (s *Services) wholeWaits(saga *plan.Saga) bool {
	_, stop := s.tryWhole(saga, &whole{vars: saga.Input}, nil)
	return stop.waits
}

// tryWhole commits only external steps. Those do not, and no fault strikes, unless it is given the start.
func (s *Services) tryWhole(saga *plan.Saga, all *whole, start *kernel.Entry) (txns []txn.Txn, stop setback) {
	data := make([]*store.State, s.plan.Services)
	for id := range data {
		data[id] = s.databases.Data(plan.NodeID(id))
	}
	// told counts the txns whose statements are in the trace.
	told := 0
	tell := func() {
		for ; start != nil && told < len(txns); told++ {
			s.databases.TellStatements(&txns[told])
		}
	}
	for {
		work, stop := s.nextInWhole(saga, all)
		if work == nil {
			if stop.final() {
				tell()
			}
			return txns, stop
		}
		at, exposed := work.Action.Node, start
		if all.next < all.reached {
			exposed = nil
		}
		var t txn.Txn
		if start != nil && s.takesTime(work) {
			stop = s.dial(work, exposed)
		} else {
			t = s.databases.TryOn(data[at.ID], saga, work, all.vars)
			stop = s.setbackOf(&t, work, exposed)
		}
		if stop.work != nil {
			if all.catches(stop) {
				continue
			}
			if stop.final() {
				tell()
			}
			return nil, stop
		}
		all.pass(work, t.Vars)
		data[at.ID] = t.After()
		if !at.External {
			txns = append(txns, t)
		} else if start != nil {
			tell()
			s.commitExternal(&t)
		}
	}
}

// nextInWhole gives the next work that has SQL to run. It is nil at the end, and at a setback.
func (s *Services) nextInWhole(saga *plan.Saga, all *whole) (*plan.Work, setback) {
	steps := saga.Definition.Steps
	for all.next < 2*len(steps) {
		step := steps[all.next%len(steps)]
		work := step.Confirm
		if all.next < len(steps) {
			work = step.Do
			if stop := s.admitStep(saga, all, step); stop.work != nil {
				if all.catches(stop) {
					continue
				}
				return nil, stop
			}
		}
		switch own := s.work(saga.Index, work); {
		case work == step.Do && all.declined&step.Bit() != 0:
			all.catch(step)
		case (all.skipped|all.caught)&step.Bit() != 0, work == step.Confirm && work.SQL == nil:
			all.pass(work, all.vars)
		case step.Node.External && own.committed && (!step.Node.Reruns() || all.next < all.reached):
			all.pass(work, all.vars.Restore(work.SQL, own.kept))
		default:
			return work, setback{}
		}
	}
	return nil, setback{}
}

// admitStep gives a step its signal's variables and its rows, and notes whether it is passed over.
func (s *Services) admitStep(saga *plan.Saga, all *whole, step *plan.Action) setback {
	switch {
	case s.sagas.Get(saga.Index).deadline.expired:
		return setback{work: step.Do, refusal: cancelled}
	case s.await(saga.Index, step.Do).missed:
		all.vars = all.vars.Missed(step)
		return setback{work: step.Do, refusal: missedSignal(step)}
	case s.awaits(saga, step, all.vars):
		return setback{work: step.Do, awaits: true}
	}
	var due bool
	if all.vars, due = s.databases.Due(saga, step, s.signalled(saga.Index, step, all.vars)); !due {
		all.skipped |= step.Bit()
	}
	return setback{}
}

// setbackOf says what keeps a transaction that has been tried from going through. Faults strike only if it is given the start.
func (s *Services) setbackOf(t *txn.Txn, work *plan.Work, start *kernel.Entry) setback {
	if t.Pending() {
		return setback{work: work, waits: true}
	}
	if stop := s.strikeWhole(work, start); stop.work != nil {
		return stop
	}
	if t.Status() == txn.Refused {
		return setback{work: work, refusal: t.Result.Refusal}
	}
	return setback{}
}

func (s *Services) strikeWhole(work *plan.Work, start *kernel.Entry) setback {
	if start == nil {
		return setback{}
	}
	injected := s.faults.Failure(&protocol.Message{Kind: protocol.Request, Saga: start.Saga, Work: work}, start.Attempt())
	if injected == "" {
		return setback{}
	}
	return setback{work: work, injected: injected}
}

// pass goes on past a work, with the variables that it leaves.
func (all *whole) pass(work *plan.Work, vars *plan.Vars) {
	all.next, all.vars = all.next+1, vars
	if work.Phase == scenarios.Do {
		all.vars = vars.Caught(work.Action, false)
	}
}

// catches goes on past a step's own refusal if the step has a `catch`, and says whether it has.
func (all *whole) catches(stop setback) bool {
	step := stop.work.Action
	refused := stop.injected == scenarios.Reject || stop.refusal != "" && stop.refusal != cancelled
	if !refused || step.Catch == "" || stop.work != step.Do {
		return false
	}
	if stop.injected != "" || step.Node.External {
		all.declined |= step.Bit()
	}
	all.catch(step)
	return true
}

func (all *whole) catch(step *plan.Action) {
	all.next, all.vars, all.caught = all.next+1, all.vars.Caught(step, true), all.caught|step.Bit()
}
