// Package protocol decides what a saga does next: state and a message go in, and state, messages and timers come out.
// It knows nothing of faults, of the network or of SQL.
//
// Each protocol is one file, which registers its traits and its rules.
package protocol

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// protocol is one way to drive a saga's steps. Which of its rules it needs depends on its Driver.
type protocol struct {
	plan.Traits
	// advance makes a coordinator's next calls, after its log has changed.
	advance func(*Coordinator)
	// forward passes a saga on from a service that has answered a request. The template gives the sender and the variables.
	forward func(o *Output, request *Message, verdict Verdict, template *Message)
}

var protocols = map[scenarios.Protocol]*protocol{}

func register(name scenarios.Protocol, p protocol) { protocols[name] = &p }

// TraitsOf gives a protocol's traits.
func TraitsOf(name scenarios.Protocol) *plan.Traits { return &protocols[name].Traits }
