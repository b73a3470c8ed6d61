package reduce

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/store"
)

// independence is what a plan says about the works whose order cannot matter.
type independence struct {
	// works is indexed by definition, and then by work.
	works [][]workTraits
	// copiesDiffer says that two requests for one work may bring other variables.
	copiesDiffer bool
	// changing marks the definitions in which two attempts at one call may.
	changing []bool
}

type workTraits struct {
	// leads has the work, and all those that its answer can lead to with no coordinator.
	leads []*plan.Work
	// private says that neither another saga nor an invariant can tell when it runs.
	private bool
	// solitary adds that its own saga can tell only by its reply.
	solitary bool
	// joinsWhole and sharesOutputs are those of its step.
	joinsWhole, sharesOutputs bool
}

func newIndependence(p *plan.Plan, abstraction sim.Abstraction, private []bool) *independence {
	in := &independence{works: make([][]workTraits, len(p.Definitions))}
	returns := p.FindSQL(func(q *plan.SQL, _ *plan.Node) bool { return len(q.Outputs()) > 0 }) != nil
	returns = returns || slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return len(a.Brings()) > 0 }) || len(p.Scenario.Signals) > 0
	reruns := slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return !a.Node.Absorbs() || a.Node.DualWrites() })
	in.copiesDiffer = returns && reruns || abstraction.Numbered
	// Services that decide alone ask each other, dice go by the count of requests, and a circle of events may never let the others go on.
	simple := !p.Precommits && !p.Random
	for _, def := range p.Definitions {
		in.works[def.Index] = make([]workTraits, len(def.Works))
		in.changing = append(in.changing, slices.ContainsFunc(def.Steps, answersMeanwhile))
		for _, w := range def.Works {
			in.of(w).leads = leads(p, w)
			simple = simple && (w.Action.Step() || !slices.Contains(in.of(w).leads[1:], w))
		}
	}
	ownership, all := serial.NewOwnership(p, p.Ordered(!abstraction.RowOrder)), p.Works()
	for _, a := range p.Actions() {
		if a.Job != nil {
			continue
		}
		// A job may run between any two commits of its service.
		polled := slices.ContainsFunc(p.Jobs, func(job *plan.Action) bool { return job.Node == a.Node })
		for _, w := range []*plan.Work{a.Do, a.Undo, a.Confirm} {
			traits := in.of(w)
			apart := p.Sagas == 1 || private[a.Node.ID] || a.Node != abstraction.Watched && keepsApart(p, ownership, w, all)
			traits.private = simple && !polled && !watched(p, w) && apart
			traits.solitary = traits.private && solitary(p, w)
			traits.joinsWhole = a.Step() && joinsWhole(a) && !slices.ContainsFunc(beside(a), func(o *plan.Action) bool { return !joinsWhole(o) })
			traits.sharesOutputs = a.Step() && slices.ContainsFunc(beside(a), func(o *plan.Action) bool { return shareOutputs(a, o) })
		}
	}
	return in
}

// keepsApart says that a work keeps to its saga's rows. Where steps are prepared, a service commits all of a saga's at once.
func keepsApart(p *plan.Plan, o *serial.Ownership, work *plan.Work, all []*plan.Work) bool {
	return !slices.ContainsFunc(all, func(w *plan.Work) bool {
		return (w == work || p.Prepares && w.Action.Node == work.Action.Node) && !o.KeepsAll(w, all)
	})
}

// answersMeanwhile says that a step may give its coordinator a variable while another call is open.
func answersMeanwhile(step *plan.Action) bool {
	returns := func(w *plan.Work) bool { return w.SQL != nil && len(w.SQL.Outputs()) > 0 }
	return step.Parallel() && len(outputsOf(step)) > 0 || returns(step.Undo) || returns(step.Confirm)
}

func (in *independence) of(w *plan.Work) *workTraits {
	return &in.works[w.Action.Definition.Index][w.Index]
}

func (in *independence) private(w *plan.Work) bool { return in.of(w).private }

func (in *independence) solitary(w *plan.Work) bool { return in.of(w).solitary }

// steady says that each of a coordinator's attempts at a work has the same variables.
func (in *independence) steady(w *plan.Work) bool { return !in.changing[w.Action.Definition.Index] }

// joinsWhole says that no step can begin before this one and all beside it have succeeded. Their replies then commute.
func (in *independence) joinsWhole(step *plan.Action) bool { return in.of(step.Do).joinsWhole }

// sharesOutputs says that a step beside this one returns one of its variables, so that the later reply wins.
func (in *independence) sharesOutputs(step *plan.Action) bool { return in.of(step.Do).sharesOutputs }

// copiesAlike says that it is all one which of two requests for a work comes first.
func (in *independence) copiesAlike(w *plan.Work) bool {
	return !in.copiesDiffer && len(w.Action.Joins) == 0 && !w.Action.Repeats() && w.Action.Await == nil
}

// leads lists a work, and then those that its answer can lead to. That may be the work again.
func leads(p *plan.Plan, from *plan.Work) []*plan.Work {
	reached := []*plan.Work{from}
	for i := 0; i < len(reached); i++ {
		for _, next := range asksFor(p, reached[i]) {
			if !slices.Contains(reached[1:], next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// asksFor lists the works that a service may ask for as it answers one.
func asksFor(p *plan.Plan, w *plan.Work) (next []*plan.Work) {
	a, def := w.Action, w.Action.Definition
	next = slices.Clone(w.Heard)
	if a.Handler == nil && !p.Coordinated() {
		for _, l := range slices.Concat(def.Completed, def.Aborted) {
			next = append(next, l.Handler.Do)
		}
		next = append(next, slices.DeleteFunc(slices.Clone(def.Works), func(o *plan.Work) bool { return o.Action.Handler != nil })...)
	}
	// A timer is for another instant.
	return slices.DeleteFunc(next, func(o *plan.Work) bool { return o.Delay() > 0 })
}

// watched says that an `always` invariant may see when a work commits.
func watched(p *plan.Plan, w *plan.Work) bool {
	return p.FindInvariant(func(inv *plan.Invariant) bool {
		// Such an invariant also waits while any saga has committed in part.
		return inv.Always && (p.Prepares || w.Writes() && inv.Query.Spans(w.Action.Node.Schema))
	}) != nil
}

// beside lists the steps that may run while one does.
func beside(step *plan.Action) []*plan.Action {
	return slices.DeleteFunc(slices.Clone(step.Definition.Steps), func(o *plan.Action) bool { return !step.Beside(o) })
}

// joinsWhole says that whatever follows a step also follows all the steps beside it.
func joinsWhole(step *plan.Action) bool {
	for _, next := range step.Next {
		if slices.ContainsFunc(beside(step), func(o *plan.Action) bool { return next.Follows&o.Bit() == 0 }) {
			return false
		}
	}
	return true
}

func shareOutputs(a, b *plan.Action) bool {
	return slices.ContainsFunc(outputsOf(a), func(name string) bool { return store.IndexOfName(outputsOf(b), name) >= 0 })
}

func outputsOf(step *plan.Action) []string {
	if step.Do.SQL == nil {
		return step.Brings()
	}
	return append(step.Brings(), step.Do.SQL.Tx.Outputs...)
}
