package plan

import (
	"slices"

	"sagasim/scenarios"
)

// Sequel is something that follows from a request, at a set time: the arrival of a request, or the expiry of a mark.
type Sequel struct {
	At scenarios.Duration
	// Work is that of the request or the mark. It is nil for a moment at which a saga's steps go on, such as its deadline.
	Work    *Work
	Expires bool
}

// mostSequels bounds a list of them. Handlers that fork and join with many delays have more sums of those than a search could try.
const mostSequels = 512

// AppendLater appends some sequels, each so much later, but for those that would never come or are there already.
func AppendLater(to []Sequel, by scenarios.Duration, sequels ...Sequel) []Sequel {
	for _, s := range sequels {
		if s.At >= scenarios.Forever-by || len(to) >= mostSequels {
			continue
		}
		if s.At += by; !slices.Contains(to, s) {
			to = append(to, s)
		}
	}
	return to
}

// Delay is how long a request for a work takes at least.
func (w *Work) Delay() scenarios.Duration {
	if h := w.Action.Handler; h != nil {
		return h.Delay
	}
	return 0
}

// traceSequels works out, for each of a saga's works, which handlers hear of it and what follows from it.
func (s *Definition) traceSequels() {
	for _, w := range s.Works {
		listeners := slices.Concat(w.Done, w.Refused)
		if w.Action.Node.Prepares && w.Phase == scenarios.Confirm {
			listeners = w.Action.Do.Done
		}
		for _, l := range listeners {
			w.Heard = append(w.Heard, l.Handler.Do)
		}
	}
	for _, w := range s.Works {
		w.traceSequels()
	}
}

func (w *Work) traceSequels() {
	if w.Sequels != nil {
		return
	}
	w.Sequels = []Sequel{{Work: w}}
	if n := w.Action.Node; n.Dedup != scenarios.NoDedup {
		w.Sequels = AppendLater(w.Sequels, n.DedupTTL, Sequel{Work: w, Expires: true})
	}
	for _, next := range w.Heard {
		next.traceSequels()
		w.Sequels = AppendLater(w.Sequels, next.Delay(), next.Sequels...)
	}
}
