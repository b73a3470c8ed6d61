package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// calm says that an outage could now only put messages in an order that they can have anyway, or lose what a crash would.
func (w *Worker) calm() bool { return w.calms && w.Calm() }

// calms says that this is so once every saga has begun, and no call or deadline is left that could run out.
func calms(p *plan.Plan) bool {
	// What one of the scenario's own faults has made late comes at a set time, which an outage may outlast.
	timed := p.ComparesTime() || timersBesideDeadline(p) || protocol.Sweeps(p) || len(p.Scenario.Faults) > 0
	lossy := p.PlainCalls() || slices.ContainsFunc(p.Nodes, (*plan.Node).DualWrites)
	// Requests that wait go on in a set order, which an outage can change.
	queues := p.Design.Ordering != scenarios.Unordered || slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return a.Wait != nil })
	reruns := slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return a.Node.Dedup != scenarios.Inbox })
	givesUp := slices.ContainsFunc(p.Works(), func(w *plan.Work) bool { return w.Recovery && !w.Endless() })
	return standsIn(p) && !timed && !lossy && !queues && !reruns && !givesUp
}

// timersBesideDeadline says that there is a job, or a lasting timer other than a coordinator's deadline.
func timersBesideDeadline(p *plan.Plan) bool {
	deadlines := 0
	if p.Coordinated() && p.Design.Deadline != scenarios.Forever {
		deadlines++
	}
	return len(p.Jobs) > 0 || slices.ContainsFunc(p.Definitions, func(def *plan.Definition) bool { return def.InPlay && len(p.Timers(def)) > deadlines })
}
