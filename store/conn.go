package store

/*
#cgo noescape sg_run
#cgo nocallback sg_run
#include "sqlite.h"
*/
import "C"

import (
	"strings"
	"sync"
	"syscall"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // Compiles SQLite in. Its database/sql layer would cost more than the SQL.
)

// conn is one SQLite connection, for one goroutine at a time.
type conn struct {
	c      *C.conn
	cached map[string]stmt
	budget *Budget
	onDisk bool
	// slowWork is the steps of users' statements that took more than slowSteps, which a look-up by an index does not.
	slowWork int64
}

const slowSteps = 4000

// inMemory is the path of a database that has no file.
const inMemory = ":memory:"

type stmt struct{ p *C.sqlite3_stmt }

var configure = sync.OnceFunc(func() { C.sg_configure() })

func connect(path string, writes bool) (*conn, *Error) {
	configure()
	c := &conn{c: (*C.conn)(C.calloc(1, C.sizeof_conn)), cached: map[string]stmt{}, budget: &Budget{}, onDisk: path != inMemory}
	c.c.budget, c.c.max_memory, c.c.max_output = MaxWork, MaxMemory, MaxOutput
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	// One more column than users get, for the rowid.
	if rc := C.sg_open(c.c, name, flag(writes), MaxValue, MaxColumns+1); rc != 0 {
		defer c.close()
		return nil, c.failure(rc, trusted)
	}
	return c, nil
}

func (c *conn) close() { C.sg_close(c.c) }

// prepare compiles the first statement of sql and says how many bytes that was. Blank SQL gives the zero stmt.
func (c *conn) prepare(sql string, r rights, recording bool) (s stmt, used int, err *Error) {
	var n C.int
	if rc := C.sg_prepare(c.c, chars(sql), C.int(len(sql)), C.int(r), flag(recording), &s.p, &n); rc != 0 {
		err = c.failure(rc, r)
		err.Offset = max(0, int(C.sqlite3_error_offset(c.c.db)))
	}
	return s, int(n), err
}

func (c *conn) run(s stmt, args Row, r rights) *Error {
	if err := c.budget.spent(); err != nil && r != trusted {
		return err
	}
	rc := C.sg_run(address(unsafe.Pointer(c.c)), address(unsafe.Pointer(s.p)), chars(string(args)), C.size_t(len(args)), C.int(r))
	if r != trusted {
		steps := int64(c.c.budget - c.c.work_left)
		if steps > slowSteps {
			c.slowWork += steps
		}
		// Each changed byte counts as a step, since the checks keep it for as long as its saga lasts.
		c.budget.extra += steps + int64(c.c.log.len)
	}
	if rc != 0 {
		return c.failure(rc, r)
	}
	return nil
}

// The results of the last statement. The rows and the log are C's memory, and last until the next.
func (c *conn) rows() Row     { return view(&c.c.rows) }
func (c *conn) firstRow() Row { return c.rows()[:c.c.first_len] }
func (c *conn) log() Row      { return view(&c.c.log) }
func (c *conn) truth() bool   { return c.c.truth != 0 }
func (c *conn) matched() bool { return c.c.matched != 0 }

func (c *conn) setClock(now int64, seed uint64) {
	c.c.now, c.c.random = C.int64_t(now), C.uint64_t(seed)
}
func (c *conn) limitWork(work int64) { c.c.budget = C.int64_t(work) }
func (c *conn) forgetRowid()         { C.sqlite3_set_last_insert_rowid(c.c.db, 0) }
func (c *conn) inTransaction() bool  { return C.sqlite3_get_autocommit(c.c.db) == 0 }
func (c *conn) brokenKeys() bool     { return C.sg_broken_keys(c.c) != 0 }

func (c *conn) session() session {
	return session{uint64(c.c.random), int64(C.sqlite3_last_insert_rowid(c.c.db)), int64(C.sqlite3_changes(c.c.db))}
}

func (c *conn) setRowid(rowid int64) { C.sqlite3_set_last_insert_rowid(c.c.db, C.longlong(rowid)) }

