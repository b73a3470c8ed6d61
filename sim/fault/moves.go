package fault

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
)

// BeginMove takes the faults that the next move brings, and whether anybody wants to know which others could have struck.
func (in *Injector) BeginMove(chosen Chosen, offers bool) {
	in.chosen, in.struck, in.offer = chosen, 0, Offer{}
	in.choosing = offers || chosen[0].Kind != ""
}

// EndMove gives the faults that could have struck the move, and says whether all of its own did.
func (in *Injector) EndMove() (offer Offer, struck bool) {
	struck = in.struck == in.chosen.Count()
	in.struck, in.choosing = len(in.chosen), false
	return in.offer, struck
}

// take gives the move's next fault if it is of this kind and aims at this message, and else nil.
func (in *Injector) take(kind scenarios.FaultKind, always bool, m *protocol.Message) *Choice {
	if in.struck == len(in.chosen) {
		return nil
	}
	next := &in.chosen[in.struck]
	if next.Kind != kind || next.Always != always || next.Step > 0 && (m.Work == nil || next.Step != stepOf(m.Work)) {
		return nil
	}
	in.struck++
	in.kernel.Progress()
	return next
}

// moveSource has the single faults that a search or a line of `moves` chooses. A node that one of them crashes restarts at once.
type moveSource struct{ *Injector }

func (s moveSource) strike(kind scenarios.FaultKind, m *protocol.Message, _ int32) *Hit {
	if !s.choosing {
		return nil
	}
	if Reaches(s.plan, kind, m) {
		s.offer.once |= setOf(kind)
	}
	if kind == scenarios.Error && s.plan.OneTransaction() && m.Work.Action.Step() && stepOf(m.Work) >= secondStep {
		s.offer.steps |= 1 << (stepOf(m.Work) - secondStep)
	}
	choice := s.take(kind, false, m)
	if choice == nil {
		return nil
	}
	return &Hit{Kind: choice.Kind, Point: choice.Point, Holds: choice.Kind == scenarios.Delay || choice.Kind == scenarios.Duplicate}
}
