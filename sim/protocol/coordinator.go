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
	// Pausing sets the backoff.
	Pausing
	// Answered ends a call with a verdict, and Abandoned without one.
	Answered
	Abandoned
	Skipped
	Parked
	Dropped
	NoDeadline
)

// Note is a decision about one work.
type Note struct {
	Kind    NoteKind
	Work    *plan.Work
	Attempt int32
	Verdict Verdict
}

// Coordinator drives one saga for the length of one commit.
type Coordinator struct {
	*Log
	Plan *plan.Plan
	Saga *plan.Definition
	Run  int32
	Out  *Output
	// When works out a step's `when`.
	When func(*plan.Action, *plan.Vars) bool
}

// Start begins the saga.
func (c *Coordinator) Start(vars *plan.Vars) {
	*c.Log = Log{Stage: Forward, Calls: make([]Call, len(c.Saga.Steps)), Vars: vars}
	c.Out.Publish(c.Saga.Started, c.from())
	c.advance()
}

// Reply takes an answer that the coordinator awaits.
func (c *Coordinator) Reply(m *Message) {
	step := m.Cause.Action
	if m.Verdict == Failed {
		c.failed(step, false)
		return
	}
	c.Vars = c.Vars.Merge(m.Vars)
	call := c.close(step, Note{Kind: Answered, Verdict: m.Verdict})
	switch {
	case m.Verdict == Refused:
		call.Result = declined
		c.abort()
	case call.Phase == scenarios.Do:
		call.Result = done
	}
	c.advance()
}

// Timer takes a step's timeout, the end of its backoff, or a sweep.
func (c *Coordinator) Timer(step *plan.Action) {
	switch call := &c.Calls[step.Index]; {
	case call.Status == pausing:
		c.ask(step, call.Phase)
	case step.Timeout == scenarios.Forever:
		// Nothing has timed out, so an answer to either copy will do.
		call.Attempt--
		c.ask(step, call.Phase)
	default:
		c.failed(step, true)
	}
}

// Deadline cancels the saga, and waits for no open attempt.
func (c *Coordinator) Deadline() {
	for _, step := range c.Saga.Steps {
		if c.Busy(step) == step.Do {
			c.close(step, Note{Kind: Abandoned}).Result = unanswered
		}
	}
	c.abort()
	c.advance()
}

func (c *Coordinator) from() *Message {
	return &Message{Saga: c.Run, From: c.Plan.Coordinator, Vars: c.Vars}
}

func (c *Coordinator) note(step *plan.Action, n Note) {
	call := &c.Calls[step.Index]
	n.Work, n.Attempt = step.Work(call.Phase), call.Attempt
	c.Out.Notes = append(c.Out.Notes, n)
}

func (c *Coordinator) ask(step *plan.Action, phase scenarios.Phase) {
	call := &c.Calls[step.Index]
	if call.Phase != phase {
		call.Phase, call.Attempt = phase, 0
	}
	if phase == scenarios.Do {
		call.Result = pending
	}
	call.Status = open
	call.Attempt++
	c.Out.request(step.Work(phase), c.from()).Attempt = call.Attempt
	c.note(step, Note{Kind: Asked})
}

// begin asks for a step's do, unless its `when` passes it over.
func (c *Coordinator) begin(step *plan.Action) {
	if step.When == nil || c.When(step, c.Vars) {
		c.ask(step, scenarios.Do)
		return
	}
	c.close(step, Note{Kind: Skipped}).Result = passed
}

func (c *Coordinator) close(step *plan.Action, n Note) *Call {
	c.note(step, n)
	call := &c.Calls[step.Index]
	call.Status, call.Parked = idle, false
	return call
}

func (c *Coordinator) failed(step *plan.Action, timedOut bool) {
	call := &c.Calls[step.Index]
	work := step.Work(call.Phase)
	hopeless := !work.Recovery && (c.Stage == Aborting || timedOut && c.Plan.Design.Protocol == scenarios.TwoPhase)
	switch {
	case !call.Parked && !hopeless && int(call.Attempt) <= work.Retries:
		call.Status = pausing
		c.note(step, Note{Kind: Pausing})
	case !work.Recovery:
		c.close(step, Note{Kind: Abandoned}).Result = unanswered
		c.abort()
	case Parks(work):
		call.Status, call.Parked = pausing, true
		c.note(step, Note{Kind: Parked})
	default:
		if c.close(step, Note{Kind: Dropped}); call.Phase == scenarios.Do {
			call.Result = passed
		}
	}
	c.advance()
}

func (c *Coordinator) abort() {
	c.Stage = Aborting
	for i, step := range c.Saga.Steps {
		if c.Calls[i].Status == pausing && c.Calls[i].Phase == scenarios.Do {
			c.close(step, Note{Kind: Abandoned}).Result = unanswered
		}
	}
}

func (c *Coordinator) advance() {
	if c.Plan.Design.Protocol == scenarios.TwoPhase {
		c.twoPhase()
	} else {
		c.orchestrate()
	}
}

func (c *Coordinator) busy() bool {
	return slices.ContainsFunc(c.Calls, func(call Call) bool { return call.Status != idle })
}

func (c *Coordinator) dropDeadline() { c.Out.Notes = append(c.Out.Notes, Note{Kind: NoDeadline}) }

func (c *Coordinator) end() {
	outcome := scenarios.Completed
	if c.Stage == Aborting {
		outcome = scenarios.Aborted
		c.dropDeadline()
	}
	c.Stage = Ended
	c.Out.Finish(c.Saga, outcome, c.from())
}
