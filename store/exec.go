package store

import (
	"fmt"
	"strings"
)

// rights is what a piece of SQL may do. The values are those of sqlite.h.
type rights int

const (
	trusted rights = iota
	schemaRights
	transactionRights
	queryRights
)

// Small pages make a savepoint cheap. But a commit that has reordered a tree's pages scans them all (pcache1TruncateUnsafe),
// so halving the size makes a large database pay that twice as often, for twice as many.
const pageSize = 2048

// openMemory opens an empty database that never touches a file, not even to sort.
func openMemory() (*conn, *Error) {
	c, err := connect(inMemory, true)
	if err != nil {
		return nil, err
	}
	settings := fmt.Sprintf("PRAGMA page_size=%d; PRAGMA max_page_count=%d; PRAGMA temp_store=MEMORY; PRAGMA foreign_keys=ON",
		pageSize, MaxDatabase/pageSize)
	if err := c.script(settings, trusted); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// each compiles the statements of sql one by one, since each may need the last to have run.
func (c *conn) each(sql string, r rights, recording bool, use func(s stmt, text string, offset int) *Error) *Error {
	if r != trusted {
		if err := screen(sql, r); err != nil {
			return explainRefusal(err, sql)
		}
	}
	for offset := 0; ; {
		offset += leadingBlank(sql[offset:])
		if offset == len(sql) {
			return nil
		}
		s, used, err := c.prepare(sql[offset:], r, recording)
		if err != nil {
			return explainFailure(err, sql, offset, r).at(0, offset)
		}
		if r != trusted {
			err = misread(sql, offset, offset+used)
		}
		if err == nil && !s.blank() {
			err = use(s, sql[offset:offset+used], offset)
		}
		s.close()
		if err != nil {
			return err.at(0, offset)
		}
		offset += used
	}
}

func (c *conn) script(sql string, r rights) *Error {
	return c.each(sql, r, false, func(s stmt, _ string, _ int) *Error {
		if names := s.parameters(); len(names) > 0 {
			return &Error{Message: fmt.Sprintf("the variable %s means nothing outside a step or handler", names[0])}
		}
		return c.run(s, "", r)
	})
}

// oneQuery checks that sql is a single query with no variables, and names its columns.
func (c *conn) oneQuery(sql string) (columns []string, err *Error) {
	count := 0
	err = c.each(sql, queryRights, false, func(s stmt, _ string, _ int) *Error {
		if count++; count > 1 || len(s.parameters()) > 0 {
			return &Error{Message: "this must be one query, with no variables"}
		}
		columns = s.columns()
		return nil
	})
	if err == nil && count == 0 {
		err = &Error{Message: "the query is empty"}
	}
	return columns, err
}

// statement compiles sql once for the life of the connection.
func (c *conn) statement(sql string, r rights) (stmt, *Error) {
	if s, ok := c.cached[sql]; ok {
		return s, nil
	}
	s, _, err := c.prepare(sql, r, false)
	if err == nil {
		c.cached[sql] = s
	}
	return s, err
}

// exec runs one statement of this package's own.
func (c *conn) exec(sql string, args Row) *Error { return c.execAs(sql, args, trusted) }

func (c *conn) execAs(sql string, args Row, r rights) *Error {
	s, err := c.statement(sql, r)
	if err != nil {
		return err
	}
	return c.run(s, args, r)
}

// query runs one statement and decodes up to limit of its rows.
func (c *conn) query(sql string, args Row, r rights, limit int) ([][]Value, *Error) {
	s, err := c.statement(sql, r)
	if err == nil {
		err = c.run(s, args, r)
	}
	if err != nil {
		return nil, err
	}
	return c.decodeRows(s, limit), nil
}

// decodeRows gives up to limit of the rows that s has just returned.
func (c *conn) decodeRows(s stmt, limit int) (rows [][]Value) {
	width := len(s.columns())
	for rest := c.rows(); rest != "" && len(rows) < limit; {
		var row Row
		row, rest = rest.cut(width)
		rows = append(rows, row.clone().Values())
	}
	return rows
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
