package protocol

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// NoteKind is something that a coordinator has decided.
type NoteKind uint8

// The notes. Each but NoDeadline replaces the step's timer, if it has one.
const (
	// Asked sets the timeout, or without one leaves the call to the sweep.
	Asked NoteKind = iota
	// Reasked does the same for a sweep's copy, which uses up no attempt.
	Reasked
	// Pausing sets the backoff.
	Pausing
	// Answered ends a call with a verdict, and Abandoned without one.
	Answered
	Abandoned
	// Awaiting sets the timer of `await_for`.
	Awaiting
	// Skipped passes a step over. Unused does so without a word, for a row that its `for_each` has not given.
	Skipped
	Unused
	// Caught goes on past a step that was refused.
	Caught
	// Unawaited ends the wait for a signal that has not come.
	Unawaited
	// Hung leaves a call that has failed to the sweep, with no ticket.
	Hung
	Parked
	Dismissed
	NoDeadline
)

// Note is a decision about one work.
type Note struct {
	Kind    NoteKind
	Work    *plan.Work
	Attempt int32
	Verdict Verdict
}

// Conditions works out what is SQL.
type Conditions interface {
	// Due says whether a step is to run, and adds the rows of its `for_each` to the variables.
	Due(saga *plan.Saga, step *plan.Action, vars *plan.Vars) (*plan.Vars, bool)
	// Holds works out its `when` alone.
	Holds(saga *plan.Saga, step *plan.Action, vars *plan.Vars) bool
}

// Coordinator drives one saga for the length of one commit. It has the rules that all coordinators share: calls, retries and the deadline.
type Coordinator struct {
	*Log
	Saga       *plan.Saga
	Out        *Output
	Conditions Conditions
}

// Start begins the saga.
func (c *Coordinator) Start(vars *plan.Vars) {
	*c.Log = Log{Stage: Forward, Steps: make([]StepLog, len(c.steps())), Vars: vars, Signals: c.Signals}
	c.Out.Publish(c.Saga.Definition.Started, c.template())
	if slices.ContainsFunc(c.Saga.Definition.Signals, func(s *plan.Signal) bool { return s.Cancels && c.signal(s) != nil }) {
		c.abort()
	}
	c.advance()
}

// Reply takes an answer that the coordinator awaits.
func (c *Coordinator) Reply(m *Message) {
	step := m.Cause.Action
	if m.Verdict == Failed {
		c.failed(step, true)
		return
	}
	c.Vars = c.Vars.Merge(m.Vars)
	c.close(step, Note{Kind: Answered, Verdict: m.Verdict})
	switch call := &c.Steps[step.Index]; {
	case m.Verdict == Refused:
		c.refused(step, m.Skipped&step.Bit() != 0)
	case call.Phase == scenarios.Do:
		call.Result = done
	}
	c.advance()
}

func (c *Coordinator) refused(step *plan.Action, caught bool) {
	if caught {
		c.note(step, Note{Kind: Caught})
		c.Steps[step.Index].Result = skipped
		return
	}
	c.Steps[step.Index].Result = declined
	c.abort()
}

// Timer takes a step's timeout, the end of its backoff or of its wait for a signal, or a sweep.
func (c *Coordinator) Timer(step *plan.Action) {
	call := &c.Steps[step.Index]
	work := step.Work(call.Phase)
	switch {
	case call.Status == awaiting:
		c.signalMissed(step)
	case call.Status == pausing:
		c.ask(work)
	case step.Timeout == scenarios.Forever || call.Status == hanging:
		// Nothing has timed out, so an answer to either copy will do.
		c.send(work, Reasked)
	default:
		c.failed(step, RetriesTimeout(c.Out.plan, work))
	}
}

// Deadline cancels the saga, and waits for no open attempt.
func (c *Coordinator) Deadline() {
	for _, step := range c.steps() {
		if c.Busy(step) == step.Do && !c.Awaiting(step) {
			c.abandon(step)
		}
	}
	c.abort()
	c.advance()
}

func (c *Coordinator) steps() []*plan.Action { return c.Saga.Definition.Steps }

func (c *Coordinator) advance() { c.Out.protocol.advance(c) }

func (c *Coordinator) template() *Message {
	return &Message{Saga: c.Saga.Index, From: c.Out.plan.Coordinator, Vars: c.Vars}
}

