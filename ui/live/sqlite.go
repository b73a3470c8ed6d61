package live

import (
	"context"
	"errors"
	"time"

	"sagasim/sim/verify"
	"sagasim/store"
)

// sqliteFile is opened for each query, as a reset may put another file in its place.
type sqliteFile struct {
	path     string
	patience time.Duration
}

func (f sqliteFile) rows(_ context.Context, sql string) ([][]store.Value, error) {
	rows, err := store.QueryFile(f.path, sql, verify.MaxRows+1, f.patience)
	if _, unreadable := errors.AsType[store.FileError](err); err != nil && !unreadable {
		return nil, queryError{err}
	}
	return rows, err
}

func (f sqliteFile) String() string { return f.path }

func (sqliteFile) close() {}
