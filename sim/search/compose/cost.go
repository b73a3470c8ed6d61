package compose

import (
	"math"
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

// bill is the least that some sagas need.
type bill struct {
	// own has, for each number of shared faults, the fewest of their own that they need besides.
	// Any more than mostShared count as that many, which can only make a run seem cheaper.
	own   [mostShared + 1]int16
	aimed int16
}

const mostShared = 3

const unpayable = math.MaxUint8

func newBill() bill {
	b := bill{aimed: unpayable}
	for shared := range b.own {
		b.own[shared] = unpayable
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
	for shared := min(int(c.shared), mostShared); shared < len(b.own); shared++ {
		b.own[shared] = min(b.own[shared], int16(c.own))
	}
	b.aimed = min(b.aimed, int16(c.aimed))
}

func (b bill) plus(o bill) bill {
	for shared := range b.own {
		b.own[shared] += o.own[shared]
	}
	b.aimed += o.aimed
	return b
}

func (b bill) minus(o bill) bill {
	for shared := range b.own {
		b.own[shared] -= o.own[shared]
	}
	b.aimed -= o.aimed
	return b
}

// within is the most that one saga's run may cost, if it is to pay its bill with so many shared faults.
func (b bill) within(shared int) cost {
	if shared == mostShared {
		return cost{math.MaxUint8, uint8(b.own[shared]), math.MaxUint8}
	}
	return cost{uint8(shared), uint8(b.own[shared]), math.MaxUint8}
}

// cheapest is the fewest faults that could pay the bill, and how many of those are shared.
func (b bill) cheapest() (faults, shared int) {
	faults = math.MaxInt
	for i, own := range b.own {
		if i+int(own) < faults {
			faults, shared = i+int(own), i
		}
	}
	return max(faults, int(b.aimed)), shared
}
