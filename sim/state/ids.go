package state

import (
	"bytes"
	"math/bits"

	"sagasim/store"
)

// IDs is a set of small numbers. It never changes, and equal sets are equal values.
type IDs string

// Has says whether a number is in the set.
func (s IDs) Has(id int32) bool { return int(id/8) < len(s) && s[id/8]&(1<<(id%8)) != 0 }

// Len counts the numbers.
func (s IDs) Len() (n int) {
	for _, b := range []byte(s) {
		n += bits.OnesCount8(b)
	}
	return n
}

// With is the set with one more number.
func (s IDs) With(id int32) IDs {
	set := make([]byte, max(len(s), int(id/8)+1))
	copy(set, s)
	set[id/8] |= 1 << (id % 8)
	return IDs(set)
}

// Without is the set less the numbers of another.
func (s IDs) Without(other IDs) IDs {
	set := []byte(s)
	for i := range min(len(s), len(other)) {
		set[i] &^= other[i]
	}
	return IDs(bytes.TrimRight(set, "\x00"))
}

// Hash goes on with the set, unless it is empty.
func (s IDs) Hash(h store.Hash) store.Hash {
	if s == "" {
		return h
	}
	return h.Then(store.HashOf(s))
}
