package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// ChangingRetries is how many attempts an untimed run follows while each changes data. One that has done so as often will never stop.
const ChangingRetries = 16

// Backoff is the pause after a work's n-th attempt.
func Backoff(d *scenarios.Design, n int32) scenarios.Duration {
	pause := d.Backoff
	for ; n > 1 && pause > 0 && pause < d.BackoffMax && pause < scenarios.Forever/4; n-- {
		pause *= 2
	}
	return min(pause, d.BackoffMax)
}

// Parks says that a work whose retries are used up goes to a person, and is not dropped.
func Parks(work *plan.Work) bool {
	a := work.Action
	return a.GiveUp == scenarios.Ticket || a.GiveUp == scenarios.Degrade || a == a.Definition.Pivot && work.Phase == scenarios.Do
}

// RetriesTimeout says that a coordinator may ask again for a work that has timed out. Locks are too dear to hold for that.
func RetriesTimeout(p *plan.Plan, work *plan.Work) bool { return work.Recovery || !p.Prepares }
