package check

import (
	"cmp"
	"slices"

	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/store"
)

// history has what sagas have committed, for as long as a saga that is under way may have to be judged with them.
type history interface {
	add(*plan.Saga, *serial.Commit)
	// poll takes the commit of a job.
	poll(*serial.Commit)
	// of gives a saga's commits, or nil.
	of(saga int32) *serial.Saga
	// retire takes a copy of a saga that has its outcome, and lists the others that it may have met, the nearest first.
	retire(*serial.Saga) []*serial.Saga
	// after lists sagas with a commit that conflicts with an earlier one of this.
	after(*serial.Saga) []*serial.Saga
	// forget drops what no later judgement needs.
	forget()
}

// FewSagas is the most for which a run weighs every saga against every other. No search has more.
const FewSagas = 32

// fullHistory is the history of a few sagas. Its entries never change, so that a search copies it cheaply.
type fullHistory struct {
	sagas []*serial.Saga
	// conflicts has each pair of commits whose order matters.
	conflicts []conflict
}

type conflict struct{ earlier, later *serial.Commit }

func (h *fullHistory) CopyFrom(from *fullHistory) {
	h.sagas, h.conflicts = state.Copy(h.sagas, from.sagas), state.Copy(h.conflicts, from.conflicts)
}

func (h *fullHistory) place(saga int32) int {
	return slices.IndexFunc(h.sagas, func(s *serial.Saga) bool { return s.Index == saga })
}

func (h *fullHistory) of(saga int32) *serial.Saga {
	if i := h.place(saga); i >= 0 {
		return h.sagas[i]
	}
	return nil
}

func (h *fullHistory) add(s *plan.Saga, c *serial.Commit) {
	c.Seq = h.nextSeq()
	for _, o := range h.sagas {
		for _, earlier := range o.Commits {
			if earlier.Footprint.Conflicts(&c.Footprint) {
				h.conflicts = append(h.conflicts, conflict{earlier, c})
			}
		}
	}
	if i := h.place(s.Index); i >= 0 {
		h.sagas[i] = &serial.Saga{Saga: s, Commits: append(slices.Clip(h.sagas[i].Commits), c), Polls: h.sagas[i].Polls}
	} else {
		h.sagas = append(h.sagas, &serial.Saga{Saga: s, Commits: []*serial.Commit{c}})
	}
}

func (h *fullHistory) nextSeq() (seq int) {
	for _, s := range h.sagas {
		seq = max(seq, s.Commits[len(s.Commits)-1].Seq+1)
		for _, c := range s.Polls {
			seq = max(seq, c.Seq+1)
		}
	}
	return seq
}

func (h *fullHistory) poll(c *serial.Commit) {
	c.Seq = h.nextSeq()
	for i, s := range h.sagas {
		h.sagas[i] = cmp.Or(s.WithPoll(c), s)
	}
}

func (h *fullHistory) retire(s *serial.Saga) []*serial.Saga {
	i := h.place(s.Index)
	h.sagas[i] = s
	return slices.Concat(h.sagas[:i], h.sagas[i+1:])
}

func (h *fullHistory) after(s *serial.Saga) []*serial.Saga {
	return slices.DeleteFunc(slices.Clone(h.sagas), func(o *serial.Saga) bool { return o.Index == s.Index || !s.Precedes(o) })
}

// forget keeps the sagas that come after one which is under way. Only those can still be in a circle with it.
func (h *fullHistory) forget() {
	var kept [FewSagas]bool
	for _, s := range h.sagas {
		kept[s.Index] = !s.Retired()
	}
	for grown := true; grown; {
		grown = false
		for _, c := range h.conflicts {
			if kept[c.earlier.Saga] && !kept[c.later.Saga] {
				kept[c.later.Saga], grown = true, true
			}
		}
	}
	h.sagas = slices.DeleteFunc(h.sagas, func(s *serial.Saga) bool { return !kept[s.Index] })
	h.conflicts = slices.DeleteFunc(h.conflicts, func(c conflict) bool { return !kept[c.earlier.Saga] })
}

var commitTag, conflictTag, pollTag = state.Tag("commit"), state.Tag("conflict"), state.Tag("poll")

func (h *fullHistory) hash(sum *state.Hasher) {
	for _, s := range h.sagas {
		sum.Own = s.Index
		for _, c := range s.Commits {
			if c.Bears() {
				sum.Add(s.Index, c.Hash(commitTag, sum.Namer))
			}
		}
		for _, c := range s.Polls {
			next := slices.IndexFunc(s.Commits, func(own *serial.Commit) bool { return own.Seq > c.Seq })
			sum.Add(s.Index, c.Hash(pollTag.Mix(uint64(next)), sum.Namer))
		}
	}
	for _, c := range h.conflicts {
		sum.Own = c.later.Saga
		works := store.Hash{}.Mix(uint64(c.earlier.Work.Index)<<32 | uint64(c.later.Work.Index))
		sum.Add(c.later.Saga, sum.Saga(conflictTag.Then(works), c.earlier.Saga))
	}
}
