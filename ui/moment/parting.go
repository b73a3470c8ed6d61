package moment

import (
	"slices"

	"sagasim/scenarios"
)

// Parting is the first beat that shows something which another run does not, or the end.
// It goes by the diagrams, since two designs differ in their plumbing long before they differ in their story.
func (r *Run) Parting(other *Run) int {
	for i, l := range r.Lines {
		if i == len(other.Lines) || r.gist(l) != other.gist(other.Lines[i]) {
			return slices.IndexFunc(r.Beats, func(b Beat) bool { return b.Lines > i })
		}
	}
	return len(r.Beats) - 1
}

// SameStory says that the diagrams of two runs are the same.
func (r *Run) SameStory(other *Run) bool {
	return slices.EqualFunc(r.Lines, other.Lines, func(a, b Line) bool { return r.gist(a) == other.gist(b) })
}

type gist struct {
	at       scenarios.Duration
	saga     int32
	from, to string
	message  string
	tag      Tag
}

func (r *Run) gist(l Line) gist {
	return gist{l.At, l.Saga, r.Name(l.From), r.Name(l.To), l.Label, l.Tag}
}
