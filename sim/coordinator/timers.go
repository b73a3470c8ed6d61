package coordinator

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// defineTimers defines a saga's deadline, and the timer of a call: its timeout, backoff, `await_for` or next sweep. That one's Key is its step.
func (c *Host) defineTimers() {
	c.callTimer = c.kernel.Define(kernel.TimerType{
		Fire:      c.fireCall,
		Cancelled: c.callCancelled,
		Futile:    c.futile,
		Role:      func(timer *kernel.Entry) string { return c.Log(timer.Saga).Busy(c.stepOf(timer)).Role },
	})
	c.deadlineTimer = c.kernel.Define(kernel.TimerType{
		Fire:      c.fireDeadline,
		Cancelled: func(timer *kernel.Entry) bool { return !c.sagas.Get(timer.Saga).deadline.Is(timer) },
		Role:      func(*kernel.Entry) string { return scenarios.DeadlineRole },
	})
}

// futile says that a call is retried without end, and that one more copy of it would only fail, or join those that wait for an outage to pass.
func (c *Host) futile(timer *kernel.Entry) bool {
	step := c.stepOf(timer)
	log := c.Log(timer.Saga)
	work, down := log.Busy(step), c.kernel.Down(step.Node.ID)
	if !down && !c.kernel.Down(c.plan.Broker) || !work.Endless() || log.Awaiting(step) || !log.Retries(c.plan, work) {
		return false
	}
	if step.Node.Called {
		return down && !log.Open(step)
	}
	copies := 0
	count := func(e *kernel.Entry) {
		if e.Saga == timer.Saga && e.Message != nil && e.Message.Work == work {
			copies++
		}
	}
	for e := range c.kernel.Pending {
		count(e)
	}
	for e := range c.nodes.Unsent(c.plan.Coordinator) {
		count(e)
	}
	return step.Node.Absorbs() || copies > 1
}

// Retrying gives the node that a timer's call has to pass, if that is down and the call's attempts will run out. Otherwise it gives
// plan.Nowhere. Begun says that the call is part of the way through them.
func (c *Host) Retrying(timer *kernel.Entry) (down plan.NodeID, begun bool) {
	if timer.Message != nil || timer.Kind != c.callTimer || c.kernel.Down(c.plan.Coordinator) {
		return plan.Nowhere, false
	}
	log, step := c.Log(timer.Saga), c.stepOf(timer)
	call := log.Steps[step.Index]
	runsOut := !log.Busy(step).Endless() && !call.Parked && !log.Awaiting(step) && !log.Hanging(step) && step.Timeout != scenarios.Forever
	for _, id := range [...]plan.NodeID{c.plan.Broker, step.Node.ID} {
		if runsOut && c.kernel.Down(id) {
			return id, call.Attempt > 1 || !log.Open(step)
		}
	}
	return plan.Nowhere, false
}

// CallOf gives the step whose call an entry bears on: as its timer, or as a command or a reply that is not past. It may be nil.
func (c *Host) CallOf(e *kernel.Entry) *plan.Action {
	switch m := e.Message; {
	case m == nil && e.Kind == c.callTimer:
		if !c.callCancelled(e) {
			return c.stepOf(e)
		}
	case m != nil && m.Call() && c.Outlook(m) != protocol.Past:
		return m.Subject().Action
	}
	return nil
}

func (c *Host) callCancelled(timer *kernel.Entry) bool {
	return !state.At(c.sagas.Get(timer.Saga).calls, int(timer.Key)).Is(timer)
}

// Keeps says that an entry is one of the coordinator's timers.
func (c *Host) Keeps(e *kernel.Entry) bool { return e.Kind == c.callTimer || c.Deadline(e) }

// Deadline says that an entry is a saga's deadline.
func (c *Host) Deadline(e *kernel.Entry) bool { return e.Kind == c.deadlineTimer }

func (c *Host) stepOf(timer *kernel.Entry) *plan.Action {
	return c.registry.Get(timer.Saga).Definition.Steps[timer.Key]
}

func (c *Host) newCallTimer(index int32, step *plan.Action, at scenarios.Duration) kernel.Entry {
	return c.kernel.NewTimer(kernel.Timer{Kind: c.callTimer, Node: c.plan.Coordinator, Key: int32(step.Index)}, index, at)
}

