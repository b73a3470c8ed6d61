// Package check derives the findings of a run. It alone sees the whole world. It only watches: it changes nothing there,
// and no part that it checks can read its memory.
package check

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check/serial"
	"sagasim/sim/coordinator"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/service"
	"sagasim/sim/state"
	"sagasim/sim/tables"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// View is the parts of a world, for the checks to read.
type View struct {
	Plan        *plan.Plan
	Kernel      *kernel.Kernel
	Registry    *saga.Registry
	Network     *network.Network
	Nodes       *node.Nodes
	Databases   *txn.Databases
	Services    *service.Services
	Coordinator *coordinator.Host
	Tables      *tables.Tables
}

// State is all that the checks remember of a run, as far as it can change what they find.
type State struct {
	ledgers   ledgers
	isolation isolationState
	history   fullHistory
	verdicts  verdictState
	blame     blame
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) {
	s.ledgers.CopyFrom(&from.ledgers)
	s.isolation.CopyFrom(&from.isolation)
	s.history.CopyFrom(&from.history)
	s.verdicts.CopyFrom(&from.verdicts)
	s.blame.CopyFrom(&from.blame)
}

// Hash adds the checks' state.
func (c *Checks) Hash(h *state.Hasher) {
	c.ledgers.HashSagas(h, hashLedger)
	c.isolation.hash(h)
	c.history.hash(h)
	c.verdicts.hash(h)
	c.blame.hash(h)
}

// Progress names how far a saga has got, which is all of the checks' State that decides whether it is stuck.
func (c *Checks) Progress(saga int32) store.Hash { return c.ledgers.Get(saga).progress() }

// Judges says that sagas can cross in such a way that they are replayed together as they retire.
func (c *Checks) Judges() bool { return c.overlaps.judge.Possible }

// Holds says that a saga has something in a service for which another could wait: a lock, or a write that may be undone.
func (c *Checks) Holds(saga int32, service plan.NodeID) bool {
	written := slices.ContainsFunc(c.isolation.writersAt(service), func(w *writer) bool { return w.saga == saga })
	return written || c.view.Databases.Locks(service).Of(saga) != nil
}

// Checks is the observer of every part of a world. It hands what it is told to the checks that it concerns.
type Checks struct {
	State
	Findings   *Findings
	Invariants *Invariants

	view      *View
	atomicity atomicity
	isolation isolation
	overlaps  overlaps
	verdicts  verdicts
	deadlocks deadlocks
	liveness  liveness
}

// New makes the checks of a world.
func New(view View) *Checks {
	p, search := view.Plan, !view.Kernel.Recording()
	c := &Checks{view: &view, Findings: newFindings(p, search)}
	c.Invariants = newInvariants(c.view, c.Findings, &c.ledgers)
	c.atomicity = atomicity{Findings: c.Findings, ledgers: &c.ledgers, excused: func(*plan.Work) {}, inVain: view.Databases.GuardUntouched}
	c.isolation = isolation{isolationState: &c.State.isolation, verdicts: &c.verdicts, rules: newRules(p, search), ledgers: &c.ledgers}
	judge := serial.Judge{Contention: serial.NewContention(p), World: oracle{view.Databases, &c.isolation}}
	c.overlaps = overlaps{View: c.view, judge: judge, history: &c.history, verdicts: &c.verdicts}
	c.verdicts = verdicts{verdictState: &c.State.verdicts, Findings: c.Findings, registry: view.Registry, explains: c.overlaps.explains}
	if p.Sagas > FewSagas {
		c.overlaps.history, c.verdicts.waiting = newCrowdHistory(judge.Contention), map[int32][]report{}
		c.overlaps.harms = map[store.Hash]int{}
	}
	if judge.Possible || p.Interleaves() {
		c.Findings.blame = &c.blame
	}
	c.deadlocks = deadlocks{View: c.view, findings: c.Findings, ledgers: &c.ledgers, isolation: &c.isolation}
	c.liveness = liveness{View: c.view, findings: c.Findings, ledgers: &c.ledgers, troubles: map[int32]trouble{}}
	return c
}

// Close frees the databases that the checks have opened.
func (c *Checks) Close() { c.isolation.close() }

// Watch takes an event, in a run that records them.
func (c *Checks) Watch(e *trace.Event, at trace.Moment) { c.liveness.watch(e, at) }

// Answered implements txn.Observer.
func (c *Checks) Answered(t *txn.Txn) {
	if t.Work.Action.Job == nil {
		c.isolation.answered(t)
		c.overlaps.answered(t)
	}
}

