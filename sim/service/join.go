package service

import (
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// join is the messages that have come for a work that needs several. It never changes.
type join struct {
	// arrived has a bit for each of the action's Joins, and skipped one for each step that they say was passed over.
	arrived, skipped uint64
	vars             *plan.Vars
}

func (j *join) complete(a *plan.Action) bool { return j.arrived == 1<<len(a.Joins)-1 }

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

// MissingEvents names those that an action of a saga still needs, if it has had some and not all.
func (s *Services) MissingEvents(saga int32, a *plan.Action) string {
	if j := s.work(saga, a.Do).join; j != nil {
		return j.missing(a)
	}
	return ""
}

// joined gives the request's message together with those that came before it, or nil if its work needs no others.
func (r *request) joined() *join {
	if len(r.work.Action.Joins) == 0 || r.work.Phase != scenarios.Do {
		return nil
	}
	j := &join{arrived: 1 << r.msg.Slot, skipped: r.skipped, vars: r.vars}
	if earlier := r.state().join; earlier != nil {
		j.arrived |= earlier.arrived
	}
	return j
}

func (r *request) awaitOthers(j *join) {
	e := r.event(trace.Joined)
	if r.s.kernel.Recording() {
		e.Note = j.missing(r.work.Action)
	}
	r.commit(&commit{event: e, join: j})
}

func (r *request) keepJoin(j *join) {
	r.edit().join = j
	// A mark by work would stop the messages that are still to come.
	if r.Node.Dedup == scenarios.MessageID {
		r.setMark(&mark{answered: true})
	}
}
