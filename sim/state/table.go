// Package state has what each part of a world needs to copy and to hash itself.
//
// A part keeps all that a move can change in a struct named State, with a CopyFrom beside it, and hashes that in a method named Hash.
// A field that is left out of the hash has the tag `hash:"-"`, and its comment says why it cannot change what a search finds.
package state

import (
	"iter"

	"sagasim/store"
)

// Copier is a pointer to a value that can become a deep copy of another, reusing its own memory.
type Copier[T any] interface {
	*T
	CopyFrom(*T)
}

// Table has a value for each saga, or for each node. Its copies share a value until one of them edits it.
// A value that nobody has edited is zero, and takes no memory.
type Table[T any, P Copier[T]] struct {
	// cells begins with the value at first. That is 0 but in a long run, which lets go of the sagas that are long over.
	cells []*cell[T]
	first int32 `hash:"-"`
	// spare and zero are memory to use again.
	spare *cell[T] `hash:"-" copy:"-"`
	zero  *T       `hash:"-" copy:"-"`
}

type cell[T any] struct {
	value T
	cache `hash:"-" copy:"-"`
	next  *cell[T] `hash:"-" copy:"-"`
}

type cache struct {
	// sum is the value's hash, if hashed says so. tangled says that the value mentions another saga.
	sum             store.Hash
	hashed, tangled bool
	// shared says that another table has the cell too, so that it must never change again.
	shared bool
}

// Get gives a value to read. It is out of date once the value has been edited.
func (t *Table[T, P]) Get(i int32) *T {
	if at := uint32(i - t.first); int(at) < len(t.cells) && t.cells[at] != nil {
		return &t.cells[at].value
	}
	if t.zero == nil {
		t.zero = new(T)
	}
	return t.zero
}

// Edit gives a value that no other table shares. It stays good until the table is copied.
func (t *Table[T, P]) Edit(i int32) *T {
	if i < t.first {
		t.cells, t.first = append(make([]*cell[T], t.first-i), t.cells...), i
	}
	at := int(i - t.first)
	for at >= len(t.cells) {
		t.cells = append(t.cells, nil)
	}
	c := t.cells[at]
	if c == nil || c.shared {
		c = t.newCell()
		P(&c.value).CopyFrom(t.Get(i))
		t.cells[at] = c
	}
	c.hashed = false
	return &c.value
}

// Delete makes a value zero again.
func (t *Table[T, P]) Delete(i int32) {
	const window = 1 << 12
	at := int(i - t.first)
	if at < 0 || at >= len(t.cells) {
		return
	}
	t.recycle(t.cells[at])
	t.cells[at] = nil
	// Only near the front: an index far ahead is of another group, and those between may be yet to come.
	for ; at > window && at < 2*window && t.cells[0] == nil; at-- {
		t.cells, t.first = t.cells[1:], t.first+1
	}
}

// All yields the values that have been edited, to read.
func (t *Table[T, P]) All() iter.Seq2[int32, *T] {
	return func(yield func(int32, *T) bool) {
		first := t.first // A caller may delete as it goes.
		for i, c := range t.cells {
			if c != nil && !yield(first+int32(i), &c.value) {
				return
			}
		}
	}
}

// CopyFrom makes the table a copy of another.
func (t *Table[T, P]) CopyFrom(from *Table[T, P]) {
	for _, c := range t.cells {
		t.recycle(c)
	}
	t.cells, t.first = t.cells[:0], from.first
	for _, c := range from.cells {
		// Other goroutines may be reading a cell that is shared already.
		if c != nil && !c.shared {
			c.shared = true
		}
		t.cells = append(t.cells, c)
	}
}

// HashSagas adds each value to the share of the saga with its index. The hash of a zero value must be zero.
// It is kept until the value is edited, so it may depend on nothing else that a move can change.
func (t *Table[T, P]) HashSagas(h *Hasher, hashOf func(h *Hasher, saga int32, value *T) store.Hash) {
	tangled := h.Tangled
	for at, c := range t.cells {
		if c == nil {
			continue
		}
		i := t.first + int32(at)
		if !c.hashed {
			h.Own, h.Tangled = i, false
			c.sum = hashOf(h, i, &c.value)
			c.hashed, c.tangled = true, h.Tangled
		}
		h.Add(i, c.sum)
		tangled = tangled || c.tangled
	}
	h.Tangled = tangled
}

func (t *Table[T, P]) newCell() *cell[T] {
	c := t.spare
	if c == nil {
		return new(cell[T])
	}
	t.spare, c.next = c.next, nil
	return c
}

func (t *Table[T, P]) recycle(c *cell[T]) {
	if c != nil && !c.shared {
		c.next, t.spare = t.spare, c
	}
}
