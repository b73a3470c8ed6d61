package report

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/trace"
)

// races knows which statements belong in a story: those of the races that it is about.
type races struct {
	of   map[int]*trace.Transaction
	told map[int]bool
	// all says that nothing but a race is left to explain the story.
	all bool
}

func racesOf(t *trace.Trace, r *sim.Result, findings []*trace.Finding) races {
	found := races{of: t.Transactions(), told: map[int]bool{}}
	// An invariant or an outcome names no events, and its cause may be a finding that is allowed.
	unexplained := len(marks(findings)) == 0
	if unexplained {
		findings = r.Findings
	}
	for _, f := range findings {
		found.tellBehind(f)
	}
	for i, tx := range found.of {
		if e := &t.Events[i]; e.Kind == trace.Failed && e.Fault == "" {
			found.told[tx.Race] = true
		}
	}
	faulty := slices.ContainsFunc(t.Events, func(e trace.Event) bool { return e.Fault != "" })
	found.all = unexplained && !faulty && len(found.told) == 0
	return found
}

// tellBehind adds the races in which two of a finding's events meet.
func (r races) tellBehind(f *trace.Finding) {
	met := map[int]bool{}
	for _, i := range f.Events {
		tx := r.of[i]
		if tx == nil {
			continue
		}
		if met[tx.Race] {
			r.told[tx.Race] = true
		}
		met[tx.Race] = true
	}
}

// tells says that event i is part of a race that the story is about.
func (r races) tells(i int) bool {
	tx := r.of[i]
	return tx != nil && tx.Race != 0 && (r.all || r.told[tx.Race])
}
