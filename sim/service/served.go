package service

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Handling is the way by which a service has come to its answer.
type Handling uint8

// The ways.
const (
	// Unanswered is a request that waits.
	Unanswered Handling = iota
	// Ran is its SQL's answer, Repeated that of its mark, and Barred that of the barrier.
	Ran
	Repeated
	Barred
)

// Served is a request that a service has answered, with no fault in the way.
type Served struct {
	Message *protocol.Message
	// Sent is the variables that have come with it, and Returned those that it ends with.
	Sent, Returned *plan.Vars
	Handling       Handling
	// Verdict is Failed for a no where none is allowed.
	Verdict protocol.Verdict
}

// Serve takes a request straight to the inbox, the barrier and its SQL, whatever its saga is doing.
func (s *Services) Serve(e *kernel.Entry) {
	r := &s.current
	r.load(s, s.nodes.Receive(e))
	switch m := r.mark(); {
	case m != nil:
		r.repeat(m)
	case r.barred():
		r.bar()
	case r.decides():
		r.decide()
	default:
		r.attempt()
	}
}

func (r *request) decides() bool { return r.Node.Prepares && r.work.Phase != scenarios.Do }

// served tells of an answer that is about to be given.
func (r *request) served(how Handling, verdict protocol.Verdict, returned *plan.Vars) {
	if r.s.OnServed == nil || !r.Survives() {
		return
	}
	sent := r.received()
	if a := r.work.Action; a.Each != nil && !r.msg.Call() {
		sent, _ = r.s.databases.Due(r.Saga, a, sent)
	}
	if verdict == protocol.Refused && r.work.MustSucceed && how == Ran {
		verdict = protocol.Failed
	}
	r.s.OnServed(Served{r.msg, sent, returned, how, verdict})
}
