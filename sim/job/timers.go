package job

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// defineTimers defines the four kinds. Their Key is the job's index.
func (j *Jobs) defineTimers() {
	k := j.parts.Kernel
	role := func(timer *kernel.Entry) string { return j.parts.Plan.Jobs[timer.Key].Name }
	j.tick = k.Define(kernel.TimerType{
		Fire: j.fire, Role: role,
		Cancelled: func(timer *kernel.Entry) bool { return j.jobs[timer.Key].timer != timer.Seq },
	})
	j.chance = k.Define(kernel.TimerType{
		Class: kernel.Optional, Fire: j.fireEarly, Role: role, Verb: scenarios.RunVerb,
		Futile: func(timer *kernel.Entry) bool { return j.jobs[timer.Key].timer == 0 || k.Down(timer.Node) },
	})
	j.limit = k.Define(kernel.TimerType{
		Class: kernel.Housekeeping, Fire: j.passLimit, Role: role, Verb: scenarios.LimitVerb,
		Cancelled: func(timer *kernel.Entry) bool { return j.jobs[timer.Key].limit != timer.Seq },
	})
	j.statement = k.Define(kernel.TimerType{
		Fire: func(timer *kernel.Entry) { j.advance(j.parts.Plan.Jobs[timer.Key]) }, Role: role, Verb: scenarios.NextVerb,
	})
}

// Boot sets the jobs' first timers.
func (j *Jobs) Boot() {
	j.jobs, j.untimed = make([]job, len(j.parts.Plan.Jobs)), j.parts.Kernel.Untimed()
	for _, a := range j.parts.Plan.Jobs {
		j.setTick(a, j.nextRound(a))
		j.offerChance(a)
	}
}

// Keeps says that an entry is a job's tick.
func (j *Jobs) Keeps(e *kernel.Entry) bool { return e.Kind == j.tick }

// EndMove has each job whose service's data has changed run in its next round.
func (j *Jobs) EndMove() {
	for i, a := range j.parts.Plan.Jobs {
		j.unblock(a)
		own, data := &j.jobs[i], j.parts.Databases.Data(a.Node.ID).Hash
		if data == own.seen {
			continue
		}
		own.seen, own.stirred = data, j.parts.Databases.IsOpen(j.keyOf(a))
		if at := j.nextRound(a); !own.stirred && (own.timer == 0 || at < own.due) {
			j.setTick(a, at)
		}
		j.setLimit(a)
		if !j.ran {
			own.changes = 0
		}
	}
	j.ran = false
}

// nextRound is when a job next runs or, in an untimed run, the latest that it may.
func (j *Jobs) nextRound(a *plan.Action) scenarios.Duration {
	if j.parts.Kernel.Untimed() {
		return j.parts.Kernel.After(a.Job.Every)
	}
	return j.parts.Kernel.NextMultiple(a.Job.Every)
}

func (j *Jobs) setTick(a *plan.Action, at scenarios.Duration) {
	k, own := j.parts.Kernel, &j.jobs[a.Index]
	if own.timer, own.due = 0, at; at == scenarios.Forever {
		return
	}
	timer := k.NewTimer(j.timerOf(j.tick, a), trace.NoSaga, at)
	k.MarkEndless(&timer)
	own.timer = timer.Seq
	k.Schedule(timer)
}

// setLimit has an untimed run stop at the next moment from which a job would act otherwise, since it may run just then.
func (j *Jobs) setLimit(a *plan.Action) {
	k, own := j.parts.Kernel, &j.jobs[a.Index]
	own.limit = 0
	if !k.Untimed() {
		return
	}
	if at := j.NextLimit(a); at != scenarios.Forever {
		timer := k.NewTimer(j.timerOf(j.limit, a), trace.NoSaga, at)
		timer.Background, timer.Rounds = true, 0
		own.limit = timer.Seq
		k.Schedule(timer)
	}
}

// passLimit takes a job up again whose rounds have been let lie, as they changed nothing.
func (j *Jobs) passLimit(timer *kernel.Entry) {
	k, a := j.parts.Kernel, j.parts.Plan.Jobs[timer.Key]
	j.setLimit(a)
	if own := &j.jobs[a.Index]; own.timer != 0 && own.due < k.Now() {
		j.setTick(a, j.nextRound(a))
		j.withdrawChance(a)
		j.offerChance(a)
	}
}

func (j *Jobs) withdrawChance(a *plan.Action) {
	if k := j.parts.Kernel; k.Untimed() {
		k.Extract(func(e *kernel.Entry) bool { return e.Timer == j.timerOf(j.chance, a) })
	}
}

func (j *Jobs) timerOf(kind kernel.TimerKind, a *plan.Action) kernel.Timer {
	return kernel.Timer{Kind: kind, Node: a.Node.ID, Key: int32(a.Index)}
}

func (j *Jobs) offerChance(a *plan.Action) {
	if k := j.parts.Kernel; k.Untimed() {
		k.Schedule(kernel.Entry{Timer: j.timerOf(j.chance, a), Saga: trace.NoSaga, At: scenarios.Forever, Held: true, Background: true})
	}
}

func (j *Jobs) fire(timer *kernel.Entry) {
	k, a := j.parts.Kernel, j.parts.Plan.Jobs[timer.Key]
	if k.Down(timer.Node) {
		k.Stall(timer, timer.Node)
		return
	}
	j.withdrawChance(a)
	if j.parts.Databases.Interleaves(a.Node) {
		j.open(a)
	} else {
		j.rest(a, j.run(a))
	}
}

// fireEarly leaves all as it was if the job has nothing to do, since it might as well not have run.
func (j *Jobs) fireEarly(timer *kernel.Entry) {
	a := j.parts.Plan.Jobs[timer.Key]
	switch {
	case j.parts.Databases.Interleaves(a.Node):
		j.open(a)
	case j.run(a):
		j.rest(a, true)
	default:
		j.offerChance(a)
	}
}

// rest sets the timers that follow a run. A job that had nothing to do will have nothing until the data changes, or its time comes.
func (j *Jobs) rest(a *plan.Action, busy bool) {
	q, at := a.Do.SQL, j.nextRound(a)
	switch {
	case busy || q.Tx.Random() || j.jobs[a.Index].stirred:
	case !q.Clock():
		at = scenarios.Forever
	case j.untimed:
		if at = j.NextLimit(a); at != scenarios.Forever {
			at += a.Job.Every
		}
	}
	j.jobs[a.Index].stirred = false
	j.setTick(a, at)
	if !busy {
		j.offerChance(a)
	}
}
