package state

import "slices"

// Copy gives a copy of a slice, in the memory of another.
func Copy[T any](into, from []T) []T { return append(into[:0], from...) }

// At gives an element of a slice that stands for itself, followed by any number of zeros.
func At[T any](s []T, i int) (element T) {
	if i < len(s) {
		element = s[i]
	}
	return element
}

// Peek is At without the copy. It gives zero for an element past the end, so it is only to read.
func Peek[T any](s []T, i int, zero *T) *T {
	if i < len(s) {
		return &s[i]
	}
	return zero
}

// Filled gives such a slice with at least so many elements.
func Filled[T any](s []T, length int) []T {
	if more := length - len(s); more > 0 {
		return append(s, make([]T, more)...)
	}
	return s
}

// Edit gives an element of such a slice, to change. It is good until the next Edit, which may move the slice.
func Edit[T any](s *[]T, i int) *T {
	if i >= len(*s) {
		*s = Filled(*s, i+1)
	}
	return &(*s)[i]
}

// Remove takes an element out of a queue. That takes no time at its front.
func Remove[T any](queue []T, i int) []T {
	if i == 0 {
		return queue[1:]
	}
	return slices.Delete(queue, i, i+1)
}
