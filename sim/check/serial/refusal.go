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
	if a.Handler == nil || len(w.Refused) == 0 {
		return w == a.Do && a.Catch != ""
	}
	leadsTo := func(end scenarios.Outcome) bool {
		return slices.ContainsFunc(a.Definition.Actions, func(o *plan.Action) bool {
			reaches := func(l plan.Listener) bool { return c.orders[a.Definition.Index][l.Handler.Do.Index][o.Do.Index] }
			return o.Handler != nil && o.Handler.End == end && slices.ContainsFunc(w.Refused, reaches)
		})
	}
	return !leadsTo(scenarios.Aborted) || leadsTo(scenarios.Completed)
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

// turnedRound finds a work of a completed saga that is refused in the run or in a serial order, and succeeds in the other.
// Unless any will do, it leaves aside one that claims the last of something: that only says which saga got which share.
func (t *trial) turnedRound(serial *replay, anyWillDo bool) *Commit {
	for _, c := range t.commits {
		was, would := t.actual.verdictOf(c), serial.verdictOf(c)
		u := t.actual.turnOf(c)
		if u == nil {
			u = serial.turnOf(c)
		}
		if u == nil || was != refused && would != refused || t.saga(c.Saga).Outcome != scenarios.Completed {
			continue
		}
		if again := t.ask(c, u.result.Next, c.Work.SQL.Tx, u.args); anyWillDo || again == nil || !again.Refused() {
			return c
		}
	}
	return nil
}
