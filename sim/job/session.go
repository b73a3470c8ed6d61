package job

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
)

func (j *Jobs) keyOf(a *plan.Action) txn.Key {
	return txn.Key{Pool: j.parts.Databases.PoolOf(a.Node.ID), Saga: trace.NoSaga, ID: int32(a.Index) + 1}
}

// open begins a job's transaction, where those take time. Its next round is set once that has ended.
func (j *Jobs) open(a *plan.Action) {
	j.setTick(a, scenarios.Forever)
	j.parts.Databases.Enter(j.keyOf(a), j.saga, a.Do, j.saga.Input)
	j.advance(a)
}

func (j *Jobs) advance(a *plan.Action) {
	d, key := j.parts.Databases, j.keyOf(a)
	busy := true
	switch progress := d.Advance(key); progress.Status {
	case txn.Running:
		j.scheduleStatement(a)
		return
	case txn.Blocked:
		j.jobs[a.Index].blocked = true
		j.parts.Kernel.Emit(trace.Event{Kind: trace.Locked, Saga: trace.NoSaga, Node: a.Node.ID, Work: a.Do, Note: progress.Wanted, Others: progress.Blockers})
		j.Services.ChooseVictim()
		return
	case txn.Failed:
		j.fail(a, progress.Why)
		d.Release(key)
	default:
		busy = j.end(&d.End(key, progress)[0])
	}
	j.Services.Wake(a.Node.ID)
	j.rest(a, busy)
}

func (j *Jobs) scheduleStatement(a *plan.Action) {
	k := j.parts.Kernel
	timer := k.NewTimer(j.timerOf(j.statement, a), trace.NoSaga, k.NextStatement())
	// As an overdue timer, it can come before or after any message.
	timer.Exempt, timer.Background = true, true
	k.Schedule(timer)
}

// unblock lets a job go on whose lock is free, or that may be the victim of a deadlock.
func (j *Jobs) unblock(a *plan.Action) {
	d, own := j.parts.Databases, &j.jobs[a.Index]
	if own.blocked && (len(d.Blocked(j.keyOf(a)).Blockers) == 0 || d.Deadlocked(j.keyOf(a))) {
		own.blocked = false
		j.scheduleStatement(a)
	}
}

// Crash rolls back the jobs that are open in a node.
func (j *Jobs) Crash(id plan.NodeID) {
	for _, a := range j.parts.Plan.Jobs {
		if a.Node.ID == id && j.parts.Databases.IsOpen(j.keyOf(a)) {
			j.parts.Databases.Release(j.keyOf(a))
			j.parts.Kernel.Extract(func(e *kernel.Entry) bool { return e.Timer == j.timerOf(j.statement, a) })
			j.jobs[a.Index].blocked = false
			j.rest(a, true)
		}
	}
}
