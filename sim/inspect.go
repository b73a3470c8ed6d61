package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Evidence is what the SQL behind an event did. Each piece is nil unless it has run.
type Evidence struct{ Each, When, Wait, Work *txn.Execution }

// Of gives the evidence for one of a work's clauses.
func (v Evidence) Of(c plan.Clause) *txn.Execution {
	return [...]*txn.Execution{plan.EachClause: v.Each, plan.WhenClause: v.When, plan.WaitClause: v.Wait, plan.WorkClause: v.Work}[c.Kind]
}

// Decisive says that an event tells what has come of a work: that its SQL has run, or why not.
func Decisive(e *trace.Event) bool {
	switch e.Kind {
	case trace.Committed, trace.Prepared, trace.Executed, trace.Polled, trace.Refused, trace.Failed,
		trace.Waiting, trace.Locked, trace.Skipped, trace.Repeated, trace.Barred:
		return e.Work != nil
	}
	return false
}

// Inspect takes some Decisive events of an earlier playing of the scenario, by their indexes. Call it before the first move.
// The map that it gives gets the evidence of each as the world comes to it.
func (w *World) Inspect(events map[int]*trace.Event) map[int]Evidence {
	// That playing had a plan of its own, so actions go by name.
	type owner struct {
		saga   int32
		action string
	}
	wanted, found := map[owner]bool{}, map[int]Evidence{}
	for _, e := range events {
		wanted[owner{e.Saga, e.Work.Action.Name}] = true
	}
	log := w.databases.KeepLog(func(saga int32, a *plan.Action) bool { return wanted[owner{saga, a.Name}] })
	w.recorder.Listen(func(e *trace.Event, at trace.Moment) {
		if asked := events[at.Event]; asked != nil && asked.Kind == e.Kind {
			found[at.Event] = evidenceOf(e, log)
		}
	})
	return found
}

func evidenceOf(e *trace.Event, log *txn.Log) (v Evidence) {
	a := e.Work.Action
	if e.Kind == trace.Repeated || e.Kind == trace.Barred {
		return v
	}
	if a.Each != nil {
		v.Each, _ = log.Latest(e.Saga, a.Each.Query)
	}
	v.When, _ = log.Latest(e.Saga, a.When)
	if e.Kind == trace.Skipped {
		return v
	}
	work, fresh := log.Latest(e.Saga, e.Work.SQL)
	wait, asked := log.Latest(e.Saga, a.Wait)
	switch {
	case e.Kind == trace.Waiting && len(e.Others) == 0:
		v.Wait = wait
		return v
	case e.Kind == trace.Committed, e.Kind == trace.Prepared:
		// What was observed counts only if it is just what the event has.
		if work != nil && slices.Equal(changesOf(work), e.Changes) {
			v.Work = work
		}
	case !fresh:
	case e.Fault != "", e.Kind == trace.Waiting:
		// The engine has only tried the SQL, to see whether it must wait.
		v.Work = &txn.Execution{Args: work.Args}
	case e.Kind == trace.Executed:
		// SQL that runs at one go is further on than its events.
		v.Work = &txn.Execution{Args: work.Args, Statements: work.Statements[:min(int(e.Attempt)+1, len(work.Statements))]}
	default:
		v.Work = work
	}
	if e.Work.Phase == scenarios.Do && (asked || v.Work != nil || e.Kind == trace.Committed) {
		v.Wait = wait
	}
	return v
}

func changesOf(x *txn.Execution) (changes []store.Change) {
	for _, seen := range x.Statements {
		changes = append(changes, seen.Changes...)
	}
	return changes
}
