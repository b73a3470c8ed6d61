package scenarios

import (
	"math"
	"time"
)

// Duration is a span of virtual time, or a moment counted from the start of the run.
type Duration time.Duration

// Units of virtual time.
const (
	Millisecond = Duration(time.Millisecond)
	Second      = Duration(time.Second)
	Hour        = Duration(time.Hour)
)

const (
	// Forever stands for `forever` and `never`.
	Forever Duration = math.MaxInt64
	// Endless stands for a count of `forever` or `always`.
	Endless = math.MaxInt32
)

// Milliseconds is the value of :now at that moment.
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }

func (d Duration) String() string { return time.Duration(d).String() }
