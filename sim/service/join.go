package service

import (
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// join is the messages that have come for a work that needs several. It never changes.
type join struct {
	// arrived has a bit for each of the action's Joins, and skipped one for each step that they say was passed over.
	arrived, skipped uint64
	vars             *plan.Vars
}

// joins says that a work needs several messages.
func joins(work *plan.Work) bool { return len(work.Action.Joins) > 0 && work.Phase == scenarios.Do }

func allSlots(a *plan.Action) uint64 { return 1<<len(a.Joins) - 1 }

// with gives the slots that have arrived once one more has. The join may be nil.
func (j *join) with(slot uint8) uint64 {
	if j == nil {
		return 1 << slot
	}
	return j.arrived | 1<<slot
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

// MissingEvents names those that an action of a saga still needs, if it has had some and not all.
func (s *Services) MissingEvents(saga int32, a *plan.Action) string {
	if j := s.rare(saga, a.Do).join; j != nil {
		return j.missing(a)
	}
	return ""
}

// LeavesJoinShort says that a request is for a join which would still lack another event.
func (s *Services) LeavesJoinShort(m *protocol.Message) bool {
	return joins(m.Work) && s.work(m.Saga, m.Work).marks == nil && s.rare(m.Saga, m.Work).join.with(m.Slot) != allSlots(m.Work.Action)
}

// joined gives the request's message together with those that came before it, or nil if its work needs no others.
func (r *request) joined() *join {
	if !joins(r.work) {
		return nil
	}
	return &join{arrived: r.rare().join.with(r.msg.Slot), skipped: r.skipped, vars: r.vars}
}

func (r *request) awaitOthers(j *join) {
	e := r.event(trace.Joined)
	if r.s.kernel.Recording() {
		e.Note = j.missing(r.work.Action)
	}
	r.commit(&commit{event: e, join: j})
}

func (r *request) keepJoin(j *join) {
	r.editRare().join = j
	// A mark by work would stop the messages that are still to come.
	if r.Node.Dedup == scenarios.MessageID {
		r.setMark(&mark{answered: true})
	}
}
