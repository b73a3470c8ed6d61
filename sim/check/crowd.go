package check

import (
	"cmp"
	"slices"

	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
)

// In a crowd, a commit is weighed against the nearest few on either side that conflict with it, among so many on its rows.
const (
	nearestConflicts = 8
	nearestCommits   = 64
)

// crowdHistory is the history of many sagas, with an index by row, so that the work for each does not grow with their number.
// It is no part of a search's state.
type crowdHistory struct {
	contention *serial.Contention
	sagas      map[int32]*serial.Saga
	shelves    map[serial.Shelf][]*serial.Commit
	// met has, for a saga under way, those that retired after meeting it.
	met map[int32][]*serial.Saga
	// begun has the sagas in the order of their first commits, from the oldest that is under way.
	begun []int32
	// retired has those that are kept, in the order in which they retired.
	retired []*serial.Saga
	seq     int
}

func newCrowdHistory(c *serial.Contention) *crowdHistory {
	return &crowdHistory{contention: c, sagas: map[int32]*serial.Saga{}, shelves: map[serial.Shelf][]*serial.Commit{}, met: map[int32][]*serial.Saga{}}
}

func (h *crowdHistory) of(saga int32) *serial.Saga { return h.sagas[saga] }

func (h *crowdHistory) add(s *plan.Saga, c *serial.Commit) {
	h.seq++
	c.Seq = h.seq
	own := h.sagas[s.Index]
	if own == nil {
		own = &serial.Saga{Saga: s}
		h.sagas[s.Index], h.begun = own, append(h.begun, s.Index)
	}
	own.Commits = append(own.Commits, c)
	for shelf := range c.Footprint.Shelves(h.contention) {
		if list := h.shelves[shelf]; len(list) == 0 || list[len(list)-1] != c {
			h.shelves[shelf] = append(list, c)
		}
	}
}

func (h *crowdHistory) poll(c *serial.Commit) {
	h.seq++
	c.Seq = h.seq
	for _, s := range h.sagas {
		if polled := s.WithPoll(c); polled != nil {
			s.Polls = polled.Polls
		}
	}
}

func (h *crowdHistory) retire(s *serial.Saga) []*serial.Saga {
	h.sagas[s.Index], h.retired = s, append(h.retired, s)
	near := h.met[s.Index]
	delete(h.met, s.Index)
	// Of two sagas that cross, one has a commit within the other's life.
	for _, c := range h.conflicting(s, s.Commits[0].Seq, s.Commits[len(s.Commits)-1].Seq, -1, 1) {
		o := h.sagas[c.Saga]
		if o == nil || slices.Contains(near, o) {
			continue
		}
		near = append(near, o)
		if !o.Retired() && len(h.met[o.Index]) < nearestCommits {
			h.met[o.Index] = append(h.met[o.Index], s)
		}
	}
	return near
}

func (h *crowdHistory) after(s *serial.Saga) (sagas []*serial.Saga) {
	for _, c := range h.conflicting(s, 0, h.seq, 1) {
		if o := h.sagas[c.Saga]; o != nil {
			sagas = append(sagas, o)
		}
	}
	return sagas
}

// conflicting lists the nearest commits of others that conflict with a saga's, between two Seqs. A step of -1 looks back, and 1 ahead.
func (h *crowdHistory) conflicting(s *serial.Saga, first, last int, steps ...int) (found []*serial.Commit) {
	for _, c := range s.Commits {
		for shelf := range c.Footprint.Shelves(h.contention) {
			list := h.shelves[shelf.Opposite()]
			at, _ := slices.BinarySearchFunc(list, c.Seq, func(o *serial.Commit, seq int) int { return cmp.Compare(o.Seq, seq) })
			for _, step := range steps {
				enough := len(found) + nearestConflicts
				for n := 0; n < nearestCommits && len(found) < enough; n++ {
					i := at + min(step, 0) + n*step
					if i < 0 || i >= len(list) || list[i].Seq < first || list[i].Seq > last {
						break
					}
					if list[i].Saga != s.Index && list[i].Footprint.Conflicts(&c.Footprint) {
						found = append(found, list[i])
					}
				}
			}
		}
	}
	return found
}

// forget drops the sagas that had made their last commit before any that is under way began.
func (h *crowdHistory) forget() {
	for len(h.begun) > 0 && (h.sagas[h.begun[0]] == nil || h.sagas[h.begun[0]].Retired()) {
		h.begun = h.begun[1:]
	}
	horizon := h.seq + 1
	if len(h.begun) > 0 {
		horizon = h.sagas[h.begun[0]].Commits[0].Seq
	}
	// A circle may go by way of one that ended a little earlier.
	horizon -= nearestCommits
	for len(h.retired) > 0 && h.retired[0].Commits[len(h.retired[0].Commits)-1].Seq < horizon {
		s := h.retired[0]
		h.retired[0], h.retired = nil, h.retired[1:]
		delete(h.sagas, s.Index)
		for _, c := range s.Commits {
			for shelf := range c.Footprint.Shelves(h.contention) {
				h.trim(shelf, horizon)
			}
		}
	}
}

func (h *crowdHistory) trim(shelf serial.Shelf, horizon int) {
	list := h.shelves[shelf]
	for len(list) > 0 && list[0].Seq < horizon {
		list[0], list = nil, list[1:]
	}
	if len(list) == 0 {
		delete(h.shelves, shelf)
	} else {
		h.shelves[shelf] = list
	}
}
