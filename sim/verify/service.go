package verify

import (
	"context"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// MaxRows is the most that one query of `same` may return.
const MaxRows = 100_000

// Service is a real one. An error says that it cannot be judged, unless it is scenarios.Mistakes.
type Service interface {
	// Send may be called from several goroutines at once.
	Send(context.Context, Call) (Answer, error)
	// Rows gives those that should match the model's, which have these columns.
	Rows(ctx context.Context, same *scenarios.Same, columns []string) ([][]store.Value, error)
	// Commands has a line for each call, by which a shell makes them again.
	Commands([]Call) []string
	// Hide takes the secrets out of text that came from the service.
	Hide(string) string
}

// Value is a variable's, as a request carries it. The zero Value is NULL.
type Value struct {
	Text, JSON string
	// From is nil unless it is passed on from an answer of the real service.
	From *Origin
}

// Origin is the index of an earlier call, and of one of its Take.
type Origin struct{ Call, Take int }

// Call is a request with the values of its variables.
type Call struct {
	*scenarios.Request
	Values map[string]Value
	// Insists says that an error is to be tried again.
	Insists bool
}

// Missing names a variable that is NULL where the call needs text, or is empty.
func (c Call) Missing() string {
	for _, p := range c.Pieces() {
		if p.Place != scenarios.Literal && p.Place != scenarios.AsValue && c.Values[p.Text] == (Value{}) {
			return p.Text
		}
	}
	return ""
}

// Answer is what a service has made of a call.
type Answer struct {
	Verdict protocol.Verdict
	// Said is its status, and the beginning of its body.
	Said string
	// Taken has a value for each of the request's Take.
	Taken []Value
}
