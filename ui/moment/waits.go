package moment

import (
	"maps"
	"slices"

	"sagasim/sim/trace"
	"sagasim/store"
)

// foldWaits keeps the waits of open transactions in the book of locks. No one event ends them all.
func (f *folder) foldWaits(e *trace.Event) {
	sagas := []int32{e.Saga}
	if e.Kind == trace.Down {
		sagas = slices.Sorted(maps.Keys(f.waits))
	}
	for _, saga := range sagas {
		f.endWaits(saga, e)
	}
	if e.Kind == trace.Locked {
		f.waits[e.Saga] = append(f.waits[e.Saga], e)
		f.note(Locks, e, waitKey(e), f.waitWords(e))
	}
}

func (f *folder) endWaits(saga int32, e *trace.Event) {
	var left []*trace.Event
	for _, wait := range f.waits[saga] {
		if endsWait(e, wait) {
			f.note(Locks, wait, waitKey(wait))
		} else {
			left = append(left, wait)
		}
	}
	if f.waits[saga] = left; left == nil {
		delete(f.waits, saga)
	}
}

func (f *folder) waitWords(e *trace.Event) string {
	words := f.role(e) + " waits for " + f.awaited(e)
	if e.Note == trace.Connection {
		return words
	}
	return words + ": " + e.Note
}

func waitKey(wait *trace.Event) store.Row {
	return keyOf(int64(wait.Saga), int64(wait.Work.Index), int64(wait.Flight))
}

func endsWait(e, wait *trace.Event) bool {
	switch {
	case e.Kind == trace.Down:
		return e.Node == wait.Node
	case wait.Message == nil:
		return e.Work == wait.Work
	case e.Kind == trace.Executed:
		// A copy that waits for its mark is not the one that runs.
		return e.Work.Action == wait.Work.Action && wait.Others[0] != wait.Saga
	}
	return e.Message == wait.Message && e.Flight == wait.Flight && e.Kind != trace.Cleared
}
