package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// What is known of a message before it arrives. Only a search asks.

// Fate is what a request would meet in its service.
type Fate struct {
	// Marked says that it would only get the answer again that a copy has had, and Resent is that answer.
	Marked bool
	Resent []*protocol.Message
	// Settled says that it can never do more than that, or than be refused.
	Settled bool
	// Overtaken says that this is only because its service has decided the saga.
	Overtaken bool
}

// Fate gives that of a request.
func (s *Services) Fate(m *protocol.Message) Fate {
	own, n := s.work(m.Saga, m.Work), m.Work.Action.Node
	// Only an inbox keeps a copy's transaction from being open beside the first.
	if !n.Absorbs() && n.Interleaves() {
		return Fate{}
	}
	mark := own.marks.find(markID(m))
	if mark != nil && mark.answered && n.DedupTTL == scenarios.Forever {
		return Fate{Marked: true, Resent: mark.sent, Settled: true}
	}
	if mark != nil && !mark.answered {
		return Fate{}
	}
	// These refusals go to the coordinator alone.
	barred := m.Call() && own.barred
	overtaken := m.Call() && !barred && s.termination.overtaken(m)
	if mark == nil {
		return Fate{Settled: barred || overtaken, Overtaken: overtaken}
	}
	return Fate{Marked: true, Resent: mark.sent, Settled: barred || overtaken, Overtaken: overtaken}
}

// Heals says that a call which changes nothing would end the persistent fault on its work.
func (s *Services) Heals(m *protocol.Message) bool {
	return m.Work != nil && endlessRetry(m) && s.faults.Persists(m.Saga, m.Work)
}

// done says that a step's service has decided its saga, and can never be prepared for it again.
func (t *termination) done(saga int32, step *plan.Action) bool {
	if !t.plan.Precommits || t.prepared(saga, step) || t.databases.Interleaves(step.Node) {
		return false
	}
	mayRun := func(o *plan.Action) bool {
		return o.Node == step.Node && (!o.Node.Absorbs() || t.work(saga, o.Do).marks == nil)
	}
	return t.hasAborted(saga, step) || t.get(saga, step.Lead()).stage == committed && !slices.ContainsFunc(step.Definition.Steps, mayRun)
}

// overtaken says that a call for a vote or a pre-commit comes after its service is done, and can get nothing but an answer.
func (t *termination) overtaken(m *protocol.Message) bool {
	step := m.Work.Action
	return t.done(m.Saga, step) && (m.Work.Phase == scenarios.Precommit || m.Work.Phase == scenarios.Do && t.hasAborted(m.Saga, step))
}

// Unneeded says that an inquiry or its report is of no more use to the service that has asked, and will change nothing on its way.
func (s *Services) Unneeded(m *protocol.Message) bool {
	return s.termination.done(m.Saga, s.askerOf(m)) && (m.Kind == protocol.Report || s.onlyLooks(m))
}

// Foregone says that an inquiry or its report leads to the same whenever it arrives, as long as no timer fires.
func (s *Services) Foregone(m *protocol.Message) bool {
	unheeded := !s.termination.get(m.Saga, s.askerOf(m)).asking
	if m.Kind == protocol.Report {
		return unheeded
	}
	return s.onlyLooks(m) && (unheeded || s.termination.done(m.Saga, m.Work.Action))
}

func (s *Services) askerOf(m *protocol.Message) *plan.Action {
	return s.registry.Get(m.Saga).Definition.Steps[m.Origin]
}

// onlyLooks says that an inquiry is for a service that has voted, and so need not withdraw.
func (s *Services) onlyLooks(inquiry *protocol.Message) bool {
	t, asked := &s.termination, inquiry.Work.Action
	return !s.databases.Interleaves(asked.Node) && (t.get(inquiry.Saga, asked).stage != undecided || t.prepared(inquiry.Saga, asked))
}
