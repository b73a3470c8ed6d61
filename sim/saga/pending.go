package saga

import (
	"iter"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
)

// Retain notes one more message or timer of a saga. A saga is under way for as long as it has any, or is parked.
func (r *Registry) Retain(index int32) { r.records[index].pending++ }

// Release notes that one of a saga's messages or timers is gone.
func (r *Registry) Release(index int32) {
	r.records[index].pending--
	if r.records[index].pending == 0 {
		r.idle = append(r.idle, index)
	}
}

// Pending counts a saga's messages and timers.
func (r *Registry) Pending(index int32) int { return int(r.records[index].pending) }

// Idle yields the sagas that the move in hand has left with nothing to do.
func (r *Registry) Idle() iter.Seq[*plan.Saga] {
	return func(yield func(*plan.Saga) bool) {
		for _, index := range r.idle {
			s := r.live.Get(index)
			if s.saga != nil && s.parked == 0 && r.Pending(index) == 0 && !yield(s.saga) {
				break
			}
		}
		r.idle = r.idle[:0]
	}
}

// TimerID stands for a saga's timer that can be cancelled. It is zero while there is none.
type TimerID uint64

// Is says that a timer on the agenda is this one, and so has not been cancelled.
func (id TimerID) Is(timer *kernel.Entry) bool { return uint64(id) == timer.Seq }

// SetTimer schedules a timer in place of the one that id stands for.
func (r *Registry) SetTimer(id *TimerID, timer kernel.Entry) {
	r.CancelTimer(id, timer.Saga)
	if timer.At == scenarios.Forever {
		return
	}
	*id = TimerID(timer.Seq)
	r.Retain(timer.Saga)
	r.kernel.Schedule(timer)
}

// CancelTimer cancels the timer that id stands for, if there is one.
func (r *Registry) CancelTimer(id *TimerID, index int32) {
	if *id != 0 {
		*id = 0
		r.Release(index)
	}
}
