package scenarios

import (
	"strings"
)

// Move is one line of `moves`. Package sim/script reads it.
type Move struct {
	Line string
	Pos  Pos
}

// The verbs of a move, besides the faults.
const (
	TimerVerb   = "timer"
	LimitVerb   = "limit"
	WaitVerb    = "wait"
	ExpireVerb  = "expire"
	RetryVerb   = "retry"
	KillVerb    = "kill"
	RestartVerb = "restart"
	SendVerb    = "send"
	RunVerb     = "run"
	BeginVerb   = "begin"
	NextVerb    = "next"
)

// Verbs is all of those.
var Verbs = []string{TimerVerb, LimitVerb, WaitVerb, ExpireVerb, RetryVerb, KillVerb, RestartVerb, SendVerb, RunVerb, BeginVerb, NextVerb}

// The names that only moves use.
const (
	DeadlineRole = "deadline"
	ClockSubject = "clock"
)

// Speller gives a function that spells the subject of a move, a service or a saga and a role, as the scenario does.
func (sc *Scenario) Speller() func(subject string) string {
	s := newReader().scopeOf(sc)
	nodes := append(sc.Model.ServiceNames(), OrchestratorNode, BrokerNode)
	return func(subject string) string {
		s.reader = newReader()
		id, role, _ := strings.Cut(subject, " ")
		if spelt := s.sagaID(textNode("", id, Pos{})) + " " + s.role(textNode("", role, Pos{})).String(); len(s.mistakes) == 0 {
			return spelt
		}
		return AsDeclared(subject, nodes)
	}
}
