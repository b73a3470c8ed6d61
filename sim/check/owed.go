package check

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// unheard lists the handlers whose events have all happened, and which have neither run nor refused.
func (c *liveness) unheard(s *plan.Saga) (handlers []*plan.Action) {
	def, l := s.Definition, c.ledgers.Get(s.Index)
	if len(def.Actions) == len(def.Steps) {
		return nil
	}
	happened := make([]uint64, len(def.Actions))
	note := func(has bool, listeners []plan.Listener) {
		for i := 0; has && i < len(listeners); i++ {
			happened[listeners[i].Handler.Index] |= 1 << listeners[i].Slot
		}
	}
	note(c.Registry.Started(s.Index), def.Started)
	note(l.completed, def.Completed)
	note(l.aborted, def.Aborted)
	for _, w := range def.Works {
		committed := c.ledgers.effect(s.Index, w).committed
		note(committed, w.Done)
		note(!committed && c.Services.Decided(s.Index, w), w.Refused)
	}
	for _, a := range def.Actions {
		if a.Handler != nil && c.isOwed(s.Index, a, happened[a.Index]) {
			handlers = append(handlers, a)
		}
	}
	return handlers
}

// isOwed says that a handler has yet to run or refuse. Happened has a bit for each of its events that has come of the saga's commits.
func (c *liveness) isOwed(saga int32, handler *plan.Action, happened uint64) bool {
	published := c.Registry.Published(saga, handler)
	if handler.Repeats() {
		return !c.cutOff[saga] && published.Without(c.Services.DecidedEvents(saga, handler)) != ""
	}
	for slot := range handler.Handler.On {
		if happened&(1<<slot) == 0 && !published.Has(int32(slot)) {
			return false
		}
	}
	return !c.Services.Decided(saga, handler.Do)
}

// reportUnheard takes a saga that has completed, with nothing left unfinished.
func (c *liveness) reportUnheard(s *plan.Saga) {
	for _, a := range c.unheard(s) {
		c.findings.Report(key(MissingEffect, a.Do), func() (string, []int) {
			ended := c.ledgers.Get(s.Index).ended
			why, events := "it never got "+strings.Join(a.Handler.On, " and "), []int{ended.Event}
			if a.Repeats() {
				why = "it missed one " + a.Handler.On[0] + ", or was given up on it"
			} else if c.Services.Answered(s.Index, a.Do) {
				why = "it was given up"
			}
			if t, troubled := c.troubles[s.Index]; troubled {
				events = append(events, t.Event)
			}
			return fmt.Sprintf("%s completed at %s, but its handler %s never ran in %s: %s.", s.ID, ended.At, a.Name, a.Node.Name, why), events
		}, s.Index)
	}
}

// awaits says that a step waits for its signal, wherever the protocol keeps that.
func (c *liveness) awaits(saga int32, step *plan.Action) bool {
	return step.Await != nil && (c.Services.Awaiting(saga, step) || c.Coordinator.Log(saga).Awaiting(step))
}

// owed is the work for want of which a saga has gone silent, or nil.
func (c *liveness) owed(s *plan.Saga) *plan.Work {
	def := s.Definition
	committed := func(w *plan.Work) bool { return c.ledgers.effect(s.Index, w).committed }
	open := func(w *plan.Work) bool { return !c.Services.Answered(s.Index, w) }
	refused := func(a *plan.Action) bool {
		return !open(a.Do) && !committed(a.Do) && c.ledgers.Get(s.Index).skipped&a.Bit() == 0
	}
	aborting := slices.ContainsFunc(def.Steps, func(a *plan.Action) bool { return refused(a) && !c.ledgers.effect(s.Index, a.Do).prepared })
	if i := slices.IndexFunc(def.Steps, c.Coordinator.Log(s.Index).Hanging); i >= 0 {
		return def.Steps[i].Do
	}
	// The steps before one that awaits may be only prepared, or not have run at all.
	if i := slices.IndexFunc(def.Steps, func(a *plan.Action) bool { return c.awaits(s.Index, a) }); i >= 0 && !aborting {
		return def.Steps[i].Do
	}
	if slices.ContainsFunc(def.Steps, refused) {
		for _, a := range slices.Backward(def.Steps) {
			if committed(a.Do) && a.Undo.SQL != nil && open(a.Undo) {
				return a.Undo
			}
		}
		return nil
	}
	for _, phase := range []scenarios.Phase{scenarios.Do, scenarios.Confirm} {
		for _, a := range def.Steps {
			due := c.ledgers.Get(s.Index).skipped&a.Bit() == 0 && (phase == scenarios.Do || a.Confirm.SQL != nil)
			if due && open(a.Work(phase)) {
				return a.Work(phase)
			}
		}
	}
	if unheard := c.unheard(s); unheard != nil {
		return unheard[0].Do
	}
	for _, a := range def.Actions {
		if a.Handler != nil && (c.Services.MissingEvents(s.Index, a) != "" || refused(a) && len(a.Handler.Refused) == 0) {
			return a.Do
		}
	}
	return nil
}
