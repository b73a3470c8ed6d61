package state

import "slices"

// Copy gives a copy of a slice, in the memory of another.
func Copy[T any](into, from []T) []T { return append(into[:0], from...) }

// At gives an element of a slice that is either empty, and stands for all zeros, or has its full length.
func At[T any](s []T, i int) (element T) {
	if len(s) > 0 {
		element = s[i]
	}
	return element
}

// Filled gives such a slice at its full length.
func Filled[T any](s []T, length int) []T {
	if len(s) == 0 {
		s = slices.Grow(s, length)[:length]
		clear(s)
	}
	return s
}

// Remove takes an element out of a queue. That takes no time at its front.
func Remove[T any](queue []T, i int) []T {
	if i == 0 {
		return queue[1:]
	}
	return slices.Delete(queue, i, i+1)
}
