package plan

import (
	"slices"

	"sagasim/scenarios"
)

// Interleaves says that a node's transactions take time, and run side by side.
func (n *Node) Interleaves() bool { return n.Isolation != scenarios.Serializable }

// Interleaves says that of some service.
func (p *Plan) Interleaves() bool {
	return slices.ContainsFunc(p.Nodes[:p.Services], (*Node).Interleaves)
}

// isolationOf is the level of a service. Where all are one database, that has one level. An external one is no part of it.
func (c *compiler) isolationOf(service scenarios.Service) scenarios.Isolation {
	if !c.OneTransaction() || service.External {
		return c.Design.Service(service.Name).Isolation
	}
	return c.weakestIsolation()
}

func (c *compiler) weakestIsolation() scenarios.Isolation {
	for _, level := range [...]scenarios.Isolation{scenarios.ReadCommitted, scenarios.RepeatableRead} {
		has := func(s scenarios.Service) bool { return !s.External && c.Design.Service(s.Name).Isolation == level }
		if slices.ContainsFunc(c.Scenario.Model.Services, has) {
			return level
		}
	}
	return scenarios.Serializable
}

// HoldsUp says that a request can wait in a service for what another saga has yet to do: for its decision, or in a `wait`.
func (p *Plan) HoldsUp(service NodeID) bool {
	return p.Nodes[service].Prepares || slices.ContainsFunc(p.Actions(), func(a *Action) bool { return a.Node.ID == service && a.Wait != nil })
}

// Exposure points at what lets one fault lose the requests, or the sends, of all the transactions that a node has open. It may be nil.
func (p *Plan) Exposure(n *Node) *Source {
	switch {
	case !n.Interleaves() || n.Schema == nil:
		return nil
	case n.Called:
		return p.Setting(scenarios.ServiceKey(n.Name, "transport"))
	case p.Design.Delivery == scenarios.AtMostOnce:
		return p.Setting("delivery")
	case n.DualWrites() && p.Allows(scenarios.Outage):
		return p.Setting(scenarios.ServiceKey(n.Name, "publish"))
	}
	return nil
}
