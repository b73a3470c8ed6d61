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
	if !own.Ordinary() {
		return
	}
	others := c.followers(own)
	if len(others) < 2 {
		return
	}
	var circle []*serial.Saga
	if c.Plan.Sagas <= FewSagas {
		circle = entangled(own, others)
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

// followers lists the ordinary sagas that have retired and come after one, directly or by way of each other. In a crowd, only the nearest.
func (c *overlaps) followers(own *serial.Saga) []*serial.Saga {
	most := FewSagas
	if c.Plan.Sagas > FewSagas {
		most = nearestConflicts
	}
	reached := []*serial.Saga{own}
	for i := 0; i < len(reached) && len(reached) <= most; i++ {
		for _, o := range c.history.after(reached[i]) {
			if o.Ordinary() && len(reached) <= most && !slices.Contains(reached, o) {
				reached = append(reached, o)
			}
		}
	}
	return reached[1:]
}

// entangled lists a saga, and those of its followers that also come before it.
func entangled(own *serial.Saga, others []*serial.Saga) []*serial.Saga {
	return reach(own, others, func(a, b *serial.Saga) bool { return b.Precedes(a) })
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
