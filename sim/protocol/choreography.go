package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// choreograph passes a saga on from one service to the next. No node keeps its state: the message is all there is.
func (o *Output) choreograph(request *Message, verdict Verdict, from *Message) {
	a := request.Work.Action
	saga := a.Definition
	switch phase := request.Work.Phase; {
	case phase == scenarios.Undo:
		o.undoNext(saga.Steps[:a.Index], saga.Steps[request.Origin], from)
	case phase == scenarios.Confirm:
		o.confirmNext(saga, saga.Steps[a.Index+1:], from)
	case verdict == Refused:
		o.undoNext(saga.Steps, a, from)
	case len(a.Next) == 0:
		o.confirmNext(saga, saga.Steps, from)
	default:
		for _, next := range a.Next {
			o.request(next.Do, from).Slot = uint8(slices.Index(next.After, a))
		}
	}
}

// undoNext asks for the last undo among steps. Steps that follow the refused one cannot have run.
func (o *Output) undoNext(steps []*plan.Action, refused *plan.Action, from *Message) {
	for _, a := range slices.Backward(steps) {
		if a != refused && a.Follows&refused.Bit() == 0 {
			o.request(a.Undo, from).Origin = uint8(refused.Index)
			return
		}
	}
	o.Finish(refused.Definition, scenarios.Aborted, from)
}

func (o *Output) confirmNext(saga *plan.Definition, steps []*plan.Action, from *Message) {
	for _, a := range steps {
		if a.Confirm.SQL != nil && from.Skipped&a.Bit() == 0 {
			o.request(a.Confirm, from)
			return
		}
	}
	o.Finish(saga, scenarios.Completed, from)
}

// CancelAtDeadline sends a choreography's cancel to the one step that can still say whether the saga goes through.
func (o *Output) CancelAtDeadline(saga *plan.Definition, run int32, vars *plan.Vars) {
	target := saga.Pivot
	if target == nil {
		target = saga.Steps[len(saga.Steps)-1]
	}
	o.request(target.Do, &Message{Saga: run, From: saga.First.Node.ID, Vars: vars}).Kind = Cancel
}