func (c *Coordinator) note(step *plan.Action, n Note) {
	call := &c.Steps[step.Index]
	n.Work, n.Attempt = step.Work(call.Phase), call.Attempt
	c.Out.Notes = append(c.Out.Notes, n)
}

func (c *Coordinator) ask(work *plan.Work) {
	call := &c.Steps[work.Action.Index]
	if call.Phase != work.Phase {
		call.Phase, call.Attempt = work.Phase, 0
	}
	if work.Phase == scenarios.Do {
		call.Result = pending
	}
	call.Attempt++
	c.send(work, Asked)
}

// send opens the step's current attempt.
func (c *Coordinator) send(work *plan.Work, kind NoteKind) {
	call := &c.Steps[work.Action.Index]
	call.Status = open
	m := c.Out.request(work, c.template())
	m.Attempt = call.Attempt
	c.note(work.Action, Note{Kind: kind})
}

// begin asks for a step's do, unless it must wait for its signal or is passed over.
func (c *Coordinator) begin(step *plan.Action) {
	if c.awaits(step) {
		return
	}
	if step == step.Definition.Pivot {
		c.dropDeadline()
	}
	due := true
	if step.Conditional() {
		c.Vars, due = c.Conditions.Due(c.Saga, step, c.Vars)
	}
	switch {
	case due:
		c.ask(step.Do)
		return
	case step.Unused(c.Vars)&step.Bit() != 0:
		c.close(step, Note{Kind: Unused})
	default:
		c.close(step, Note{Kind: Skipped})
	}
	c.Steps[step.Index].Result, c.Vars = skipped, c.Vars.Caught(step, false)
}

// close ends a step's call.
func (c *Coordinator) close(step *plan.Action, n Note) {
	c.note(step, n)
	call := &c.Steps[step.Index]
	call.Status, call.Parked = idle, false
}

// abandon gives a step up without knowing whether it has run.
func (c *Coordinator) abandon(step *plan.Action) {
	c.close(step, Note{Kind: Abandoned})
	if call := &c.Steps[step.Index]; call.Phase == scenarios.Do {
		call.Result = unanswered
	}
}

// failed takes an attempt that has met an error or timed out.
func (c *Coordinator) failed(step *plan.Action, retriable bool) {
	call := &c.Steps[step.Index]
	work := step.Work(call.Phase)
	needed := c.needs(work)
	switch {
	case retriable && c.attemptsLeft(work):
		call.Status = pausing
		c.note(step, Note{Kind: Pausing})
	case work.Phase == scenarios.Precommit:
		c.abandon(step)
	case needed && Hangs(work):
		call.Status = hanging
		c.note(step, Note{Kind: Hung})
	case needed && Parks(work):
		call.Status, call.Parked = pausing, true
		c.note(step, Note{Kind: Parked})
	case !work.Recovery:
		c.abandon(step)
		c.abort()
	default:
		c.close(step, Note{Kind: Dismissed})
		if call.Phase == scenarios.Do {
			call.Result, c.Vars = skipped, c.Vars.Caught(step, false)
		}
	}
	c.advance()
}

// confirm passes the point where every step has succeeded.
func (c *Coordinator) confirm() {
	c.Stage = Confirming
	c.dropDeadline()
}

func (c *Coordinator) abort() {
	c.Stage = Aborting
	for i, step := range c.steps() {
		if call := c.Steps[i]; (call.Status == pausing || call.Status == hanging) && call.Phase.BeforeDecision() {
			c.abandon(step)
		}
		if c.Awaiting(step) {
			c.close(step, Note{Kind: Unawaited})
			c.Steps[i].Result = declined
		}
	}
}

func (c *Coordinator) busy() bool {
	return slices.ContainsFunc(c.Steps, func(call StepLog) bool { return call.Status != idle })
}

func (c *Coordinator) dropDeadline() { c.Out.Notes = append(c.Out.Notes, Note{Kind: NoDeadline}) }

func (c *Coordinator) end() {
	outcome := scenarios.Completed
	if c.Stage == Aborting {
		outcome = scenarios.Aborted
		c.dropDeadline()
	}
	c.Stage = Ended
	c.Out.Finish(c.Saga.Definition, outcome, c.template())
}
