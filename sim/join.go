package sim

import (
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// join is the messages that have come for a work that needs several. It never changes.
type join struct {
	arrived, skipped uint64
	vars             *plan.Vars
}

// joining records a message that is one of several, and says whether others are still missing.
func (w *World) joining(r *request) bool {
	n := len(r.work.Action.Joins)
	if n == 0 || r.work.Phase != scenarios.Do {
		return false
	}
	j := &join{arrived: 1 << r.msg.Slot, skipped: r.skipped, vars: r.vars}
	if old := r.state().join; old != nil {
		j.arrived |= old.arrived
	}
	if j.arrived == 1<<n-1 {
		r.state().join = j
		return false
	}
	w.passOn(r, true, func() {
		r.state().join = j
		e := r.event(trace.Joined)
		if !w.quiet {
			e.Note = j.missing(r.work.Action)
		}
		w.emit(e)
		if r.node.Dedup == scenarios.MessageID {
			w.mark(r, mark{answered: true})
		}
	})
	return true
}

// missing names the events that have not arrived.
func (j *join) missing(a *plan.Action) string {
	var names []string
	for slot, name := range a.Joins {
		if j.arrived&(1<<slot) == 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}
