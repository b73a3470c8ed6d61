package store

import "fmt"

// Budget bounds what many statements spend together, each of which keeps to its own limits.
// It serves one goroutine, and its zero value is full. Once it is spent, no more of users' SQL runs.
type Budget struct {
	// extra is the work beyond what was free. Cheap transactions pay it back.
	extra int64
	// stored is the bytes that the databases have grown by.
	stored int64
}

// Err is nil until the budget is spent, and then an *Error.
func (b *Budget) Err() error {
	if err := b.spent(); err != nil {
		return err
	}
	return nil
}

func (b *Budget) spent() *Error {
	switch {
	case b.extra > MaxExtraWork:
		return pastLimit("the slow SQL of this scenario together needs more than the limit of %d million steps", MaxExtraWork/1_000_000)
	case b.stored > MaxData:
		return pastLimit("the data of this scenario has grown past the limit of %d MB", MaxData>>20)
	}
	return nil
}

// grant gives the work that is free for one schema, transaction or query.
func (b *Budget) grant(work int64) {
	if b.extra <= MaxExtraWork {
		b.extra = max(0, b.extra) - work
	}
}

func (b *Budget) keep(changes []Change) {
	grown := 0
	for _, c := range changes {
		grown += len(c.New) - len(c.Old)
	}
	b.stored += int64(grown - min(max(grown, 0), FreeData))
}

func pastLimit(format string, limits ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, limits...), Limit: true}
}
