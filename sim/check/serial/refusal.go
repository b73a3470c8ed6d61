package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// A refusal from which its saga goes on is an answer like any other. So it has a footprint, and a replay asks again.

// GoesOn says that a saga has something to do about a work's refusal, other than to abort.
func (c *Contention) GoesOn(w *plan.Work) bool {
	a := w.Action
	switch {
	case a.Handler == nil || w.MustSucceed:
		return w == a.Do && a.Catch != ""
	case len(w.Refused) == 0:
		// A saga just does without such a handler, unless it needs that to complete.
		return !c.leadsTo(w, scenarios.Completed)
	}
	leadsTo := func(end scenarios.Outcome) bool {
		return slices.ContainsFunc(w.Refused, func(l plan.Listener) bool { return c.leadsTo(l.Handler.Do, end) })
	}
	return !leadsTo(scenarios.Aborted) || leadsTo(scenarios.Completed)
}

// leadsTo says that a work, or a handler that comes after it, gives its saga some outcome.
func (c *Contention) leadsTo(w *plan.Work, end scenarios.Outcome) bool {
	def := w.Action.Definition
	return slices.ContainsFunc(def.Actions, func(o *plan.Action) bool {
		return o.Handler != nil && o.Handler.End == end && c.orders[def.Index][w.Index][o.Do.Index]
	})
}

// refusalScopes gives what such refusals can have looked at.
func (c *Contention) refusalScopes(all []*scope) (looks []*scope) {
	for _, s := range all {
		if s.index >= 0 && c.GoesOn(s.work) {
			if look := s.asRefused(); look.Scans {
				looks = append(looks, look)
			}
		}
	}
	return looks
}

// asRefused is a scope that writes nothing, and depends on all that a constraint may look at.
func (s *scope) asRefused() *scope {
	t, look := s.table, *s
	clashes := s.Inserts && (t.Entangled.Any() || t.Serial >= 0 && !s.Numbered) || s.Set.And(t.Entangled).Any()
	look.refusal, look.bounded, look.Access = true, store.Columns{}, store.Access{Scope: store.Scope{Scans: s.Scans || clashes, Depends: s.Depends}}
	if s.Writes() {
		look.Depends = look.Depends.Or(t.Constrained())
	}
	// A refusal does not tell what its earlier statements returned.
	look.Pins = slices.DeleteFunc(slices.Clone(s.Pins), func(pin store.Pin) bool {
		return pin.Param >= 0 && !s.statement.Given(pin.Param) || clashes && !t.InEveryKey(pin.Column, s.Numbered)
	})
	look.owners = slices.DeleteFunc(slices.Clone(s.owners), func(own owner) bool {
		return !slices.ContainsFunc(look.Pins, func(pin store.Pin) bool { return pin.Column == own.column })
	})
	return &look
}

// grantRefusals has the replays take for given those that may be needless: of a saga that did not complete or, unless the trial is strict,
// beside one that aborted.
func (t *trial) grantRefusals(strict bool) {
	aborted := slices.ContainsFunc(t.sagas, func(s *Saga) bool { return s.Outcome == scenarios.Aborted })
	for _, c := range t.all {
		if c.verdict() == refused && (t.saga(c.Saga).Outcome != scenarios.Completed || aborted && !strict) {
			t.given = append(t.given, c)
		}
	}
}

// turnedRound objects to a work of a completed saga that is refused in the run or in a serial order, and succeeds in the other.
// Unless any will do, it leaves aside one that has changed places with a rival: that only says which saga got which share.
func (t *trial) turnedRound(serial *replay, anyWillDo bool) *objection {
	for _, c := range t.commits {
		lost, won := t.actual, serial
		if lost.verdictOf(c) != refused {
			lost, won = won, lost
		}
		if lost.verdictOf(c) != refused || won.turnOf(c) == nil || t.saga(c.Saga).Outcome != scenarios.Completed {
			continue
		}
		if anyWillDo || !changesPlaces(c, lost, won) {
			return &objection{ground: onAnswer, commit: c, turned: true}
		}
	}
	return nil
}

// changesPlaces says that a work which is refused in one replay goes through there once its rivals come away as empty as in the other.
func changesPlaces(c *Commit, lost, won *replay) bool {
	again := lost.script
	again.real = false
	for _, u := range lost.turns {
		verdict, there := won.verdictOf(u.Commit), won.turnOf(u.Commit)
		if u.Saga != c.Saga && (verdict == refused || there != nil && u.result.Altered && !there.result.Altered) {
			again.outdone = append(again.outdone, detour{u.Commit, verdict})
		}
	}
	return again.outdone != nil && lost.play(again).turnOf(c) != nil
}
