package search

import "sagasim/store"

// visited is the states that have been seen, each with the fewest faults that reach it and the round in which it was last taken up.
// It is a table of bare hashes, as a Go map would take three times the memory.
type visited struct {
	slots []store.Hash
	count int
}

// The low bits of a slot's B hold its faults, and its round plus one, so that only an empty slot is zero.
const (
	faultBits = 8
	noteMask  = 1<<(2*faultBits) - 1
)

func newVisited() *visited { return &visited{slots: make([]store.Hash, 1<<10)} }

func (v *visited) slot(h store.Hash) *store.Hash {
	for i := h.A; ; i++ {
		if s := &v.slots[i&uint64(len(v.slots)-1)]; s.B == 0 || s.A == h.A && (s.B^h.B)&^noteMask == 0 {
			return s
		}
	}
}

func covers(slot *store.Hash, faults, round int) bool {
	fewest, last := int(slot.B&(1<<faultBits-1)), int(slot.B&noteMask>>faultBits)-1
	return slot.B != 0 && (fewest < faults || fewest == faults && last == round)
}

// has says that a state needs no visit with so many faults: it has had one in this round, or gets one with fewer.
func (v *visited) has(h store.Hash, faults, round int) bool { return covers(v.slot(h), faults, round) }

// add notes a visit, unless the state needs none, and says whether it did.
func (v *visited) add(h store.Hash, faults, round int) bool {
	s := v.slot(h)
	if covers(s, faults, round) {
		return false
	}
	if s.B == 0 {
		v.count++
	}
	*s = store.Hash{A: h.A, B: h.B&^noteMask | uint64(round+1)<<faultBits | uint64(faults)}
	if v.count > len(v.slots)/4*3 {
		old := v.slots
		v.slots = make([]store.Hash, 2*len(old))
		// A page that is read before it is written is mapped twice.
		clear(v.slots)
		for _, kept := range old {
			if kept.B != 0 {
				*v.slot(kept) = kept
			}
		}
	}
	return true
}
