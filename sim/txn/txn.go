package txn

import (
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Status says how a transaction that has been tried stands.
type Status uint8

// The statuses.
const (
	// Ready can commit, or be prepared.
	Ready Status = iota
	// Refused has been told no by its `require`, or by a constraint.
	Refused
	// Waiting has not run, as its `wait` is not true.
	Waiting
	// Blocked needs what others have locked.
	Blocked
	// Running is open, and has run one more statement. Failed must be rolled back, and may be tried again.
	Running
	Failed
)

// Txn is a local transaction that has been tried. Nobody sees it until it commits.
type Txn struct {
	Saga   *plan.Saga
	Work   *plan.Work
	DB     *store.DB
	Before *store.State
	Args   store.Args
	// Result is nil for a work without SQL.
	Result *store.Result
	// Vars includes what it returned.
	Vars *plan.Vars
	// Moment is when it committed, was prepared or was refused.
	trace.Moment
	// Again says why its request came, if that was not its first delivery.
	Again string
	// Occasion tells the events of a handler that repeats from each other. It is 0 for any other work.
	Occasion int32
	// Interleaved says that it has run a statement at a time, and so may have seen other data than Before.
	Interleaved bool
	Conflict

	waits bool
	// branch is what it would leave prepared, where steps are.
	branch *Branch
	// ends is nil unless it is the last of a session.
	ends *ending
}

// Status is how the transaction stands.
func (t *Txn) Status() Status {
	switch {
	case t.waits:
		return Waiting
	case len(t.Blockers) > 0:
		return Blocked
	case t.Result != nil && t.Result.Refused():
		return Refused
	}
	return Ready
}

// Pending says that the transaction has no answer yet, and must be tried again later.
func (t *Txn) Pending() bool { return t.waits || len(t.Blockers) > 0 }

// Prepares says that the transaction is to be prepared, and not committed.
func (t *Txn) Prepares() bool { return t.branch != nil }

// After is the state that it leaves.
func (t *Txn) After() *store.State {
	if t.Result == nil {
		return t.Before
	}
	return t.Result.Next
}

// Changes lists the rows that it writes.
func (t *Txn) Changes() []store.Change {
	if t.Result == nil {
		return nil
	}
	return t.Result.Changes
}

// Try runs a work on its service's data, without committing.
func (d *Databases) Try(s *plan.Saga, work *plan.Work, vars *plan.Vars) Txn {
	if work.Action.Node.Prepares {
		return d.Locks(work.Action.Node.ID).try(s, work, vars)
	}
	return d.TryOn(d.Data(work.Action.Node.ID), s, work, vars)
}

// TryOn is Try in any state of the service, and heeds no lock.
func (d *Databases) TryOn(data *store.State, s *plan.Saga, work *plan.Work, vars *plan.Vars) Txn {
	if d.waits(s, work, data, vars) {
		return Txn{waits: true}
	}
	return d.run(s, work, data, vars)
}

// Waits says whether a work's `wait` is not yet true of its service's data.
func (d *Databases) Waits(s *plan.Saga, work *plan.Work, vars *plan.Vars) bool {
	return work.Action.Wait != nil && d.waits(s, work, d.seenBy(s, work), vars)
}

// Refuse ends a transaction that its own SQL has refused.
func (d *Databases) Refuse(t *Txn) {
	t.Moment = d.kernel.Moment()
	d.Observer.Answered(t)
}

// Commit makes the changes of a transaction that is Ready its service's data.
func (d *Databases) Commit(t *Txn) {
	d.announce(t)
	d.Observer.Answered(t)
	d.keep(t)
	d.endSession(t)
}

func (d *Databases) endSession(t *Txn) {
	if t.ends != nil {
		// The caller may have committed a copy.
		t.ends.txns[len(t.ends.txns)-1] = *t
		d.logCommit(t.ends.session, t.ends.txns)
	}
}

func (d *Databases) announce(t *Txn) {
	t.Moment = d.kernel.Emit(trace.Event{Kind: trace.Committed, Saga: t.Saga.Index, Node: t.Work.Action.Node.ID, Work: t.Work, Changes: t.Changes()})
}

func (d *Databases) keep(t *Txn) {
	d.Observer.Committed(t)
	if t.Result == nil {
		return
	}
	d.ran[t.Saga.Definition.Index][t.Work.Index] = t.Work
	if !t.Result.Altered {
		d.guardRestamp(t)
	}
	service := t.Work.Action.Node.ID
	if t.After().Hash == d.Data(service).Hash {
		return
	}
	d.changed = true
	d.noteStamp(t)
	if d.Apart(service) {
		d.keepPrivate(t)
		return
	}
	if err := t.DB.Keep(t.After()); err != nil {
		d.kernel.Fail(err)
	}
	d.committed[service] = t.After()
	if d.rowNamer != nil {
		d.rows.add(d.rowNamer, t.Result.Changes)
	}
	if d.sourced(service) {
		tx, args := t.After().Way()
		d.stores[service].log = append(d.stores[service].log, logged{tx, args})
	}
}
