package check

import (
	"sagasim/scenarios"
	"sagasim/sim/check/serial"
)

// The kinds of finding. An invariant's is Invariant followed by its name.
const (
	Invariant       = scenarios.InvariantPrefix
	Stuck           = "stuck"
	Parked          = "parked"
	SplitOutcome    = "split-outcome"
	DuplicateEffect = "duplicate-effect"
	Orphan          = "orphan"
	EmptyUndo       = "empty-undo"
	MissingEffect   = "missing-effect"
	Deadlock        = "deadlock"
	DirtyRead       = "dirty-read"
	LostUpdate      = string(serial.LostUpdate)
	FuzzyRead       = string(serial.FuzzyRead)
	ReadSkew        = string(serial.ReadSkew)
	WriteSkew       = string(serial.WriteSkew)
	CrossedWrites   = string(serial.CrossedWrites)
)

// Liveness says whether a kind of finding is about work that never came to be done.
func Liveness(kind string) bool { return kind == Stuck || kind == Parked || kind == MissingEffect }

// Isolation says whether a kind of finding is an isolation anomaly.
func Isolation(kind string) bool {
	return kind == DirtyRead || kind == LostUpdate || kind == FuzzyRead || kind == ReadSkew || kind == WriteSkew || kind == CrossedWrites
}
