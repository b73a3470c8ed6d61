// Package memory holds a search to a limit on the memory of the Go runtime.
package memory

import (
	"runtime/debug"
	"runtime/metrics"
)

// Limit is a number of bytes.
type Limit uint64

// Begin readies the runtime for a search, and gives a function to call once that is over.
func (l Limit) Begin() (end func()) {
	// What the last search left behind must not count against this one.
	if inUse() > l/2 {
		debug.FreeOSMemory()
	}
	// Nor must garbage, so the collector works harder as the limit comes near.
	before := debug.SetMemoryLimit(int64(min(l, 1<<62) / 8 * 7))
	return func() { debug.SetMemoryLimit(before) }
}

// Passed says that the runtime holds more than the limit.
func (l Limit) Passed() bool { return inUse() > l }

func inUse() Limit {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return Limit(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
