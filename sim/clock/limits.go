// Package clock finds the moments at which SQL that reads the clock begins to behave otherwise. It asks SQLite, at many times.
package clock

import (
	"slices"
	"sort"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Question is some SQL of a saga, in one state of its database.
type Question struct {
	DB   *store.DB
	Data *store.State
	SQL  *plan.SQL
	// Args may be those of any time.
	Args store.Args
}

// A value that takes more than fewValues over time follows the clock, as a stamp does, and marks no limit.
// SQL that changes its mind daily would have limits without end, so only the first maxLimits count.
const (
	fewValues = 4
	maxLimits = 4
)

// place is where a value stands in a result. Change -1 is the statement's first row, and column -1 whether there is such a row at all.
type place struct{ statement, change, column int }

// behaviour is all that SQL does at one time. It is empty for a refusal.
type behaviour map[place]store.Value

// Holds says that the SQL goes through at a time.
func (q Question) Holds(at scenarios.Duration) bool { return q.result(at) != nil }

func (q Question) result(at scenarios.Duration) *store.Result {
	res, err := q.DB.Run(q.Data, q.SQL.Tx, q.SQL.At(q.Args, at))
	if err != nil || res.Refused() {
		return nil
	}
	return res
}

func (q Question) behaviour(at scenarios.Duration) behaviour {
	b, res := behaviour{}, q.result(at)
	if res == nil {
		return b
	}
	note := func(statement, change int, row store.Row) {
		b[place{statement, change, -1}] = store.Int(int64(min(1, len(row))))
		for column, v := range row.Values() {
			b[place{statement, change, column}] = v
		}
	}
	for i, reply := range res.Replies {
		note(i, -1, reply.First)
		for j, c := range reply.Changes {
			note(i, j, c.New)
		}
	}
	return b
}

// Limits lists the first moments at which the SQL is refused, meets other rows or comes to another verdict than a millisecond before.
// Near is about now, from where the spans that it names are counted too.
func (q Question) Limits(near scenarios.Duration) (limits []scenarios.Duration) {
	probes := q.probes(0, near)
	seen, values := make([]behaviour, len(probes)), map[place][]store.Value{}
	for i, at := range probes {
		seen[i] = q.behaviour(at)
		for p, v := range seen[i] {
			if known := values[p]; len(known) <= fewValues && !slices.Contains(known, v) {
				values[p] = append(known, v)
			}
		}
	}
	alike := func(a, b behaviour) bool {
		for p, v := range a {
			if len(values[p]) <= fewValues && b[p] != v {
				return false
			}
		}
		return len(a) == len(b)
	}
	for i := 1; i < len(probes); i++ {
		for from, was := probes[i-1], seen[i-1]; !alike(was, seen[i]) && from < probes[i] && len(limits) < maxLimits; {
			from = first(from, probes[i], func(at scenarios.Duration) bool { return !alike(was, q.behaviour(at)) })
			limits, was = append(limits, from), q.behaviour(from)
		}
	}
	return limits
}

// Opens gives the first moment after now at which a guard that fails now holds, or Forever.
func (q Question) Opens(now scenarios.Duration) scenarios.Duration {
	last := now - now%scenarios.Millisecond
	if q.Holds(last) {
		return scenarios.Forever
	}
	for _, at := range q.probes(last, last) {
		if q.Holds(at) {
			return first(last, at, q.Holds)
		}
		last = at
	}
	return scenarios.Forever
}

// OpensAt says that a guard comes true at just that moment.
func (q Question) OpensAt(at scenarios.Duration) bool {
	return at != scenarios.Forever && q.Holds(at) && !q.Holds(at-scenarios.Millisecond)
}

// HoldsInTheEnd says that a guard holds at the last time that is asked about.
func (q Question) HoldsInTheEnd() bool { return q.Holds(farthest) }

// first finds by halving the millisecond after from at which something comes true. It is true at to.
func first(from, to scenarios.Duration, reached func(scenarios.Duration) bool) scenarios.Duration {
	steps := int((to - from) / scenarios.Millisecond)
	at := func(step int) scenarios.Duration { return from + scenarios.Duration(step+1)*scenarios.Millisecond }
	return min(to, at(sort.Search(steps, func(step int) bool { return reached(at(step)) })))
}
