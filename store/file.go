package store

import (
	"fmt"
	"path/filepath"
	"time"
)

// FileError is a database file that cannot be read, whatever the query.
type FileError struct{ error }

// QueryFile runs one query on a database that another program keeps, and gives up to limit rows. It changes nothing, reaches no other file,
// and waits so long for a writer. The error is a FileError, or else an *Error.
func QueryFile(path, sql string, limit int, patience time.Duration) ([][]Value, error) {
	// SQLite reads some relative names as URIs or as memory.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, FileError{err}
	}
	c, failure := connect(path, false)
	if failure != nil {
		return nil, FileError{failure}
	}
	defer c.close()
	begin := fmt.Sprintf("PRAGMA busy_timeout=%d; PRAGMA temp_store=MEMORY; BEGIN; SELECT count(*) FROM sqlite_schema", patience.Milliseconds())
	if failure := c.script(begin, trusted); failure != nil {
		return nil, FileError{failure}
	}
	if _, failure := c.oneQuery(sql); failure != nil {
		return nil, failure
	}
	rows, failure := c.query(sql[leadingBlank(sql):], "", queryRights, limit)
	if failure != nil {
		return nil, failure
	}
	return rows, nil
}