// setCallTimer sets the timer that a note calls for, and gives its time.
func (c *Host) setCallTimer(index int32, note protocol.Note) scenarios.Duration {
	work, step := note.Work, note.Work.Action
	timer := c.newCallTimer(index, step, c.kernel.After(step.Timeout))
	asked := note.Kind == protocol.Asked || note.Kind == protocol.Reasked
	sweep := note.Kind == protocol.Parked || note.Kind == protocol.Hung || asked && step.Timeout == scenarios.Forever
	switch {
	case note.Kind == protocol.Awaiting:
		timer.At, timer.Background, timer.Rounds = c.kernel.After(step.AwaitFor), false, 0
	case note.Kind == protocol.Parked && work.Final():
		timer.At = scenarios.Forever
	case sweep:
		timer.At = c.kernel.NextMultiple(c.plan.Design.Reconcile)
		c.kernel.MarkEndless(&timer)
	case note.Kind == protocol.Pausing:
		timer.At = c.kernel.After(protocol.Backoff(c.plan.Design, work, note.Attempt))
		if work.Endless() {
			c.kernel.MarkEndless(&timer)
		}
	}
	// Attempts that will run out are never cut off.
	if !sweep && note.Kind != protocol.Reasked && !work.Endless() && !c.registry.Parked(index, work) {
		timer.Background = false
	}
	c.registry.SetTimer(&c.sagas.Edit(index).calls[step.Index], timer)
	return timer.At
}

func (c *Host) fireCall(timer *kernel.Entry) {
	if c.kernel.Down(timer.Node) {
		c.kernel.Stall(timer, timer.Node)
		return
	}
	s, step := c.sagas.Edit(timer.Saga), c.stepOf(timer)
	c.registry.CancelTimer(&s.calls[step.Index], timer.Saga)
	call := s.log.Steps[step.Index]
	if !protocol.RetriesTimeout(c.plan, step.Do) || int(call.Attempt) > step.Do.Retries {
		c.Observer.GivingUp(timer.Saga)
	}
	event := trace.Event{Kind: trace.Swept, Saga: timer.Saga, Node: timer.Node, Work: step.Work(call.Phase), Attempt: call.Attempt}
	switch open := s.log.Open(step); {
	case s.log.Awaiting(step):
		event.Kind = trace.Missed
		c.kernel.Emit(event)
	case open && step.Timeout != scenarios.Forever:
		event.Kind = trace.TimedOut
		c.kernel.Emit(event)
	case open || call.Parked || s.log.Hanging(step):
		c.kernel.Emit(event)
	}
	turn := c.nodes.Wake(timer)
	c.load(&turn).Timer(step)
	c.commit(&turn)
}

func (c *Host) setDeadline(index int32) {
	if c.plan.Design.Deadline == scenarios.Forever {
		return
	}
	timer := c.kernel.NewTimer(kernel.Timer{Kind: c.deadlineTimer, Node: c.plan.Coordinator}, index, c.kernel.After(c.plan.Design.Deadline))
	timer.Background = false
	c.registry.SetTimer(&c.sagas.Edit(index).deadline, timer)
}

func (c *Host) fireDeadline(timer *kernel.Entry) {
	if c.kernel.Down(timer.Node) {
		c.kernel.Stall(timer, timer.Node)
		return
	}
	c.registry.CancelTimer(&c.sagas.Edit(timer.Saga).deadline, timer.Saga)
	c.Observer.GivingUp(timer.Saga)
	c.kernel.Emit(trace.Event{Kind: trace.DeadlinePassed, Saga: timer.Saga, Node: timer.Node})
	turn := c.nodes.Wake(timer)
	c.load(&turn).Deadline()
	c.commit(&turn)
}

// RetryParked is a person trying a parked call again. It says whether the coordinator has that call, and is not trying it already.
func (c *Host) RetryParked(index int32, work *plan.Work) bool {
	log, step := c.Log(index), work.Action
	if !step.Step() || work.Final() || log.Busy(step) != work || log.Open(step) || log.Awaiting(step) {
		return false
	}
	c.registry.SetTimer(&c.sagas.Edit(index).calls[step.Index], c.newCallTimer(index, step, c.kernel.Now()))
	return true
}
