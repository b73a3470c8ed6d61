package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

func init() {
	register(scenarios.RoutingSlip, protocol{
		Traits: plan.Traits{
			Legend: "No coordinator: one message lists the steps, and goes round.",
			Driver: plan.ByServices, Compensates: true, Routed: true, CarriesDeadline: true,
		},
		forward: routeSlip,
	})
}

// routeSlip sends the one message on: through the steps in file order and then their confirms or, after a refusal, back along its log.
// The work that it asks for says what remains, and its log is the earlier steps that it has not skipped.
func routeSlip(o *Output, slip *Message, verdict Verdict, template *Message) {
	step := slip.Work.Action
	def, next := step.Definition, lastRow(step, template).Index+1
	switch phase := slip.Work.Phase; {
	case phase == scenarios.Undo || verdict == Refused:
		sendSlipBack(o, def, step.Index, template)
	case phase == scenarios.Confirm:
		o.confirmNext(def, step.Index+1, template)
	case next == len(def.Steps):
		o.confirmNext(def, 0, template)
	default:
		o.request(def.Steps[next].Do, template)
	}
}

// sendSlipBack asks for the last undo in the log before a step. With none left, the saga is aborted.
func sendSlipBack(o *Output, def *plan.Definition, before int, template *Message) {
	for _, step := range slices.Backward(def.Steps[:before]) {
		if step.HasUndo() && template.Skipped&step.Bit() == 0 {
			o.request(step.Undo, template)
			return
		}
	}
	o.Finish(def, scenarios.Aborted, template)
}
