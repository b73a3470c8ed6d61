// Package pool keeps snapshots that a search is done with, so that their memory is used again.
package pool

// Of has spare values of one type. It serves one goroutine.
type Of[T any] struct{ spare []*T }

// Get gives one, which may hold anything, or a new one.
func (p *Of[T]) Get() *T {
	last := len(p.spare) - 1
	if last < 0 {
		return new(T)
	}
	value := p.spare[last]
	p.spare = p.spare[:last]
	return value
}

// Put takes one back, unless the pool has enough.
func (p *Of[T]) Put(value *T) {
	const enough = 1 << 12
	if len(p.spare) < enough {
		p.spare = append(p.spare, value)
	}
}
