package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

func init() {
	register(scenarios.ThreePhase, protocol{
		Traits: plan.Traits{
			Legend: "Three-phase commit: as 2pc, but services can finish alone.",
			Driver: plan.ByCoordinator, Prepares: true, Precommits: true,
		},
		advance: threePhase,
	})
}

// threePhase tells every service that all have said yes, before any may commit. It commits even if an acknowledgement of that is missing.
func threePhase(c *Coordinator) {
	if c.Stage == Forward {
		if !collectVotes(c) {
			return
		}
		precommit(c)
	}
	if c.Stage == Precommitting {
		if c.busy() {
			return
		}
		c.confirm()
	}
	sendDecision(c)
}

func precommit(c *Coordinator) {
	c.Stage = Precommitting
	c.dropDeadline()
	for i, step := range c.steps() {
		if c.Steps[i].Result == done && step.Node.Prepares {
			c.ask(step.Precommit)
		}
	}
}

// Inquire asks a saga's other services how they stand. A service goes by the first of its steps.
func (o *Output) Inquire(saga int32, asker *plan.Action) {
	for _, peer := range asker.Peers() {
		m := o.request(peer.Status, &Message{Saga: saga, From: asker.Node.ID})
		m.Kind, m.Origin = Inquiry, uint8(asker.Index)
	}
}

// Report answers an inquiry: with success and the saga's variables from a service that is pre-committed or committed.
func (o *Output) Report(inquiry *Message, commits bool, vars *plan.Vars) {
	m := &Message{Kind: Report, Verdict: Refused, Saga: inquiry.Saga, From: inquiry.To, To: inquiry.From, Origin: inquiry.Origin, Cause: inquiry.Work}
	if commits {
		m.Verdict, m.Vars = Succeeded, vars
	}
	o.Messages = append(o.Messages, m)
}
