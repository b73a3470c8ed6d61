package store

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Hash is 128 bits. A sum of hashes names a set, whatever the order of its members.
type Hash struct{ A, B uint64 }

// HashOf hashes bytes.
func HashOf[T ~string](s T) Hash {
	h := xxh3.HashString128(string(s))
	return Hash{h.Hi, h.Lo}
}

// Plus adds a member to a set.
func (h Hash) Plus(o Hash) Hash { return Hash{h.A + o.A, h.B + o.B} }

// Minus takes a member away.
func (h Hash) Minus(o Hash) Hash { return Hash{h.A - o.A, h.B - o.B} }

// Mix is the hash of a sequence that goes on with n.
func (h Hash) Mix(n uint64) Hash {
	// Two Feistel rounds, so that no n loses anything of h.
	h.A ^= fold(h.B^n^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15) + n
	h.B ^= fold(h.A^0x8bb84b93962eacc9, 0xd1b54a32d192ed03)
	return Hash{h.B, h.A}
}

// Then is the hash of a sequence that goes on with o.
func (h Hash) Then(o Hash) Hash { return h.Mix(o.A).Mix(o.B) }

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