// enforce switches users' triggers and foreign keys on or off.
func (c *conn) enforce(on bool) { C.sg_enforce(c.c, flag(on)) }

// explainTriggers makes EXPLAIN QUERY PLAN tell of triggers too.
func (c *conn) explainTriggers() { C.sg_explain_triggers(c.c) }

func (c *conn) copyTo(to *conn) *Error {
	if rc := C.sg_backup(c.c, to.c); rc != 0 {
		return to.failure(rc, trusted)
	}
	return nil
}

// pump runs insert, a statement of c, on each row of another connection's query.
func (c *conn) pump(query, insert stmt) (int64, *Error) {
	var count C.int64_t
	if rc := C.sg_pump(query.p, insert.p, &count); rc != 0 {
		return 0, c.failure(rc, trusted)
	}
	return int64(count), nil
}

func (c *conn) collation(table, column string) string {
	t, col := C.CString(table), C.CString(column)
	defer C.free(unsafe.Pointer(t))
	defer C.free(unsafe.Pointer(col))
	var name *C.char
	C.sqlite3_table_column_metadata(c.c.db, nil, t, col, nil, &name, nil, nil, nil)
	return C.GoString(name)
}

func (c *conn) failure(rc C.int, r rights) *Error {
	const noMemory, interrupted, ioError, full, tooBig, constraint = 7, 9, 10, 13, 18, 19
	switch {
	case c.c.denied != 0:
		return denial(int(c.c.denied), r)
	case rc == interrupted:
		return pastLimit("this SQL does not end, or needs more than the limit of %d million steps", int(c.c.budget/1e6))
	case rc == noMemory:
		return pastLimit("this SQL needs more than the limit of %d MB of memory", MaxMemory>>20)
	case rc == ioError && C.sqlite3_system_errno(c.c.db) != 0:
		return &Error{Message: syscall.Errno(C.sqlite3_system_errno(c.c.db)).Error()}
	case rc == full && c.onDisk:
		return &Error{Message: "the disk is full"}
	case rc == full:
		return pastLimit("the database is larger than the limit of %d MB", MaxDatabase>>20)
	case rc == tooBig:
		return pastLimit("this SQL is past the limit of %d MB for a value, or %d MB for a statement's rows", MaxValue>>20, MaxOutput>>20)
	}
	return &Error{Message: C.GoString(C.sqlite3_errmsg(c.c.db)), constraint: rc == constraint}
}

func (s stmt) blank() bool    { return s.p == nil }
func (s stmt) close()         { C.sqlite3_finalize(s.p) }
func (s stmt) readOnly() bool { return C.sqlite3_stmt_readonly(s.p) != 0 }

// takes cuts off the arguments for which the statement has no variable.
func (s stmt) takes(args Row) Row {
	taken, _ := args.cut(int(C.sqlite3_bind_parameter_count(s.p)))
	return taken
}

func (s stmt) columns() []string {
	names := make([]string, C.sqlite3_column_count(s.p))
	for i := range names {
		names[i] = C.GoString(C.sqlite3_column_name(s.p, C.int(i)))
	}
	return names
}

// parameters are spelt as in the SQL, with their colon. A bare ? has no name.
func (s stmt) parameters() []string {
	names := make([]string, C.sqlite3_bind_parameter_count(s.p))
	for i := range names {
		names[i] = C.GoString(C.sqlite3_bind_parameter_name(s.p, C.int(i+1)))
	}
	return names
}

func view(b *C.buffer) Row { return Row(unsafe.String((*byte)(unsafe.Pointer(b.bytes)), b.len)) }

// borrow reads scratch bytes as a row, which must not outlive them.
func borrow(b []byte) Row { return Row(unsafe.String(unsafe.SliceData(b), len(b))) }

func (r Row) clone() Row { return Row(strings.Clone(string(r))) }

func address(p unsafe.Pointer) C.uintptr_t { return C.uintptr_t(uintptr(p)) }

func chars(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s))) }

func flag(on bool) C.int {
	if on {
		return 1
	}
	return 0
}
