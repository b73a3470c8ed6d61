package cli

import (
	"iter"
	"runtime"
)

// inOrder does the work on every core, and yields each result as soon as those before it have been taken.
func inOrder[In, Out any](inputs []In, work func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		// lead bounds the results that wait in memory behind a slow one, for each core.
		const lead = 8
		cores := runtime.GOMAXPROCS(0)
		busy := make(chan struct{}, cores)
		var pending []chan Out
		for next := 0; next < len(inputs) || len(pending) > 0; {
			var free chan struct{}
			if next < len(inputs) && len(pending) < lead*cores {
				free = busy
			}
			var first chan Out
			if len(pending) > 0 {
				first = pending[0]
			}
			select {
			case free <- struct{}{}:
				input, result := inputs[next], make(chan Out, 1)
				next, pending = next+1, append(pending, result)
				go func() {
					result <- work(input)
					<-busy
				}()
			case out := <-first:
				if pending = pending[1:]; !yield(out) {
					return
				}
			}
		}
	}
}
