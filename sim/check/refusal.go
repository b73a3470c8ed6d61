package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// A needless refusal does no harm if it only costs a saga. This file finds those that can do more.

// catchShows says that other SQL of a saga can tell that a step's refusal was caught: by the variable, or by what the step has not written.
func catchShows(step *plan.Action) bool {
	if step.Catch == "" || step.Do.SQL == nil {
		return false
	}
	shows := func(st *store.Statement) bool {
		return slices.ContainsFunc(step.Do.SQL.Tx.Statements, func(own *store.Statement) bool { return canAffect(own, st, step.Node.Schema) })
	}
	return step.ActsOnCatch() || slices.ContainsFunc(step.Definition.Actions, func(o *plan.Action) bool {
		return o.Name != step.Name && o.Node == step.Node && o.Do.SQL != nil && slices.ContainsFunc(o.Do.SQL.Tx.Statements, shows)
	})
}

// leavesMark says that a refusal sets a handler going whose write stays, and which another saga or a job goes by, as by a waiting list.
// What nobody goes by is only a record. So is a write where the saga writes anyway: that takes something back, or settles a status.
func (r *rules) leavesMark(refused *plan.Action) bool {
	def, told := refused.Definition, refused.Do.Refused
	if refused.Step() && refused.Catch == "" && !refused.Do.MustSucceed {
		told = abortListeners(def)
	}
	return slices.ContainsFunc(following(told), func(handler *plan.Action) bool {
		if handler.Undoes != nil || handler.UndoneBy != nil {
			return false
		}
		// A later handler may take it back.
		others := statementsAt(handler.Node, slices.Concat(usualActions(def), following(handler.Do.Done)))
		return slices.ContainsFunc(handler.Do.Statements(), func(st *store.Statement) bool { return r.goneBy(st, handler.Node, others) })
	})
}

// goneBy says that a job or the usual work of another saga reads something that a statement writes, and that some others do not.
// That saga need not be one that the scenario starts.
func (r *rules) goneBy(st *store.Statement, n *plan.Node, others []*store.Statement) bool {
	return slices.ContainsFunc(r.plan.AllDefinitions(), func(def *plan.Definition) bool {
		return !def.Reader && slices.ContainsFunc(statementsAt(n, usualActions(def)), func(reader *store.Statement) bool {
			apart := def.InPlay && r.ownership.Apart(st, reader)
			return !apart && readsAny(reader, st, others)
		})
	})
}

func readsAny(reader, writer *store.Statement, others []*store.Statement) bool {
	for table := range writer.Access {
		read, written := &reader.Access[table], writtenAlone(writer.Access[table], table, others)
		if read.Reads && (written.Inserts || written.Deletes) || written.Set.And(read.Read.Or(read.Returned)).Any() {
			return true
		}
	}
	return false
}

// writtenAlone takes from a write of a table what other statements write too.
func writtenAlone(written store.Access, table int, others []*store.Statement) store.Access {
	for _, o := range others {
		theirs := &o.Access[table]
		if theirs.Inserts || theirs.Deletes {
			return store.Access{}
		}
		written.Set = written.Set.Without(theirs.Set)
	}
	return written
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

// usualActions lists those that need no refusal and no abort.
func usualActions(def *plan.Definition) []*plan.Action {
	setbacks := abortListeners(def)
	for _, a := range def.Actions {
		setbacks = append(setbacks, a.Do.Refused...)
	}
	unusual := following(setbacks)
	return slices.DeleteFunc(slices.Clone(def.Actions), func(a *plan.Action) bool { return slices.Contains(unusual, a) })
}

func abortListeners(def *plan.Definition) []plan.Listener {
	listeners := slices.Clone(def.Aborted)
	for _, step := range def.Steps {
		listeners = append(listeners, step.Undo.Done...)
	}
	return listeners
}

// following lists the handlers that some events can set going, at once or through others.
func following(listeners []plan.Listener) (handlers []*plan.Action) {
	for queue := listeners; len(queue) > 0; queue = queue[1:] {
		if h := queue[0].Handler; !slices.Contains(handlers, h) {
			handlers = append(handlers, h)
			queue = slices.Concat(queue, h.Do.Done, h.Do.Refused)
		}
	}
	return handlers
}
