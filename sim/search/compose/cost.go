package compose

import (
	"math"
)

// cost counts the faults that one saga has met. A shared one, such as an outage, may be the very one that another saga has met.
type cost struct{ shared, own uint8 }

func (c cost) total() int { return int(c.shared + c.own) }

func (c cost) covers(o cost) bool { return c.shared <= o.shared && c.own <= o.own }

// bill has, for each number of shared faults, the fewest of their own that some sagas need besides.
// Any more than mostShared count as that many, which can only make a run seem cheaper.
type bill [mostShared + 1]int16

const mostShared = 3

const unpayable = math.MaxUint8

func newBill() (b bill) {
	for shared := range b {
		b[shared] = unpayable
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
		b[shared] = min(b[shared], int16(c.own))
	}
}

func (b bill) plus(o bill) bill {
	for shared := range b {
		b[shared] += o[shared]
	}
	return b
}

func (b bill) minus(o bill) bill {
	for shared := range b {
		b[shared] -= o[shared]
	}
	return b
}

// within is the most that one saga's run may cost, if it is to pay its bill with so many shared faults.
func (b bill) within(shared int) cost {
	if shared == mostShared {
		return cost{math.MaxUint8, uint8(b[shared])}
	}
	return cost{uint8(shared), uint8(b[shared])}
}

// cheapest is the fewest faults that could pay the bill, and how many of those are shared.
func (b bill) cheapest() (faults, shared int) {
	faults = math.MaxInt
	for i, own := range b {
		if i+int(own) < faults {
			faults, shared = i+int(own), i
		}
	}
	return faults, shared
}