// Committed implements txn.Observer.
func (c *Checks) Committed(t *txn.Txn) {
	if t.Work.Action.Job != nil {
		c.isolation.log(t, nil)
		c.overlaps.polled(t)
		return
	}
	c.atomicity.committed(t)
	if c.view.Databases.Apart(t.Work.Action.Node.ID) {
		return
	}
	c.isolation.committed(t)
	c.overlaps.committed(t)
}

// Prepared implements txn.Observer.
func (c *Checks) Prepared(t *txn.Txn) { c.atomicity.prepared(t) }

// Redone implements txn.Observer. A commit that has not done what was prepared leaves no verdict: somebody should have waited.
func (c *Checks) Redone(d *txn.Decision) {
	if !d.AsPrepared() {
		c.Findings.Incomplete = fmt.Sprintf("so many sagas were prepared at once in %s that it went unseen how some together change an answer of %s; "+
			"spread their starts out", c.view.Plan.Nodes[d.Service].Name, d.Saga.ID)
	}
}

// Released implements txn.Observer.
func (c *Checks) Released(d *txn.Decision) { c.atomicity.released(d) }

// Stepped implements txn.Observer. An open transaction is judged as it commits.
func (c *Checks) Stepped(txn.Key, *plan.Work, bool) {}

// Raced implements txn.Observer.
func (c *Checks) Raced(own *txn.Commit, rivals []*txn.Commit) {
	c.overlaps.raced(own, rivals)
}

// Skipped implements saga.Observer.
func (c *Checks) Skipped(s *plan.Saga, step *plan.Action, vars *plan.Vars) {
	c.ledgers.Edit(s.Index).skipped |= step.Bit()
	c.overlaps.skipped(s, step, vars)
}

// Unused implements saga.Observer.
func (c *Checks) Unused(s *plan.Saga, steps uint64) { c.ledgers.Edit(s.Index).skipped |= steps }

// Caught implements saga.Observer.
func (c *Checks) Caught(s *plan.Saga, step *plan.Action, vars *plan.Vars) {
	l := c.ledgers.Edit(s.Index)
	l.skipped |= step.Bit()
	l.caught |= step.Bit()
	c.overlaps.caught(s, step, vars)
}

// Ended implements saga.Observer.
func (c *Checks) Ended(s *plan.Saga, outcome scenarios.Outcome, at trace.Moment, final bool) {
	c.atomicity.ended(s, outcome, at)
	if final && outcome == scenarios.Completed {
		c.isolation.release(s, func(a *plan.Action) bool { return a.Step() && !a.UndoneByHandler() })
	}
}

// UndoTried implements service.Observer.
func (c *Checks) UndoTried(s *plan.Saga, undone *plan.Action, vars *plan.Vars) {
	c.isolation.undoTried(s, undone, c.view.Databases.DB(undone.Node.ID), vars, c.view.Kernel.Moment())
}

// Waits implements service.Observer.
func (c *Checks) Waits(w *service.Waiter) { c.deadlocks.waits(w) }

// StillWaiting implements service.Observer.
func (c *Checks) StillWaiting(id plan.NodeID) { c.deadlocks.stillWaiting(id) }

// GivingUp implements service.Observer and coordinator.Observer.
func (c *Checks) GivingUp(saga int32) { c.deadlocks.givingUp(saga) }

// Finish takes the end of a run, before the sagas that are still under way retire.
func (c *Checks) Finish() {
	c.liveness.findUnfinished()
	c.deadlocks.findAll()
}

// Retire judges a saga to which nothing more can happen, and gives its last outcome.
func (c *Checks) Retire(s *plan.Saga) scenarios.Outcome {
	outcome := c.liveness.retire(s)
	c.atomicity.retire(s, outcome)
	c.isolation.retire(s)
	c.ledgers.Delete(s.Index)
	c.ledgers.private.Delete(s.Index)
	return outcome
}

// Retired takes a saga that has its last outcome, with the events that jobs have sent it, and judges it with those that it has overlapped.
func (c *Checks) Retired(s *plan.Saga, outcome scenarios.Outcome, summons []plan.Listener) {
	c.overlaps.retire(s, outcome, summons)
	c.verdicts.retired(s.Index)
	c.overlaps.history.forget()
}

// End takes the end of a run, once every saga has retired.
func (c *Checks) End() {
	c.Invariants.AtEnd()
	c.verdicts.end()
}
