package search

import (
	"sync/atomic"

	"github.com/sourcegraph/conc"
)

// spread does jobs 0 to n-1 on so many workers. Each job fills a place of its own, so the result does not depend on who did it.
func spread(workers, n int, job func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			job(worker, i)
		}
	}
	// It hands a worker's panic to the caller, which may have a terminal to restore.
	var group conc.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}
