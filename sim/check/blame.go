package check

import (
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"slices"
)

// blame is which sagas a run has failed so far. With all set, a finding that names none stands for each.
type blame struct {
	sagas []bool
	all   bool
}

func (b *blame) CopyFrom(from *blame) { b.sagas, b.all = state.Copy(b.sagas, from.sagas), from.all }

var blameTag = state.Tag("blame")

func (b *blame) hash(h *state.Hasher) {
	if b.all {
		h.Add(trace.NoSaga, blameTag)
	}
	for saga, blamed := range b.sagas {
		if blamed && !b.all {
			h.Add(int32(saga), blameTag)
		}
	}
}

func (f *Findings) fail(sagas []int32) {
	f.blame.sagas, f.blame.all = state.Filled(f.blame.sagas, f.plan.Sagas), f.blame.all || len(sagas) == 0
	for _, saga := range sagas {
		f.blame.sagas[saga] = true
	}
}

// failed says that a finding has failed one of these sagas.
func (f *Findings) failed(sagas []int32) bool {
	return f.blame.all || slices.ContainsFunc(sagas, func(saga int32) bool { return state.At(f.blame.sagas, int(saga)) })
}
