package moment

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// Shared counts the lines with which the diagrams of two runs both begin.
// Two designs differ in their plumbing long before they differ in their story.
func (r *Run) Shared(other *Run) int {
	n := 0
	for n < min(len(r.Lines), len(other.Lines)) && r.gist(r.Lines[n]) == other.gist(other.Lines[n]) {
		n++
	}
	return n
}

// Parting is the first beat that shows something which another run does not, or the end.
func (r *Run) Parting(other *Run) int {
	shared := r.Shared(other)
	if i := slices.IndexFunc(r.Beats, func(b Beat) bool { return b.Lines > shared }); i >= 0 {
		return i
	}
	return len(r.Beats) - 1
}

// SameStory says that the diagrams of two runs are the same.
func (r *Run) SameStory(other *Run) bool {
	return len(r.Lines) == len(other.Lines) && r.Shared(other) == len(r.Lines)
}

// Together lists the cursors of two runs as they go by one clock. Each step moves the one whose next beat is the earlier, or both.
func Together(a, b *Run) [][2]int {
	steps := [][2]int{{0, 0}}
	for at := steps[0]; at[0] < len(a.Beats)-1 || at[1] < len(b.Beats)-1; steps = append(steps, at) {
		due := [2]scenarios.Duration{a.dueAfter(at[0]), b.dueAfter(at[1])}
		for side := range at {
			if due[side] <= due[1-side] {
				at[side]++
			}
		}
	}
	return steps
}

func (r *Run) dueAfter(beat int) scenarios.Duration {
	if beat == len(r.Beats)-1 {
		return scenarios.Forever
	}
	return r.Beats[beat+1].At
}

type gist struct {
	at       scenarios.Duration
	saga     int32
	from, to string
	message  string
	tag      Tag
	// changes is the hash of what its events have done to the data.
	changes store.Hash
}

func (r *Run) gist(l Line) gist {
	var changes store.Hash
	for _, e := range r.Events[l.First : l.Last+1] {
		for _, c := range e.Changes {
			changes = changes.Then(store.HashOf(c.New))
		}
	}
	return gist{l.At, l.Saga, r.Name(l.From), r.Name(l.To), l.Label, l.Tag, changes}
}
