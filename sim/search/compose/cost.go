package compose

import (
	"math"

	"sagasim/store"
)

// cost counts the faults that one saga has met. A shared one, such as an outage, may be the very one that another saga has met.
// Aimed counts those, shared or not, that must have struck this saga's own message, and so cannot have struck another's.
type cost struct{ shared, own, aimed uint8 }

func (c cost) total() int { return int(c.shared + c.own) }

func (c cost) covers(o cost) bool {
	return c.shared <= o.shared && c.own <= o.own && c.aimed <= o.aimed
}

func (c cost) plus(o cost) cost { return cost{c.shared + o.shared, c.own + o.own, c.aimed + o.aimed} }

func (c cost) bits() uint64 { return uint64(c.shared)<<16 | uint64(c.own)<<8 | uint64(c.aimed) }

// bill is the least that some sagas need, for each number of shared faults.
// Any more than mostShared count as that many, which can only make a run seem cheaper.
type bill [mostShared + 1]struct {
	// own counts the faults of their own that they need besides, and aimed all that are aimed.
	own, aimed int16
}

const mostShared = 3

const unpayable = math.MaxUint8

func newBill() (b bill) {
	for shared := range b {
		b[shared].own, b[shared].aimed = unpayable, unpayable
	}
	return b
}

func billOf(c cost) bill {
	b := newBill()
	b.allow(c)
	return b
}

// allow notes one more way to get there.
func (b *bill) allow(c cost) {
	for shared := min(int(c.shared), mostShared); shared < len(b); shared++ {
		b[shared].own = min(b[shared].own, int16(c.own))
		b[shared].aimed = min(b[shared].aimed, int16(c.aimed))
	}
}

func (b bill) plus(o bill) bill {
	for shared := range b {
		b[shared].own += o[shared].own
		b[shared].aimed += o[shared].aimed
	}
	return b
}

func (b bill) minus(o bill) bill {
	for shared := range b {
		b[shared].own -= o[shared].own
		b[shared].aimed -= o[shared].aimed
	}
	return b
}

// within is the most that one saga's run may cost, if it is to pay its bill with so many shared faults.
func (b bill) within(shared int) cost {
	if shared == mostShared {
		return cost{math.MaxUint8, uint8(b[shared].own), math.MaxUint8}
	}
	return cost{uint8(shared), uint8(b[shared].own), math.MaxUint8}
}

// cheapest is the fewest faults that could pay the bill, and how many of those are shared.
func (b bill) cheapest() (faults, shared int) {
	faults = math.MaxInt
	for i, need := range b {
		if total := max(i+int(need.own), int(need.aimed)); total < faults {
			faults, shared = total, i
		}
	}
	return faults, shared
}

func (b bill) hash(sum store.Hash) store.Hash {
	for _, need := range b {
		sum = sum.Mix(uint64(need.own)<<16 | uint64(need.aimed))
	}
	return sum
}

// atMost says that a bill is nowhere higher than another.
func (b bill) atMost(o bill) bool {
	for shared := range b {
		if b[shared].own > o[shared].own || b[shared].aimed > o[shared].aimed {
			return false
		}
	}
	return true
}
