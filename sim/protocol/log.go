package protocol

import (
	"iter"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Stage is where a coordinator is with a saga.
type Stage uint8

// The stages. Unknown is before the start, and after a crash without a saga log.
const (
	Unknown Stage = iota
	Forward
	Precommitting
	Confirming
	Aborting
	Ended
)

// Log is what a coordinator remembers of one saga.
type Log struct {
	Stage Stage
	Steps []StepLog
	Vars  *plan.Vars
	// Signals has the variables of each that has come, perhaps before the start.
	Signals []*plan.Vars
}

// StepLog is the coordinator's dealings with one step.
type StepLog struct {
	// Phase is the work that it last asked for, and Attempt how often.
	Phase   scenarios.Phase
	Status  status
	Result  result
	Parked  bool
	Attempt int32
}

type status uint8

const (
	idle status = iota
	open
	// pausing is a backoff or, for a parked call, the wait for a sweep or a person.
	pausing
	// awaiting is the wait for a signal.
	awaiting
	// hanging is a call that has failed with nobody to act on that. A late answer is still taken.
	hanging
)

// result is what became of a step's do.
type result uint8

const (
	unasked result = iota
	pending
	done
	skipped // skipped, caught, or dropped after the pivot
	declined
	unanswered
)

// Standing is how a command or its reply relates to the coordinator's calls.
type Standing uint8

// The standings. A message is Ahead if the coordinator has no record of sending it, as after send-first and a crash.
const (
	Past Standing = iota
	Awaited
	Ahead
)

// Standing says whether the coordinator waits for this command or reply.
func (l *Log) Standing(m *Message) Standing {
	work := m.Subject()
	switch l.Stage {
	case Unknown:
		return Ahead
	case Ended:
		return Past
	}
	switch call := &l.Steps[work.Action.Index]; {
	case call.Phase == work.Phase && call.Attempt == m.Attempt && (call.Status == open || call.Status == hanging):
		return Awaited
	case call.Phase == work.Phase && call.Attempt >= m.Attempt:
		return Past
	// A do comes before every other phase, and a decision after.
	case call.Phase != work.Phase && (work.Phase == scenarios.Do || !call.Phase.BeforeDecision()):
		return Past
	}
	return Ahead
}

// Busy is the work that the coordinator is trying for a step, or nil.
func (l *Log) Busy(step *plan.Action) *plan.Work {
	if l.Stage == Unknown || l.Steps[step.Index].Status == idle {
		return nil
	}
	return step.Work(l.Steps[step.Index].Phase)
}

// Open says that an attempt at the step is waiting for its answer.
func (l *Log) Open(step *plan.Action) bool { return l.Steps[step.Index].Status == open }

// Hanging says that the step's call has failed, and that the coordinator waits for it all the same.
func (l *Log) Hanging(step *plan.Action) bool {
	return l.Stage != Unknown && l.Steps[step.Index].Status == hanging
}

// Awaiting says that the step waits for its signal.
func (l *Log) Awaiting(step *plan.Action) bool {
	return l.Stage != Unknown && l.Steps[step.Index].Status == awaiting
}

// Endless says that the coordinator has no call or wait for a signal left, but those that cannot run out. Its undos must be such calls.
func (l *Log) Endless(p *plan.Plan, def *plan.Definition) bool {
	return !slices.ContainsFunc(def.Steps, func(step *plan.Action) bool {
		toCome := l.Stage == Forward && l.Steps[step.Index].Result == unasked
		busy := l.Busy(step)
		mayMiss := step.AwaitFor != scenarios.Forever && (toCome || l.Awaiting(step))
		return mayMiss || toCome && MayRunOut(p, step.Do) || busy != nil && MayRunOut(p, busy)
	})
}

// Retries says that the coordinator asks for a work again when it times out, if attempts are left.
func (l *Log) Retries(p *plan.Plan, work *plan.Work) bool {
	return RetriesTimeout(p, work) && l.needs(work)
}

// AsksAgain says that a step's timer will only have the coordinator pause, or ask for it once more.
func (l *Log) AsksAgain(p *plan.Plan, step *plan.Action) bool {
	work := l.Busy(step)
	return !l.Awaiting(step) && (!l.Open(step) || RetriesTimeout(p, work) && l.attemptsLeft(work))
}

// attemptsLeft says that a work which fails now is asked for again.
func (l *Log) attemptsLeft(work *plan.Work) bool {
	call := &l.Steps[work.Action.Index]
	return l.needs(work) && !call.Parked && int(call.Attempt) <= work.Retries
}

// needs says that a work is still of use. A do is not, once its saga aborts.
func (l *Log) needs(work *plan.Work) bool { return work.Recovery || l.Stage != Aborting }

// Upcoming yields the works that the coordinator may yet ask for anew, or tell of its end, while the call of one step stays open.
// That step may be nil.
func (l *Log) Upcoming(def *plan.Definition, open *plan.Action) iter.Seq[*plan.Work] {
	return func(yield func(*plan.Work) bool) {
		for i, step := range def.Steps {
			heldUp := open != nil && step.Follows&open.Bit() != 0
			if l.Stage == Forward && l.Steps[i].Result == unasked && !heldUp && !yield(step.Do) {
				return
			}
		}
		if open != nil || l.Stage == Unknown {
			return
		}
		pastPivot := def.Pivot != nil && l.Steps[def.Pivot.Index].Result == done
		if l.Stage != Aborting && !l.conclusions(def, scenarios.Confirm, def.Completed, yield) {
			return
		}
		if l.Stage != Confirming && !pastPivot {
			l.conclusions(def, scenarios.Undo, def.Aborted, yield)
		}
	}
}

// conclusions yields what may follow from one decision, and says whether to go on.
func (l *Log) conclusions(def *plan.Definition, decision scenarios.Phase, told []plan.Listener, yield func(*plan.Work) bool) bool {
	for i, step := range def.Steps {
		call, work := l.Steps[i], step.Work(decision)
		asked := call.Attempt > 0 || l.Stage == Forward
		needless := decision == scenarios.Confirm && work.SQL == nil && !step.Node.Prepares
		if call.Phase.BeforeDecision() && asked && !needless && !yield(work) {
			return false
		}
	}
	return !slices.ContainsFunc(told, func(l plan.Listener) bool { return !yield(l.Handler.Do) })
}

// CopyFrom makes the log a copy of another.
func (l *Log) CopyFrom(from *Log) {
	l.Stage, l.Vars = from.Stage, from.Vars
	l.Steps, l.Signals = append(l.Steps[:0], from.Steps...), append(l.Signals[:0], from.Signals...)
}

// Hash goes on with all of the log that can change the future.
func (l *Log) Hash(h store.Hash, def *plan.Definition, n *plan.Namer) store.Hash {
	h = h.Mix(uint64(l.Stage))
	if l.Stage == Ended {
		return h
	}
	for i, vars := range l.Signals {
		if vars != nil {
			h = n.Vars(h.Mix(uint64(i)), vars)
		}
	}
	for i, call := range l.Steps {
		tries := call.attempts(def.Steps[i], n.Plan.Design)
		h = h.Mix(tries).Mix(uint64(call.Phase)<<16 | uint64(call.Status)<<8 | uint64(l.telling(def.Steps[i], n.Plan)))
	}
	return n.Vars(h, l.Vars)
}

// telling is as much of a do's result as can still matter. Once a saga aborts, that is whether it needs an undo.
func (l *Log) telling(step *plan.Action, p *plan.Plan) result {
	call := l.Steps[step.Index]
	switch {
	case l.Stage != Aborting || call.Phase == scenarios.Do && call.Status != idle:
		return call.Result
	case call.needsUndo(step, p):
		return done
	}
	return unasked
}

// attempts is as much of their count as can still matter.
func (call StepLog) attempts(step *plan.Action, d *scenarios.Design) uint64 {
	switch {
	case call.Status == idle || call.Status == awaiting:
		return 0
	case call.Parked:
		return 1 << 55
	case !step.Work(call.Phase).Endless(), step.Node.Reruns() && call.Attempt <= ChangingRetries:
		return uint64(call.Attempt)
	}
	return 1<<56 | uint64(Backoff(d, step.Work(call.Phase), call.Attempt))
}
