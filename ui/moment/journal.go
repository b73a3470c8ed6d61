package moment

// journal is every change to a Moment, in order. A swap is its own inverse, so one journal serves both directions.
type journal []swapper

type swapper interface{ swap() }

type change[T any] struct {
	place *T
	other T
}

func (c *change[T]) swap() { *c.place, c.other = c.other, *c.place }

// set is the only way in which a Moment is changed.
func set[T any](j *journal, place *T, value T) {
	c := &change[T]{place, value}
	c.swap()
	*j = append(*j, c)
}

// push appends to a list that only grows. Its earlier versions share the array, and never see past their own length.
func push[T any](j *journal, list *[]T, value T) { set(j, list, append(*list, value)) }

func (j journal) travel(from, to int) {
	for ; from < to; from++ {
		j[from].swap()
	}
	for ; from > to; from-- {
		j[from-1].swap()
	}
}
