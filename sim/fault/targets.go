// Package fault says what may strike where, and decides what does: as the scenario scripts it, by chance, or as a move chooses.
package fault

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// CrashPoints are how far a node can get with a message before it dies.
var CrashPoints = []scenarios.CrashPoint{scenarios.BeforeCommit, scenarios.AfterCommit, scenarios.AfterPublish}

// Reaches says whether a kind of fault is worth aiming at a message: it can strike there, and does what no simpler kind does.
func Reaches(p *plan.Plan, kind scenarios.FaultKind, m *protocol.Message) bool {
	switch kind {
	case scenarios.Drop, scenarios.Delay, scenarios.Crash:
		return Travels(p, m)
	case scenarios.Duplicate:
		return Travels(p, m) && !m.Plain()
	case scenarios.Timeout:
		return m.Work != nil && m.Call()
	case scenarios.Error, scenarios.Reject:
		return m.Asks() && ReachesWork(kind, m.Work)
	}
	return false
}

// ReachesWork says the same of an error or a reject, and the transaction of a work.
// Where nobody can take a no, a reject is only another error.
func ReachesWork(kind scenarios.FaultKind, work *plan.Work) bool {
	a := work.Action
	refusable := !work.MustSucceed && (a.Handler == nil || len(a.Handler.Refused) > 0)
	return !a.Hidden() && (kind == scenarios.Error || refusable)
}

// Travels says that a message crosses the network to a node that can crash. The start of one transaction does not.
func Travels(p *plan.Plan, m *protocol.Message) bool {
	return !p.OneTransaction() || m.To != p.Coordinator
}

// CanGoDown says that an outage can strike a node.
func CanGoDown(p *plan.Plan, node plan.NodeID) bool {
	return node != plan.Nowhere && node != p.Client && (node != p.Coordinator || p.Coordinated())
}

// Aims lists the faults that are worth aiming at a message, with the defaults of their kinds. A delay has none.
func Aims(p *plan.Plan, m *protocol.Message) (faults []scenarios.Fault) {
	add := func(kind scenarios.FaultKind, at scenarios.Role, point scenarios.CrashPoint) {
		f := scenarios.NewFault(kind)
		f.At, f.Point, f.Saga = at, point, p.ID(m.Saga)
		faults = append(faults, f)
	}
	if !Travels(p, m) {
		for _, step := range p.Group(m.Saga).Definition.Steps {
			add(scenarios.Error, step.Do.Target(), "")
			add(scenarios.Reject, step.Do.Target(), "")
		}
		return faults
	}
	for _, kind := range []scenarios.FaultKind{scenarios.Drop, scenarios.Delay, scenarios.Duplicate} {
		if Reaches(p, kind, m) {
			add(kind, m.Target(), "")
		}
	}
	for _, kind := range []scenarios.FaultKind{scenarios.Timeout, scenarios.Error, scenarios.Reject} {
		if Reaches(p, kind, m) {
			add(kind, m.Work.Target(), "")
		}
	}
	for _, point := range CrashPoints {
		add(scenarios.Crash, m.Target(), point)
	}
	return faults
}
