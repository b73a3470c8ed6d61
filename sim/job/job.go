// Package job runs a model's jobs: transactions that come round by the clock, belong to no saga, and may publish events for any.
package job

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// MaxChanges is how often a job may change data while nothing else happens. One that goes on past that keeps its run from ending.
const MaxChanges = 10_000

// State is all of the jobs that a move can change.
type State struct {
	// jobs follow from their timers, which are hashed on the agenda, and from the databases.
	jobs []job `hash:"-"`
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) { s.jobs = state.Copy(s.jobs, from.jobs) }

type job struct {
	// timer is the Seq of its next tick, which is due then. It is zero while only a commit could give the job something to do.
	timer uint64
	due   scenarios.Duration
	// limit is the Seq of the timer at its next limit, or zero.
	limit uint64
	// seen names its service's data at the end of the last move.
	seen store.Hash
	// changes counts its runs that have changed data since anything else has.
	changes int32
	// blocked says that its open transaction waits for a lock, and stirred that others have changed the data since that began.
	blocked, stirred bool
}

// Parts is what jobs work with.
type Parts struct {
	Plan      *plan.Plan
	Kernel    *kernel.Kernel
	Registry  *saga.Registry
	Nodes     *node.Nodes
	Databases *txn.Databases
}

// Services has the requests that a job can hold up.
type Services interface {
	// Wake takes a service in which a job's transaction has ended.
	Wake(plan.NodeID)
	// ChooseVictim takes a deadlock that a job has closed.
	ChooseVictim()
}

// Jobs runs all the jobs of a world.
type Jobs struct {
	State
	// NextLimit gives the next moment at which a job's SQL would behave otherwise, or Forever. It must be set before the first move.
	NextLimit func(*plan.Action) scenarios.Duration
	// Services must be set too.
	Services Services

	parts Parts
	saga  *plan.Saga
	out   *protocol.Output
	// tick is when a job must run. chance lets an untimed run have it sooner, as its rounds may have begun at any time.
	tick, chance kernel.TimerKind
	// limit only moves the clock of an untimed run.
	limit kernel.TimerKind
	// statement goes on with a transaction that is open.
	statement kernel.TimerKind
	// untimed says that the run began so. It then leaves out the ticks before the next limit.
	untimed bool
	// ran says that the move in hand is a job's commit.
	ran bool
}

// New makes jobs that have not run.
func New(parts Parts) *Jobs {
	j := &Jobs{parts: parts, out: protocol.NewOutput(parts.Plan)}
	if len(parts.Plan.Jobs) > 0 {
		j.saga = parts.Plan.JobSaga()
	}
	j.defineTimers()
	return j
}

// Endless gives a job that has changed data past the limit, or nil.
func (j *Jobs) Endless() *plan.Action {
	if i := slices.IndexFunc(j.jobs, func(own job) bool { return own.changes > MaxChanges }); i >= 0 {
		return j.parts.Plan.Jobs[i]
	}
	return nil
}

// run has a job's transaction, and says whether that has changed or published anything.
func (j *Jobs) run(a *plan.Action) (busy bool) {
	t := j.parts.Databases.Try(j.saga, a.Do, j.saga.Input)
	return j.end(&t)
}

// end takes a transaction that has been tried. One that needs what is prepared is left for the next round.
func (j *Jobs) end(t *txn.Txn) (busy bool) {
	switch t.Status() {
	case txn.Refused:
		j.fail(t.Work.Action, t.Result.Refusal)
		return false
	case txn.Blocked:
		return true
	}
	return j.commit(t)
}

func (j *Jobs) fail(a *plan.Action, why string) {
	j.parts.Kernel.Emit(trace.Event{Kind: trace.Failed, Saga: trace.NoSaga, Node: a.Node.ID, Work: a.Do, Note: why})
}

func (j *Jobs) commit(t *txn.Txn) (busy bool) {
	a, k := t.Work.Action, j.parts.Kernel
	if t.Result.Altered && !onlyStamps(t) {
		j.jobs[a.Index].changes++
		k.Progress()
	}
	polled := j.emit(t)
	if !t.Result.Altered && polled.Attempt == 0 {
		return false
	}
	turn := node.Turn{Node: a.Node}
	j.parts.Nodes.BeginCommit(&turn, j.out.Messages)
	j.parts.Databases.Commit(t)
	if polled.Attempt > 0 || polled.Note != "" {
		k.Emit(polled)
	}
	j.parts.Nodes.End(&turn, j.out.Messages)
	j.ran = t.Result.Altered
	j.Services.Wake(a.Node.ID)
	return true
}

// onlyStamps says that a transaction has done no more than note the time, as a poller does with its last run.
func onlyStamps(t *txn.Txn) bool {
	for i, reply := range t.Result.Replies {
		for _, c := range reply.Changes {
			stamped := t.Work.SQL.Tx.Statements[i].Access[c.Table.Index].Stamped
			if c.Columns().Without(stamped).Any() {
				return false
			}
		}
	}
	return true
}

// emit works out the events of a job's rows, and gives the event that tells of them.
func (j *Jobs) emit(t *txn.Txn) trace.Event {
	a, registry := t.Work.Action, j.parts.Registry
	polled := trace.Event{Kind: trace.Polled, Saga: trace.NoSaga, Node: a.Node.ID, Work: a.Do}
	j.out.Reset()
	for id, withRow := range a.Do.SQL.Emitted(t.Result) {
		var s *plan.Saga
		if index := j.parts.Plan.Saga(id.String()); index >= 0 {
			s = registry.Get(index)
		}
		if s == nil {
			polled.Note = cmp.Or(polled.Note, id.Literal())
			continue
		}
		polled.Attempt++
		j.out.Publish(s.Definition.Listeners(a.Job.Emit...), &protocol.Message{Saga: s.Index, From: a.Node.ID, Vars: withRow(s.Input)})
	}
	registry.Number(j.out.Messages)
	// A handler's first event is news, though the job has changed nothing for it.
	if slices.ContainsFunc(j.out.Messages, func(m *protocol.Message) bool { return m.ID == 1 }) {
		j.parts.Kernel.Progress()
	}
	return polled
}
