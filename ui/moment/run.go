// Package moment turns a run's trace into what a screen shows, at any point of it.
// The trace is folded once, into a journal of swaps. Going forward or back repeats those swaps, and does nothing else.
package moment

import (
	"context"
	"sort"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// MaxEvents is where the recording of a huge scenario stops.
const MaxEvents = 200_000

// Run is a recorded run, and the Moment at its cursor.
type Run struct {
	trace.Teller
	Moment
	// Result is nil if the recording stopped at MaxEvents.
	Result *sim.Result
	// Beats are the places where the cursor can rest. The first is the start, and the last the end.
	Beats []Beat
	// Lines are the whole run's sequence diagram, and Lanes the nodes that it shows.
	Lines []Line
	Lanes []plan.NodeID
	// Played counts the events after each of the first moves, and so after each line of `moves` before a timed one.
	Played []int
	// Transactions has those that took time, by the indexes of their events.
	Transactions map[int]*trace.Transaction

	cursor  int
	journal journal
	parts   map[*trace.Finding][]Part
}

// Beat is a step with something to see, together with the plumbing before it.
type Beat struct {
	At scenarios.Duration
	// Events and Lines count those up to the end of the beat.
	Events, Lines int
	// Saga is the one that it concerns, if any.
	Saga  int32
	Found bool
	// Running counts the sagas that are running after it.
	Running int

	swaps int
}

// Moment is how everything stands after a beat.
type Moment struct {
	// Tables has the services' tables, and then the books that the design keeps.
	Tables []*Table
	// Sagas are those that have been launched, and Outcomes counts them in the order of Outcomes.
	Sagas    []*Saga
	Outcomes [len(Outcomes)]int
	Down     []plan.NodeID
	Findings []*trace.Finding

	flights []*Flight
	// drafts are the rows that are not yet committed.
	drafts []*Row
	// holders has, for each row that is ever locked, a saga for each lock on it.
	holders map[*Row]*[]int32
}

// Record plays a scenario, and gives its run with the cursor at the start.
func Record(ctx context.Context, sc *scenarios.Scenario) (*Run, error) {
	r := &Run{parts: map[*trace.Finding][]Part{}}
	return r, Replay(ctx, sc, sim.Options{Audit: true, Advise: true}, 0, func(w *sim.World) error {
		err := playTo(ctx, w, MaxEvents, func() {
			if len(r.Played) < len(sc.Moves) {
				r.Played = append(r.Played, len(w.Trace().Events))
			}
		})
		if r.Teller = w.Trace().Teller(); err == nil && (w.Over() || w.Err() != nil) {
			r.Result, err = w.Run()
		}
		if err == nil {
			err = r.fold()
		}
		if err == nil {
			r.Seek(0)
		}
		return err
	})
}

// Cursor is the index of the current beat.
func (r *Run) Cursor() int { return r.cursor }

// Beat is the current one.
func (r *Run) Beat() Beat { return r.Beats[r.cursor] }

// AtEnd says that the cursor is on the last beat.
func (r *Run) AtEnd() bool { return r.cursor == len(r.Beats)-1 }

// Seek moves the cursor to a beat, or as near to it as there is one.
func (r *Run) Seek(beat int) {
	from := r.Beat().swaps
	r.cursor = max(0, min(beat, len(r.Beats)-1))
	r.journal.travel(from, r.Beat().swaps)
}

// BeatOf is the beat that holds an event.
func (r *Run) BeatOf(event int) int {
	return sort.Search(len(r.Beats)-1, func(i int) bool { return r.Beats[i].Events > event })
}

// Step is the events of the current beat's own step.
func (r *Run) Step() []trace.Event {
	if r.cursor == 0 {
		return nil
	}
	events := r.Events[r.Beats[r.cursor-1].Events:r.Beat().Events]
	return events[sort.Search(len(events), func(i int) bool { return events[i].Move == events[len(events)-1].Move }):]
}

// Name is a node's, and empty for Nowhere.
func (r *Run) Name(id plan.NodeID) string {
	if id == plan.Nowhere {
		return ""
	}
	return r.Plan.Nodes[id].Name
}

// Title is a node's name, which says if it is external.
func (r *Run) Title(id plan.NodeID) string {
	if r.Plan.Nodes[id].External {
		return r.Name(id) + " (external)"
	}
	return r.Name(id)
}

// Written lists the rows that the current beat wrote, once for each write.
func (r *Run) Written() (rows []*Row) {
	for _, s := range r.journal[r.Beats[max(0, r.cursor-1)].swaps:r.Beat().swaps] {
		if c, ok := s.(*change[Row]); ok {
			rows = append(rows, c.place)
		}
	}
	return rows
}
