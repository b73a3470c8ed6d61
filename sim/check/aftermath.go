package check

import (
	"slices"

	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/store"
)

// aftermath knows which writes a saga makes only after a refusal, and leaves for others to act on, as on a waiting list.
// Any other such write takes something back, settles a status, or is a record that nobody acts on.
type aftermath struct {
	plan      *plan.Plan
	ownership *serial.Ownership
	// usual has the usualActions of each definition, by its index.
	usual [][]*plan.Action
	// readers has, for each statement that leaves one, an action that goes by it.
	readers map[*store.Statement]*plan.Action
	// leaving marks the definitions that have such a statement.
	leaving map[*plan.Definition]bool
}

func newAftermath(p *plan.Plan, ownership *serial.Ownership) *aftermath {
	m := &aftermath{plan: p, ownership: ownership, readers: map[*store.Statement]*plan.Action{}, leaving: map[*plan.Definition]bool{}}
	if p.Sagas == 1 {
		return m
	}
	for _, def := range p.AllDefinitions() {
		m.usual = append(m.usual, usualActions(def))
	}
	for _, def := range p.Definitions {
		if !def.InPlay {
			continue
		}
		usual := m.usual[def.Index]
		for _, a := range def.Actions {
			if !slices.Contains(usual, a) && a.Undoes == nil && a.UndoneBy == nil {
				// A later handler may take it back.
				m.weigh(a, statementsAt(a.Node, slices.Concat(usual, following(a))))
			}
		}
	}
	return m
}

// weigh takes a handler that needs a refusal, and the statements whose writes it may be meant to settle.
func (m *aftermath) weigh(handler *plan.Action, settled []*store.Statement) {
	for _, st := range handler.Do.Statements() {
		written, own := slices.Clone(st.Access), m.ownership.Apart(st, st)
		for _, other := range settled {
			for table := range written {
				leaveOut(&written[table], &other.Access[table], own)
			}
		}
		if reader := m.readerOf(st, written, handler.Node); reader != nil {
			m.readers[st], m.leaving[handler.Definition] = reader, true
		}
	}
}

// leaveOut takes from a write of a table what another write there has of the same kind. Own says that it keeps to its saga's rows.
func leaveOut(written, other *store.Access, own bool) {
	if other.Inserts || other.Deletes {
		written.Inserts, written.Deletes = false, false
	}
	if other.Inserts && own {
		written.Set = store.Columns{}
	}
	onlyAssigned := other.Set.Without(other.Adds)
	written.Set = written.Set.Without(other.Adds.Or(onlyAssigned.Without(written.Adds)))
}

// readerOf finds a job, or an action of another saga that writes, which acts on what a statement has written. That saga need not be in play.
func (m *aftermath) readerOf(st *store.Statement, written []store.Access, n *plan.Node) *plan.Action {
	for _, def := range m.plan.AllDefinitions() {
		for _, a := range m.usual[def.Index] {
			reads := func(o *store.Statement) bool {
				apart := def.InPlay && m.ownership.Apart(st, o)
				return !apart && readsAny(o, written)
			}
			if a.Node == n && !def.Reader && !tidies(a, written) && slices.ContainsFunc(statementsAt(n, []*plan.Action{a}), reads) {
				return a
			}
		}
	}
	return nil
}

func readsAny(reader *store.Statement, written []store.Access) bool {
	for table, w := range written {
		read := &reader.Access[table]
		if read.Reads && (w.Inserts || w.Deletes) || w.Set.And(read.Read.Or(read.Returned)).Any() {
			return true
		}
	}
	return false
}

// tidies says that an action of the same service is a job which publishes nothing and changes no other tables, as one that marks mail as sent.
func tidies(a *plan.Action, written []store.Access) bool {
	return a.Job != nil && len(a.Job.Emit) == 0 && !slices.ContainsFunc(a.Do.Statements(), func(st *store.Statement) bool {
		for table := range written {
			if st.Access[table].Writes() && !written[table].Writes() {
				return true
			}
		}
		return false
	})
}

// mayFollow says that the refusal of an action's do can lead to such a write.
func (m *aftermath) mayFollow(refused *plan.Work) bool {
	a := refused.Action
	aborts := a.Step() && a.Catch == "" && !refused.MustSucceed
	return m.leaving[a.Definition] && (aborts || len(refused.Refused) > 0)
}

// statementsAt lists those that some actions run in a service on their way to success.
func statementsAt(n *plan.Node, actions []*plan.Action) (all []*store.Statement) {
	for _, a := range actions {
		if a.Node == n {
			all = slices.Concat(all, a.Do.Statements(), a.Confirm.Statements())
		}
	}
	return all
}

// usualActions lists those that can run with no refusal and no abort.
func usualActions(def *plan.Definition) []*plan.Action {
	events := slices.Concat(def.Started, def.Completed, def.JobListeners())
	for _, signal := range def.Signals {
		events = append(events, def.Listeners(signal.Name)...)
	}
	usual := slices.DeleteFunc(slices.Clone(def.Actions), func(a *plan.Action) bool { return a.Handler != nil })
	for _, a := range usual {
		events = append(events, a.Do.Done...)
	}
	heard := map[*plan.Action]uint64{}
	for ; len(events) > 0; events = events[1:] {
		h := events[0].Handler
		heard[h] |= 1 << events[0].Slot
		if heard[h] == 1<<len(h.Handler.On)-1 && !slices.Contains(usual, h) {
			usual, events = append(usual, h), append(events, h.Do.Done...)
		}
	}
	return usual
}

// following lists the handlers that the commit of one can set going, at once or through others.
func following(handler *plan.Action) (handlers []*plan.Action) {
	for events := handler.Do.Done; len(events) > 0; events = events[1:] {
		if h := events[0].Handler; !slices.Contains(handlers, h) {
			handlers, events = append(handlers, h), slices.Concat(events, h.Do.Done, h.Do.Refused)
		}
	}
	return handlers
}
