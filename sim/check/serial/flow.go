package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// verdict is how a work has gone.
type verdict uint8

const (
	// unasked is also that of a work which waits for good.
	unasked verdict = iota
	succeeded
	refused
	skipped
)

// stops says that a step with this verdict keeps those after it from running.
func (v verdict) stops(step *plan.Action) bool {
	return v == unasked || v == refused && step.Catch == ""
}

// flow is what some verdicts of a saga's works call for, by its definition alone. It knows of no fault, and so
// a replay only goes by where its own flow differs from that of the run.
type flow struct {
	*Saga
	plan *plan.Plan
	// tried counts the verdicts of each work, and first has the first of them. done says that it has succeeded.
	tried []int
	first []verdict
	done  []bool
	// stopped has a bit for each step that keeps those after it from running.
	stopped uint64
	// heard counts the events that have come, by handler and place in its `on`.
	heard map[event]int
	// ends has the outcomes that handlers have given the saga.
	ends []scenarios.Outcome
	// failed says that a handler has left no commit in the run, though it was called for. It is taken for refused.
	failed func(*plan.Action) bool
}

type event struct {
	handler *plan.Action
	slot    int
}

// newFlow begins with the events that no work of the saga publishes.
func newFlow(p *plan.Plan, s *Saga, failed func(*plan.Action) bool) *flow {
	def, works := s.Definition, len(s.Definition.Works)
	f := &flow{Saga: s, plan: p, tried: make([]int, works), first: make([]verdict, works), done: make([]bool, works), heard: map[event]int{}, failed: failed}
	f.publish(def.Started)
	switch s.Outcome {
	case scenarios.Completed:
		f.publish(def.Completed)
	case scenarios.Aborted:
		f.publish(def.Aborted)
	}
	for _, i := range p.Sendings(s.Index) {
		f.publish(def.Listeners(p.Scenario.Signals[i].Name))
	}
	f.publish(s.Summons)
	return f
}

// take goes on with a work's verdict.
func (f *flow) take(w *plan.Work, v verdict) {
	a := w.Action
	if a.Step() && w == a.Do && v.stops(a) {
		f.stopped |= a.Bit()
	}
	if v == unasked {
		return
	}
	if f.tried[w.Index]++; f.tried[w.Index] == 1 {
		f.first[w.Index] = v
	}
	f.done[w.Index] = f.done[w.Index] || v == succeeded
	switch {
	case passive(a):
	case v == succeeded:
		f.succeed(w)
	case v == refused:
		f.publish(w.Refused)
	}
}

// passive says that an action is a handler which succeeds whenever it is called for, and may do so with no commit.
func passive(a *plan.Action) bool {
	return a.Handler != nil && (a.Undoes != nil || a.Do.SQL == nil && a.Wait == nil)
}

func (f *flow) succeed(w *plan.Work) {
	if h := w.Action.Handler; h != nil && h.End != "" {
		f.ends = append(f.ends, h.End)
	}
	f.publish(w.Done)
}

func (f *flow) publish(listeners []plan.Listener) {
	for _, l := range listeners {
		before := f.occasions(l.Handler)
		f.heard[event{l.Handler, int(l.Slot)}]++
		switch {
		case f.occasions(l.Handler) == before:
		case passive(l.Handler):
			f.succeed(l.Handler.Do)
		case f.failed(l.Handler):
			f.publish(l.Handler.Do.Refused)
		}
	}
}

// occasions is how often a handler has had all its events, as far as it runs for each.
func (f *flow) occasions(handler *plan.Action) int {
	if handler.Repeats() {
		return f.heard[event{handler, 0}]
	}
	for slot := range handler.Handler.On {
		if f.heard[event{handler, slot}] == 0 {
			return 0
		}
	}
	return 1
}

// calls is how often a work's SQL is called for.
func (f *flow) calls(w *plan.Work) int {
	a := w.Action
	switch {
	case a.Handler != nil && w == a.Do && (a.Undoes == nil || !a.Node.Barrier || f.done[a.Undoes.Do.Index]):
		return f.occasions(a)
	case a.Step() && f.callsStep(w):
		return 1
	}
	return 0
}

func (f *flow) callsStep(w *plan.Work) bool {
	step := w.Action
	switch w.Phase {
	case scenarios.Do:
		if f.plan.Routed || f.plan.Atomic() {
			return f.stopped&(step.Bit()-1) == 0
		}
		return f.stopped&step.Follows == 0
	case scenarios.Undo:
		saidNo := f.first[step.Do.Index] == refused && step.Catch == ""
		all := f.plan.Design.UndoRefused && f.plan.Coordinated() && !step.Node.Barrier
		return f.Outcome != scenarios.Completed && (f.done[step.Do.Index] || saidNo && all)
	}
	return w == step.Confirm && f.Outcome != scenarios.Aborted && f.done[step.Do.Index]
}

// endsLike says that the handlers of two flows end their saga the same way.
func (f *flow) endsLike(o *flow) bool {
	return !slices.ContainsFunc([]scenarios.Outcome{scenarios.Completed, scenarios.Aborted}, func(end scenarios.Outcome) bool {
		return slices.Contains(f.ends, end) != slices.Contains(o.ends, end)
	})
}
