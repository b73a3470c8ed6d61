package reduce

import (
	"errors"

	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/service"
	"sagasim/sim/txn"
)

// Retract takes the error of a search. If that says that a reduction has turned out not to hold, it gives the set to begin again with,
// and what stands in the way. Otherwise the obstacle is nil.
func (s Set) Retract(err error) (Set, *sim.Obstacle) {
	if shows, ok := errors.AsType[*txn.TimeShowsError](err); ok {
		s.FrozenClock = false
		return s, &sim.Obstacle{Reduction: frozenClock, Source: *shows.SQL.Source()}
	}
	if excused, ok := errors.AsType[*check.ExcusedUndoError](err); ok {
		s.ForgottenRows = s.ForgottenRows.Without(excused.Do)
		return s, &sim.Obstacle{Reduction: forgottenRows, Source: *excused.Do.SQL.Source()}
	}
	if refused, ok := errors.AsType[*service.RefusedError](err); ok {
		s.Unrefused = s.Unrefused.Without(refused.Work)
		return s, &sim.Obstacle{Reduction: noRefusals, Source: *refused.Work.SQL.Source()}
	}
	return s, nil
}
