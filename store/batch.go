package store

// batch is transactions that have been kept, and that SQLite has yet to commit. A savepoint and a COMMIT cost a third as much as a
// small transaction, so while nothing is rolled back several share one. To roll back is then to run those again.
type batch struct {
	kept []*State
	// streak counts the commits since the last rollback.
	streak int
}

// A batch is at most a quarter of the streak, which bounds what is run twice.
const streakPerBatched, largestBatch = 4, 64

func (b *batch) open() bool { return len(b.kept) > 0 }

// takes adds the way to a state that is kept, if there is room for it.
func (b *batch) takes(path []*State) bool {
	if b.streak++; len(path) != 1 || len(b.kept) >= min(b.streak/streakPerBatched, largestBatch) {
		return false
	}
	b.kept = append(b.kept, path[0])
	return true
}

// commit makes all that the connection holds last, and leaves no transaction open.
func (db *DB) commit() *Error {
	clear(db.batch.kept)
	db.batch.kept = db.batch.kept[:0]
	if !db.conn.inTransaction() {
		return nil
	}
	return db.conn.run(db.committer, "", trusted)
}

// abandon goes back to the committed state, and leaves no transaction open.
func (db *DB) abandon() *Error {
	db.path, db.spare, db.rollbacks, db.batch.streak = db.path[:0], false, 0, 0
	if db.conn.inTransaction() {
		if err := db.conn.exec("ROLLBACK", ""); err != nil {
			return err
		}
	}
	// The batch has been paid for.
	budget := db.conn.budget
	defer func() { db.conn.budget = budget }()
	for _, s := range db.batch.kept {
		db.conn.budget = &Budget{}
		if err := db.redo(s); err != nil {
			return err
		}
	}
	return db.commit()
}

func (db *DB) redo(s *State) *Error {
	// Only within a transaction can a deferred foreign key be broken for a while.
	if !db.conn.inTransaction() {
		if err := db.conn.exec("BEGIN", ""); err != nil {
			return err
		}
	}
	return db.statements(s.tx, s.args, newResult(s, s.tx))
}
