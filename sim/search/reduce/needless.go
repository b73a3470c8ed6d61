package reduce

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/protocol"
)

var (
	drop               = fault.Choice{Kind: scenarios.Drop}
	duplicate          = fault.Choice{Kind: scenarios.Duplicate}
	crashBeforeCommit  = fault.Choice{Kind: scenarios.Crash, Point: scenarios.BeforeCommit}
	crashAfterCommit   = fault.Choice{Kind: scenarios.Crash, Point: scenarios.AfterCommit}
	crashAfterPublish  = fault.Choice{Kind: scenarios.Crash, Point: scenarios.AfterPublish}
	outageAfterPublish = fault.Choice{Kind: scenarios.Outage, Point: scenarios.AfterPublish}
	outageBefore       = fault.Choice{Kind: scenarios.Outage}
	outageAfterCommit  = fault.Choice{Kind: scenarios.Outage, Point: scenarios.AfterCommit}
	brokerOutage       = fault.Choice{Kind: scenarios.Outage, Broker: true}
)

// needlessFaults appends those that, as the last of a run, would have done no more to a delivery than another fault or than none.
func (w *Worker) needlessFaults(needless []fault.Choice, made *madeMove) []fault.Choice {
	m := made.Message
	if !made.last || made.struck.Kind != "" || m == nil || made.Local {
		return needless
	}
	if m.Kind != protocol.Request && m.Kind != protocol.Reply || m.Plain() || !w.Quiet() {
		return needless
	}
	n := w.Plan().Nodes[m.To]
	// A crash then costs nothing but the acknowledgement.
	atomic := made.forgetsNothing && !n.DualWrites() && (m.Kind == protocol.Reply || n.Dedup == scenarios.Inbox)
	if atomic && made.offer.Has(drop) && w.Plan().Allows(scenarios.Drop) {
		needless = append(needless, crashBeforeCommit)
	}
	if atomic && w.reductions.DeadMessages && w.Inert(&made.Entry) {
		needless = append(needless, duplicate, crashAfterCommit)
	}
	if m.Kind == protocol.Request && m.Work.Silent() {
		needless = append(needless, crashAfterPublish, outageAfterPublish)
	}
	if made.offer.Has(outageBefore) && w.canStall(&made.Entry) && (!m.Call() || w.Marked(m)) {
		needless = append(needless, outageAfterCommit)
	}
	return needless
}
