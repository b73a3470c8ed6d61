package store

import (
	"fmt"
	"math"
	"slices"
)

// State names a database's contents. It also knows the way there, so any DB of its schema can reach it.
type State struct {
	// Hash is the same for the same rows, however they came about. It is zero for the first state.
	Hash Hash

	parent *State
	depth  int
	tx     *Tx
	args   Args
	// sequences is the part of Hash that stands for the AUTOINCREMENT counters.
	sequences Hash
	changes   []Change
}

// Sequences is the part of Hash that stands for the AUTOINCREMENT counters.
func (s *State) Sequences() Hash { return s.sequences }

// Way is what Run takes to get from the state before s to s.
func (s *State) Way() (*Tx, Args) { return s.tx, s.args }

// SameRows says that two states differ at most in their counters.
func (s *State) SameRows(o *State) bool {
	return s.Hash.Minus(s.sequences) == o.Hash.Minus(o.sequences)
}

// DB is one live copy of a schema, for one goroutine. It holds one state at a time, and moves by savepoints.
type DB struct {
	Schema *Schema

	conn     *conn
	prepared []stmt
	// root is the committed state. Savepoint i was opened before path[i], and savepoint 0 before the batch too.
	root *State
	path []*State
	// spare says that one more savepoint is open, with nothing after it.
	spare      bool
	rollbacks  int
	savepoints [][2]stmt
	committer  stmt
	batch      batch
	branching  bool
	memo       map[question]*Result
	steps      map[stepQuestion]Progress
	recalled   int
	scratch    []byte
	tuning     tuning
	// followers are told of the changes that are kept.
	followers []*Mirror
}

// Open makes a database in the schema's first state.
func (s *Schema) Open() (*DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open(s.origin, &State{})
}

// Copy makes another database in the committed state.
func (db *DB) Copy() (*DB, error) {
	if err := db.settle(db.root); err != nil {
		return nil, err
	}
	twin, err := db.Schema.open(db.conn, &State{Hash: db.root.Hash, sequences: db.root.sequences})
	if err == nil {
		twin.tuning = tuning{indexes: db.tuning.indexes, vetted: db.tuning.vetted}
	}
	return twin, err
}

func (s *Schema) open(from *conn, root *State) (*DB, error) {
	c, err := openMemory()
	if err != nil {
		return nil, err
	}
	db := &DB{Schema: s, conn: c, root: root}
	if err = from.copyTo(c); err == nil {
		err = s.watch(c)
	}
	if err == nil && s.concurrent != nil {
		err = s.watchAttempts(c)
	}
	if err == nil {
		db.committer, err = c.statement("COMMIT", trusted)
	}
	if err == nil && s.hasSequences {
		root.sequences, err = db.sequences()
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return db, nil
}

// Close frees the database.
func (db *DB) Close() { db.conn.close() }

// Charge makes the transactions draw on a budget, in place of one of their own.
func (db *DB) Charge(b *Budget) { db.conn.budget = b }

// Root is the committed state.
func (db *DB) Root() *State { return db.root }

// Branch makes the database keep every state within reach, as a search needs.
func (db *DB) Branch() { db.branching = true }

// Keep commits a state. Unless the database branches, the states before it are then out of reach.
func (db *DB) Keep(s *State) error {
	if db.branching || s == db.root {
		return nil
	}
	if err := db.settle(s); err != nil {
		return err
	}
	return nil
}

// settle commits s. If that is the committed state already, it leaves no transaction open.
func (db *DB) settle(s *State) *Error {
	if err := db.seek(s); err != nil {
		return err
	}
	if !db.batch.takes(db.path) {
		if err := db.commit(); err != nil {
			return err
		}
	}
	for _, step := range db.path {
		db.conn.budget.keep(step.changes)
		for _, m := range db.followers {
			m.follow(db, step.changes)
		}
	}
	clear(db.path)
	db.root, db.path, db.spare, db.rollbacks = s, db.path[:0], false, 0
	s.parent, s.changes = nil, nil
	return nil
}

const (
	rollbacksPerTransaction = 64
	// deepest is the last savepoint. Each write visits all that are open, so past it one savepoint moves along with the path.
	deepest = 48
)

// seek brings the connection to s: back to where their ways part, and forward from there.
func (db *DB) seek(s *State) *Error {
	if n := len(db.path); n > 0 && db.path[n-1].Hash == s.Hash {
		return nil
	}
	// SQLite's journal of savepoints only grows until the transaction ends, and each rollback reads it.
	if db.rollbacks > rollbacksPerTransaction {
		if err := db.abandon(); err != nil {
			return err
		}
	}
	var ahead []*State
	keep := 0
	for ; s.Hash != db.root.Hash; s = s.parent {
		if i := s.depth - db.root.depth; i > 0 && (i < min(deepest, len(db.path)) || i == len(db.path)) && db.path[i-1].Hash == s.Hash {
			keep = i
			break
		}
		if s.parent == nil {
			return &Error{Message: "internal error: a database was asked for a state that it has left behind"}
		}
		ahead = append(ahead, s)
	}
	if keep < len(db.path) {
		if err := db.rollback(keep); err != nil {
			return err
		}
	}
	for _, next := range slices.Backward(ahead) {
		if _, err := db.execute(next.parent, next.tx, next.args); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) savepoint() *Error {
	if db.spare || len(db.path) == 0 && db.batch.open() {
		return nil
	}
	i := min(len(db.path), deepest)
	if len(db.path) > deepest {
		if err := db.conn.exec(fmt.Sprint("RELEASE s", deepest), ""); err != nil {
			return err
		}
	}
	if i == len(db.savepoints) {
		var pair [2]stmt
		for j, verb := range [...]string{"SAVEPOINT", "ROLLBACK TO"} {
			var err *Error
			if pair[j], err = db.conn.statement(fmt.Sprintf("%s s%d", verb, i), trusted); err != nil {
				return err
			}
		}
		db.savepoints = append(db.savepoints, pair)
	}
	db.spare = true
	return db.conn.run(db.savepoints[i][0], "", trusted)
}

// rollback undoes path[i] and all after it.
func (db *DB) rollback(i int) *Error {
	// OR ROLLBACK, RAISE(ROLLBACK) and an interrupt take every savepoint with them.
	if !db.conn.inTransaction() || i == 0 && db.batch.open() {
		return db.abandon()
	}
	db.path, db.spare, db.rollbacks, db.batch.streak = db.path[:i], true, db.rollbacks+1, 0
	return db.conn.run(db.savepoints[min(i, deepest)][1], "", trusted)
}

func (db *DB) sequences() (Hash, *Error) {
	err := db.conn.exec("SELECT name, seq FROM sqlite_sequence ORDER BY name", "")
	return HashOf(db.conn.rows()), err
}

// Rows is what a table holds in a state.
func (db *DB) Rows(s *State, t *Table) ([]Row, error) {
	rows, err := db.rowsIn(s, t, 0)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (db *DB) rowsIn(s *State, t *Table, now int64) (rows []Row, err *Error) {
	err = db.inState(s, func() (err *Error) {
		db.conn.setClock(now, 0)
		rows, err = db.rows(t)
		return err
	})
	return rows, err
}

func (db *DB) rows(t *Table) ([]Row, *Error) {
	db.conn.budget.grant(FreeWork)
	values, err := db.conn.query(t.selectAll(), "", queryRights, math.MaxInt)
	rows := make([]Row, len(values))
	for i, row := range values {
		rows[i] = RowOf(row...)
	}
	return rows, err
}
