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
	return p.Nodes[service].Prepares || p.Waits(p.Nodes[service])
}

// MayOverlap says that two works can be open at once for one saga, or that one of them is a job.
func (p *Plan) MayOverlap(a, b *Work) bool {
	x, y, n := a.Action, b.Action, a.Action.Node
	switch {
	case x.Job != nil || y.Job != nil:
		return x != y
	case x.Definition != y.Definition:
		return false
	case !n.Absorbs() || slices.ContainsFunc(p.Nodes, func(n *Node) bool { return n.Publish == scenarios.SendFirst }):
		return true
	case a == b:
		return x.Repeats()
	case p.onlyAfter(a, b) || p.onlyAfter(b, a):
		return false
	case x == y:
		confirms := a.Phase == scenarios.Confirm || b.Phase == scenarios.Confirm
		return !n.Barrier || confirms && (!p.Design.SagaLog || p.Design.Deadline != scenarios.Forever && !p.Coordinated())
	}
	inTurn := x.Step() && y.Step() && (x.Follows&y.Bit() != 0 || y.Follows&x.Bit() != 0)
	givesUp := slices.ContainsFunc(x.Definition.Works, (*Work).MayBeLeft)
	orderly := p.Coordinated() && p.Design.UndoUnknown && p.Design.UndoOrder == scenarios.Reverse && p.Design.SagaLog && n.Barrier && !givesUp
	return !inTurn || !orderly
}

// MayBeLeft says that a work can be given up while its saga goes on.
func (w *Work) MayBeLeft() bool { return w.Recovery && !w.Endless() }

// onlyAfter says that nobody asks for a work until a step's do has had its answer.
func (p *Plan) onlyAfter(do, w *Work) bool {
	step, a, def := do.Action, w.Action, w.Action.Definition
	goesOnWithout := step.Catch != "" || do.MayBeLeft() || p.Forgetful()
	switch {
	case !step.Step() || do != step.Do || goesOnWithout:
		return false
	case a.Step():
		// With no coordinator, an undo can come for a step that was never asked for.
		return a.Follows&step.Bit() != 0 && (w == a.Do || p.Coordinated())
	}
	return slices.ContainsFunc(a.Handler.On, func(event string) bool {
		brings := func(l Listener) bool { return l.Event == event }
		sooner := func(o *Work) bool {
			later := o == do || o.Action.Step() && p.onlyAfter(do, o)
			return !later && slices.ContainsFunc(slices.Concat(o.Done, o.Refused), brings)
		}
		return !def.FromOutside(event) && !slices.ContainsFunc(slices.Concat(def.Started, def.Aborted), brings) && !slices.ContainsFunc(def.Works, sooner)
	})
}

// Exposure points at what lets one fault do more to a node whose transactions stay open than if they ran at one go. It may be nil.
func (p *Plan) Exposure(n *Node) *Source {
	if own := p.OwnExposure(n); own != nil || p.Sagas == 1 || !p.BreaksOff(n) {
		return own
	}
	return p.Setting(scenarios.ServiceKey(n.Name, "isolation"))
}

// BreaksOff says that a search can meet a fault that rolls back all that a node has open.
func (p *Plan) BreaksOff(n *Node) bool {
	return n.Interleaves() && n.Schema != nil && p.mayMeet(scenarios.Crash, scenarios.Outage)
}

// mayMeet says that a search may place one of some kinds of fault, or that the scenario has one of its own.
func (p *Plan) mayMeet(kinds ...scenarios.FaultKind) bool {
	own := func(f scenarios.Fault) bool { return slices.Contains(kinds, f.Kind) }
	return slices.ContainsFunc(kinds, p.Allows) || slices.ContainsFunc(p.Scenario.Faults, own)
}

// OwnExposure is Exposure where the fault can do more to one saga than a crash before a commit of its own:
// lose its requests or its sends for good, or break off two of its transactions.
func (p *Plan) OwnExposure(n *Node) *Source {
	switch {
	case !n.Interleaves() || n.Schema == nil:
		return nil
	case n.Called:
		return p.Setting(scenarios.ServiceKey(n.Name, "transport"))
	case p.Design.Delivery == scenarios.AtMostOnce:
		return p.Setting("delivery")
	case n.DualWrites() && p.mayMeet(scenarios.Outage, scenarios.Partition):
		return p.Setting(scenarios.ServiceKey(n.Name, "publish"))
	case p.BreaksOff(n) && p.opensTwo(n):
		return p.Setting(scenarios.ServiceKey(n.Name, "isolation"))
	}
	return nil
}

// opensTwo says that a node can have two transactions open at once for one saga, or one beside a job's.
func (p *Plan) opensTwo(n *Node) bool {
	works := slices.DeleteFunc(p.Works(), func(w *Work) bool { return w.Action.Node != n || len(w.Statements()) == 0 })
	return slices.ContainsFunc(works, func(a *Work) bool {
		return slices.ContainsFunc(works, func(b *Work) bool { return p.MayOverlap(a, b) })
	})
}
