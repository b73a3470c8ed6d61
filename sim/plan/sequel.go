package plan

import (
	"slices"

	"sagasim/scenarios"
)

// Sequel is something that follows from a request, at a set time: the arrival of a request, or the expiry of a mark.
type Sequel struct {
	At scenarios.Duration
	// Work is that of the request or the mark. It is nil for the end of a wait, such as a deadline.
	Work    *Work
	Expires bool
}

// Races says that it can matter which of two comes first. An expiry shows only to a request for its own work.
func (s Sequel) Races(o Sequel) bool {
	return !s.Expires && !o.Expires || s.Expires != o.Expires && s.Work == o.Work
}

// AppendLater appends some sequels, each so much later, but for those that would never come or are there already.
func AppendLater(to []Sequel, by scenarios.Duration, sequels ...Sequel) []Sequel {
	for _, s := range sequels {
		if s.At >= scenarios.Forever-by {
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
	// Handlers that fork and join with many delays have more sums of those than a search could try.
	const most = 256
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
		w.Sequels = w.Sequels[:min(len(w.Sequels), most)]
	}
}
