package fault

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// TimeMatters says that an outage can do more than make one call of each saga late: something runs out, piles up or is lost meanwhile.
// Where it cannot, a search places those delays in its stead, and so has far fewer states.
func TimeMatters(p *plan.Plan) bool {
	several := p.Coordinated() && (p.Prepares || sideBySide(p))
	return p.Clock || several || OutlastsCalls(p)
}

// OutlastsCalls says that an outage can do harm even where every call is retried without end.
func OutlastsCalls(p *plan.Plan) bool {
	d := p.Design
	untilCalm := p.LastingTimers() || d.Reconcile != scenarios.Forever || !d.SagaLog || d.Delivery == scenarios.AtMostOnce
	return untilCalm || leavesTraces(p) || p.Coordinated() && slices.ContainsFunc(p.Actions(), feelsRetries)
}

// OutlastsCalm says that one can even once every saga has begun, and no call or deadline is left that could run out.
func OutlastsCalm(p *plan.Plan) bool {
	// What one of the scenario's own faults has made late comes at a set time, which an outage may outlast.
	return len(p.Scenario.Faults) > 0 || leavesTraces(p) || slices.ContainsFunc(p.Actions(), feelsRetries)
}

// leavesTraces says that something other than a coordinator's timer runs out, piles up or is lost in any outage that lasts.
func leavesTraces(p *plan.Plan) bool {
	hasTimers := p.AnyTimer(func(t plan.Timer) bool { return !t.Coordinators })
	timed := p.ComparesTime() || p.Precommits || len(p.Jobs) > 0 || protocol.Sweeps(p) || hasTimers
	return timed || p.PlainCalls() || p.Design.Ordering != scenarios.Unordered || p.DualWrites()
}

// feelsRetries says that a coordinator's timeouts can meet more of an action than its one late call.
func feelsRetries(a *plan.Action) bool {
	return a.Wait != nil || a.Node.Dedup != scenarios.Inbox || !a.Undo.Endless() || a.Do.MayBeLeft()
}

// Outage gives the node that a move takes down as a message is about to arrive, or plan.Nowhere.
func (in *Injector) Outage(m *protocol.Message) plan.NodeID {
	if !in.choosing || !Travels(in.plan, m) || m.Kind == protocol.Start || in.kernel.Down(m.To) || in.kernel.Down(in.plan.Broker) {
		return plan.Nowhere
	}
	if in.choose(Choice{Kind: scenarios.Outage}, true) {
		return m.To
	}
	return plan.Nowhere
}

// BrokerOutage says that a move takes the broker down, as a node takes a message up.
func (in *Injector) BrokerOutage() bool {
	return in.choosing && !in.kernel.Down(in.plan.Broker) && in.choose(Choice{Kind: scenarios.Outage, Broker: true}, in.brokerMatters)
}

// LastingCrash gives the crash of a move after which the node stays down, or nil.
func (in *Injector) LastingCrash(m *protocol.Message) *Hit {
	for i := 0; in.choosing && i < len(CrashPoints); i++ {
		if in.choose(Choice{Kind: scenarios.Outage, Point: CrashPoints[i]}, in.lastsToEffect(CrashPoints[i], m)) {
			return &Hit{Kind: scenarios.Crash, Point: CrashPoints[i], For: scenarios.Forever, Holds: true}
		}
	}
	return nil
}

// lastsToEffect says that a crash which lasts does more than an outage that begins with this message, or with the next.
func (in *Injector) lastsToEffect(point scenarios.CrashPoint, m *protocol.Message) bool {
	n, d := in.plan.Nodes[m.To], in.plan.Design
	switch point {
	case scenarios.BeforeCommit:
		return (m.Kind == protocol.Start || n.Interleaves()) && in.plan.Sagas > 1 || d.Delivery == scenarios.AtMostOnce || m.Plain() || n.Publish == scenarios.SendFirst || n.Dedup == scenarios.MarkFirst
	case scenarios.AfterPublish:
		stallsTimers := m.To == in.plan.Coordinator && in.requestsWait
		return !m.ForCoordinator() && !n.Absorbs() || stallsTimers || in.plan.Precommits
	}
	return true
}

// brokerMatters says that an outage of the broker can do more than one of the node whose turn it is: lose a send, or hold up two ways at once.
func brokerMatters(p *plan.Plan) bool {
	return p.DualWrites() || p.Prepares || sideBySide(p)
}

// sideBySide says that two works of one saga may be asked for at once.
func sideBySide(p *plan.Plan) bool {
	return p.Design.UndoOrder == scenarios.Parallel && p.Coordinated() || slices.ContainsFunc(p.Actions(), forks)
}

func forks(a *plan.Action) bool {
	return a.Handler != nil || len(a.Next) > 1 || len(a.After) == 0 && a.Index > 0
}

// choose offers an outage if it is worth trying, and says whether it is the move's next fault.
func (in *Injector) choose(c Choice, worthTrying bool) bool {
	if worthTrying {
		in.offer.outages |= c.outageBit()
	}
	if in.struck == len(in.chosen) || in.chosen[in.struck] != c {
		return false
	}
	in.struck++
	in.kernel.Progress()
	return true
}

func (c Choice) outageBit() uint8 {
	if c.Broker {
		return 1
	}
	return 2 << (slices.Index(CrashPoints, c.Point) + 1)
}
