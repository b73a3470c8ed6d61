package check

import (
	"slices"

	"sagasim/sim/plan"
)

// beforePivot says that moving an action past the pivot would change something: it is a step before it, and the protocol heeds it.
func beforePivot(p *plan.Plan, a *plan.Action) bool {
	return !p.Atomic() && a.Job == nil && a.Step() && !a.Hidden() && !a.PastPivot && a != a.Definition.Pivot
}

// AnyMovable says that some step could be moved past the pivot to some effect.
func AnyMovable(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return beforePivot(p, a) })
}

// movable says that of the step with a name.
func movable(p *plan.Plan, step string) bool {
	return slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return a.Name == step && beforePivot(p, a) })
}

// movableBeside says it of a step whose write a reader may see before its own undo takes that back.
func movableBeside(p *plan.Plan, reader string) bool {
	r := actionNamed(p, reader)
	return r != nil && slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool {
		return a.Node == r.Node && beforePivot(p, a) && a.Undo.Writes()
	})
}

// orPastPivot is a clause to add to a step's advice, or empty.
func orPastPivot(p *plan.Plan, step string) string {
	if !movable(p, step) {
		return ""
	}
	return ", or moving it past the pivot"
}
