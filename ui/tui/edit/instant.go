package edit

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"sagasim/scenarios"
)

// instant is a stamp that can be compared.
type instant struct {
	at    scenarios.Duration
	steps int
}

// instantOf reads the stamp with which a text begins, if it has one.
func instantOf(text string) (when instant, timed bool) {
	words := strings.Fields(text)
	if len(words) == 0 || words[0][0] != '@' {
		return when, false
	}
	at, steps, counted := strings.Cut(words[0][1:], "+")
	// The engine has read these lines already.
	when.at, _ = scenarios.ParseDuration(at)
	if when.steps, _ = strconv.Atoi(steps); !counted {
		when.steps = math.MaxInt
	}
	return when, true
}

func (i instant) before(o instant) bool {
	return cmp.Or(cmp.Compare(i.at, o.at), cmp.Compare(i.steps, o.steps)) < 0
}

func (p Point) now() instant {
	now, _ := instantOf(p.stamp(p.past))
	return now
}

// instantBefore is when the step of event i is about to be made.
func (p Point) instantBefore(i int) instant {
	when, _ := instantOf(p.Stamp(i))
	when.steps--
	return when
}
