package moment

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// Step is how a step or a handler stands. The zero Tag is one that nobody has asked for.
type Step struct {
	// Action is the first row of a `for_each`, whose Name also has the row that is shown.
	Action *plan.Action
	Name   string
	Tag
}

// Steps lists a saga's steps and handlers. The rows of a `for_each` are one step, which shows the row that matters most.
func (s *Saga) Steps() (steps []Step) {
	for _, a := range s.Definition.Actions {
		switch {
		case a.Hidden() || a.Row > 0:
		case a.Each == nil:
			steps = append(steps, Step{a, a.Name, s.states[a.Index]})
		default:
			steps = append(steps, s.shownRow(a))
		}
	}
	return steps
}

// shownRow is the row that came last or, once that has been undone, the one that was the reason.
func (s *Saga) shownRow(first *plan.Action) Step {
	shown := s.latest[first.Index]
	if shown == nil {
		return Step{Action: first, Name: first.Name}
	}
	refused := slices.IndexFunc(first.Each.Rows, func(row *plan.Action) bool { return s.states[row.Index].Look == Refused })
	if refused >= 0 && s.states[shown.Index].Look == Undone {
		shown = first.Each.Rows[refused]
	}
	return Step{first, first.Name + s.loops.Row(s.Index, shown), s.states[shown.Index]}
}

func (f *folder) foldStep(s *Saga, e *trace.Event) {
	// A signal names the step that it is for, and does not ask for it.
	signal := e.Message != nil && e.Message.Kind == protocol.Signal && !answers(e)
	if e.Work == nil || e.Work.Phase == scenarios.Status || signal || f.Unused(e) {
		return
	}
	a := e.Work.Action
	was := s.states[a.Index]
	if tag := f.stepState(e, was); tag != was && !slices.Contains(s.Parked, e.Work) || e.Kind == trace.Parked {
		f.setStep(s, a, tag)
	}
	if e.Kind == trace.Committed && len(e.Changes) > 0 && a.Undoes != nil && a.Undoes.Step() {
		f.setStep(s, a.Undoes, Tag{Undone, "undone"})
	}
}

func (f *folder) setStep(s *Saga, a *plan.Action, tag Tag) {
	set(f.j, &s.states[a.Index], tag)
	if a.Each != nil {
		set(f.j, &s.latest[a.Each.Rows[0].Index], a)
	}
}
