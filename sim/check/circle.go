package check

import (
	"fmt"
	"slices"

	"sagasim/sim/check/serial"
)

// largestCircle is the most sagas that are replayed together, in every order.
const largestCircle = 5

// judgeCircle judges a saga with those that come both after and before it by way of others. No two of them need cross.
func (c *overlaps) judgeCircle(own *serial.Saga, near []*serial.Saga) {
	others := slices.DeleteFunc(slices.Clone(near), func(o *serial.Saga) bool { return !o.Retired() || !o.Ordinary() })
	if len(others) < 2 || !own.Ordinary() {
		return
	}
	var circle []*serial.Saga
	if c.Plan.Sagas <= fewSagas {
		circle = entangled(own, others)
	} else {
		others = others[:min(len(others), nearestConflicts)]
	}
	if circle == nil || len(circle) > largestCircle {
		circle = shortestCircle(own, others)
	}
	switch {
	case len(circle) > largestCircle:
		c.verdicts.Incomplete = fmt.Sprintf("%d sagas come before each other in a circle, past the limit of %d that are judged together", len(circle), largestCircle)
	case len(circle) > 2:
		c.report(c.judge.Circle(circle, near))
	}
}

// entangled lists a saga, and all that it both leads to and follows from.
func entangled(own *serial.Saga, others []*serial.Saga) []*serial.Saga {
	after := reach(own, others, (*serial.Saga).Precedes)
	return reach(own, after[1:], func(a, b *serial.Saga) bool { return b.Precedes(a) })
}

// reach lists a saga, and then those that it leads to, the nearest first.
func reach(from *serial.Saga, others []*serial.Saga, leads func(a, b *serial.Saga) bool) []*serial.Saga {
	reached := []*serial.Saga{from}
	for i := 0; i < len(reached); i++ {
		for _, o := range others {
			if !slices.Contains(reached, o) && leads(reached[i], o) {
				reached = append(reached, o)
			}
		}
	}
	return reached
}

// shortestCircle finds sagas of which each comes wholly before the next, and the last before the first. It gives nil if there are none.
func shortestCircle(own *serial.Saga, others []*serial.Saga) []*serial.Saga {
	leads := func(a, b *serial.Saga) bool { return a.Precedes(b) && !b.Precedes(a) }
	reached := reach(own, others, leads)
	end := slices.IndexFunc(reached, func(s *serial.Saga) bool { return leads(s, own) })
	if end < 0 {
		return nil
	}
	circle := []*serial.Saga{reached[end]}
	for last := reached[end]; last != own; circle = append(circle, last) {
		last = reached[slices.IndexFunc(reached, func(s *serial.Saga) bool { return leads(s, last) })]
	}
	return circle
}
