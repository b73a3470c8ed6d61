package compare

import (
	"maps"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Link says that Node must know of Knows: it sends it commands, or listens to its events. A reply needs no such knowledge.
type Link struct{ Node, Knows string }

// wiring follows every message that a plan could send, whether or not a run does. It asks the protocols themselves what comes next.
type wiring struct {
	plan  *plan.Plan
	knows map[plan.NodeID][]plan.NodeID
	seen  map[request]bool
}

type request struct {
	work   *plan.Work
	origin uint8
}

// links lists who must know of whom, for the kinds of saga that the scenario starts, in the order of the plan's nodes.
func links(p *plan.Plan) []Link {
	w := wiring{p, map[plan.NodeID][]plan.NodeID{}, map[request]bool{}}
	for _, saga := range p.Definitions {
		switch {
		case !saga.InPlay:
			continue
		case saga.First != nil:
			w.services(saga)
		default:
			w.coordinator(saga)
		}
		w.outside(saga)
	}
	var all []Link
	for _, node := range slices.Sorted(maps.Keys(w.knows)) {
		for _, other := range slices.Compact(slices.Sorted(slices.Values(w.knows[node]))) {
			all = append(all, Link{p.Nodes[node].Name, p.Nodes[other].Name})
		}
	}
	return all
}

func (w wiring) link(node, other plan.NodeID) {
	// The client is no part of the system.
	if node != other && other != w.plan.Client {
		w.knows[node] = append(w.knows[node], other)
	}
}

func (w wiring) services(saga *plan.Definition) {
	out := protocol.NewOutput(w.plan)
	out.Open(saga, &protocol.Message{To: saga.First.Node.ID}, true)
	if len(saga.Steps) > 0 && !w.plan.CarriesDeadline && w.plan.Design.Deadline != scenarios.Forever {
		out.Cancel(saga, 0, nil)
	}
	w.deliver(out)
	w.answer(&protocol.Message{Work: saga.First.Do})
}

func (w wiring) coordinator(saga *plan.Definition) {
	p := w.plan
	out := protocol.NewOutput(w.plan)
	out.Publish(slices.Concat(saga.Started, saga.Completed, saga.Aborted), &protocol.Message{From: p.Coordinator})
	for _, step := range saga.Steps {
		if !p.Coordinated() {
			out.Publish(step.Do.Done, &protocol.Message{From: p.Coordinator})
			continue
		}
		w.link(p.Coordinator, step.Node.ID)
		if p.Precommits && !step.Node.External {
			out.Inquire(0, step)
		}
		w.answer(&protocol.Message{Work: step.Do, Attempt: 1})
		w.answer(&protocol.Message{Work: step.Confirm, Attempt: 1})
		if p.Compensates {
			w.answer(&protocol.Message{Work: step.Undo, Attempt: 1})
		}
	}
	w.deliver(out)
}

// outside follows the events of signals and jobs to their handlers.
func (w wiring) outside(saga *plan.Definition) {
	out := protocol.NewOutput(w.plan)
	for _, signal := range saga.Signals {
		out.Publish(saga.Listeners(signal.Name), &protocol.Message{From: w.plan.Client})
	}
	for _, job := range w.plan.Jobs {
		out.Publish(saga.Listeners(job.Job.Emit...), &protocol.Message{From: job.Node.ID})
	}
	w.deliver(out)
}

func (w wiring) deliver(out *protocol.Output) {
	for _, m := range out.Messages {
		switch m.Kind {
		case protocol.Request:
			if !w.plan.Routed || m.Work.Action.Handler != nil {
				w.link(m.To, m.From)
			}
			w.answer(m)
		case protocol.Cancel, protocol.Inquiry:
			w.link(m.From, m.To)
		}
	}
}

// answer follows each way in which a request can end.
func (w wiring) answer(m *protocol.Message) {
	if w.seen[request{m.Work, m.Origin}] {
		return
	}
	w.seen[request{m.Work, m.Origin}] = true
	out := protocol.NewOutput(w.plan)
	a, success := m.Work.Action, protocol.Answer{Ran: true}
	out.Respond(m, success)
	// A chain of confirms passes over the steps that were skipped, and so may reach any later one.
	for _, step := range a.Definition.Steps {
		if step.Conditional() || step.Catch != "" {
			success.Skipped |= step.Bit()
			out.Respond(m, success)
		}
	}
	if a.Catch != "" && m.Work == a.Do {
		out.Respond(m, protocol.Answer{Verdict: protocol.Refused, Caught: true})
	}
	if !m.Work.MustSucceed && !a.Hidden() {
		out.Respond(m, protocol.Answer{Verdict: protocol.Refused})
	}
	w.deliver(out)
}
