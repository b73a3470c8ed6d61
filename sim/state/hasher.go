package state

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Hasher collects the hash of a world. It keeps each saga's share apart, so that where no share mentions another saga,
// it does not matter which saga has which.
type Hasher struct {
	*plan.Namer
	// Spent says that no more faults will strike, so that what only a fault could tell apart is the same.
	Spent bool
	// Forgotten has the dos whose rows, as they left them, are no part of a state.
	Forgotten plan.WorkSet
	// shares has each saga's, and common all that belongs to none.
	shares []store.Hash
	common store.Hash
	// once has what AddOnce has added.
	once []arrival
	// Copies has what AddCopy has added, for the part that keeps the marks.
	Copies []Copies
	// inputs is what each share begins with, and pinned says that the sagas cannot stand for each other at all.
	inputs []store.Hash
	pinned bool
}

type arrival struct {
	saga int32
	at   scenarios.Duration
	sum  store.Hash
}

// Copies stands for the messages that share an id. Sum adds up their hashes, which leave that id out.
type Copies struct {
	Saga, ID int32
	Work     *plan.Work
	Sum      store.Hash
}

// NewHasher makes a hasher. With symmetry, sagas that differ only in their ids stand for each other.
func NewHasher(p *plan.Plan, symmetry bool) *Hasher {
	h := &Hasher{Namer: p.NewNamer(symmetry)}
	for saga := range int32(p.Sagas) {
		h.Own = saga
		h.inputs = append(h.inputs, h.Input(saga))
	}
	h.pinned = !symmetry || h.Tangled
	return h
}

// Reset begins the hash of another world.
func (h *Hasher) Reset() {
	h.shares, h.common, h.Tangled, h.Spent = Copy(h.shares, h.inputs), store.Hash{}, h.pinned, false
	h.once, h.Copies = h.once[:0], h.Copies[:0]
}

// Add puts a hash in a saga's share or, for a negative index, in the common one. The order of additions does not matter,
// so each hash must begin with a Tag that says what it is of.
func (h *Hasher) Add(saga int32, sum store.Hash) {
	if saga < 0 {
		h.common = h.common.Plus(sum)
	} else {
		h.shares[saga] = h.shares[saga].Plus(sum)
	}
}

// AddOnce is Add for something of which several at one time do no more than one.
func (h *Hasher) AddOnce(saga int32, at scenarios.Duration, sum store.Hash) {
	if added := (arrival{saga, at, sum}); !slices.Contains(h.once, added) {
		h.once = append(h.once, added)
		h.Add(saga, sum)
	}
}

// AddCopy sets a request aside with those that have its id.
func (h *Hasher) AddCopy(c Copies) {
	for i := range h.Copies {
		if known := &h.Copies[i]; known.Saga == c.Saga && known.ID == c.ID && known.Work == c.Work {
			known.Sum = known.Sum.Plus(c.Sum)
			return
		}
	}
	h.Copies = append(h.Copies, c)
}

// Share is all that has been added for one saga, and for none.
func (h *Hasher) Share(saga int32) store.Hash { return h.common.Plus(h.shares[saga].Mix(0)) }

// Twins has a bit for each of the first 64 sagas that an earlier one can stand for, in all that has been added.
func (h *Hasher) Twins() (twins uint64) {
	for i, share := range h.shares {
		if !h.Tangled && slices.Contains(h.shares[:i], share) {
			twins |= 1 << i
		}
	}
	return twins
}

// Sum is the hash of all that has been added.
func (h *Hasher) Sum() store.Hash {
	sum := h.common
	for i, share := range h.shares {
		if h.Tangled {
			share = share.Mix(uint64(i))
		}
		sum = sum.Plus(share.Mix(0))
	}
	return sum.Mix(0)
}

// Partial is what has been added to a hasher so far.
type Partial struct {
	// Shares has each saga's part, as it was added.
	Shares  []store.Hash
	common  store.Hash
	tangled bool
}

// Save copies what has been added.
func (h *Hasher) Save() Partial { return Partial{slices.Clone(h.shares), h.common, h.Tangled} }

// Resume goes on from there.
func (h *Hasher) Resume(p Partial) {
	h.shares, h.common, h.Tangled = Copy(h.shares, p.Shares), p.common, p.tangled
}

// Tag is the start of the hash of one kind of thing.
func Tag(name string) store.Hash { return store.HashOf(name) }

// Bits packs flags into a number.
func Bits(flags ...bool) (bits uint64) {
	for _, set := range flags {
		// In this form it compiles to no branch.
		var bit uint64
		if set {
			bit = 1
		}
		bits = bits<<1 | bit
	}
	return bits
}
