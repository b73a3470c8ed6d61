package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

func init() {
	register(scenarios.Choreography, protocol{
		Traits: plan.Traits{
			Legend: "No coordinator: each step's event sets off the next.",
			Driver: plan.ByServices, Compensates: true, Joins: true,
		},
		forward: choreograph,
	})
}

// choreograph makes each step's event the request of those that follow it. No node keeps the saga's state: the message is all there is.
func choreograph(o *Output, request *Message, verdict Verdict, template *Message) {
	a := request.Work.Action
	steps := a.Definition.Steps
	switch phase := request.Work.Phase; {
	case phase == scenarios.Undo:
		undoNext(o, steps[:a.Index], steps[request.Origin], template)
	case phase == scenarios.Confirm:
		o.confirmNext(a.Definition, a.Index+1, template)
	case verdict == Refused:
		undoNext(o, steps, a, template)
	default:
		doNext(o, lastRow(a, template), template)
	}
}

func doNext(o *Output, done *plan.Action, template *Message) {
	if len(done.Next) == 0 {
		o.confirmNext(done.Definition, 0, template)
	}
	for _, next := range done.Next {
		m := o.request(next.Do, template)
		m.Slot = uint8(slices.Index(next.After, done))
	}
}

// undoNext asks for the last undo among steps. Steps that follow the refused one cannot have run.
func undoNext(o *Output, steps []*plan.Action, refused *plan.Action, template *Message) {
	for _, a := range slices.Backward(steps) {
		neverRan := (a.Row > 0 || a.Catch != "") && template.Skipped&a.Bit() != 0
		if a != refused && a.Follows&refused.Bit() == 0 && !neverRan {
			m := o.request(a.Undo, template)
			m.Origin = uint8(refused.Index)
			return
		}
	}
	o.Finish(refused.Definition, scenarios.Aborted, template)
}
