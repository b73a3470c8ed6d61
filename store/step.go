package store

import "slices"

// Around is what other transactions mean for an open one.
type Around struct {
	// Repeatable is true for repeatable read, and false for read committed.
	Repeatable bool
	// Unseen is what others have committed, in order: since the snapshot under repeatable read,
	// and under read committed since this statement was first tried.
	Unseen []Change
	// Others are the transactions that are open besides.
	Others []*Open
	// Exclusive is the Exclusive rows of the transactions behind Unseen. It may be left out, and an insert of a child
	// of such a row then goes through under repeatable read, where PostgreSQL reports a serialization failure.
	Exclusive []RowID
}

// Progress is how far an open transaction has got.
type Progress struct {
	// Open has gone on, or Waits and holds the locks that it got on the way. After a Refusal or a Failure it is as it was.
	Open *Open
	// Refusal is the constraint that failed, or FalseGuard. Failure is a serialization failure, or a lock that NOWAIT could not get.
	Refusal, Failure string
}

// halt is why a step does not get through. Just one field is set.
type halt struct {
	wanted           *lock
	refusal, failure string
	// again says that the view has been mended, so that the statement must run once more.
	again bool
	err   *Error
}

// halted is nil without an error.
func halted(err *Error) *halt {
	switch {
	case err == nil:
		return nil
	case err.constraint:
		return &halt{refusal: err.Message}
	}
	return &halt{err: err}
}

// step is one try at a statement or a commit. It works in a savepoint, and leaves nothing behind.
type step struct {
	Around
	db        *DB
	committed *State
	open      *Open
	own       []Change
	unseen    histories
	// st is nil for a commit.
	st   *Statement
	args Row

	viewing
	// locks, picks and drawn are what it has taken.
	locks lockSet
	picks [][]Row
	drawn counters
	// floor is where the counters that it has drawn from stood before.
	floor counters
	// given are the values of unique keys that its rows have got, and exclusive the rows that it has updated under FOR UPDATE.
	given     []resource
	exclusive []RowID
	// disturbed says that a locking SELECT has other rows than it would have alone.
	disturbed bool
	moved     renumbering
	reply     Reply
	session   session
}

// Step tries the next statement of an open transaction by PostgreSQL's rules. Nothing is committed. The error is an *Error.
func (db *DB) Step(committed *State, o *Open, around Around) (Progress, error) {
	if db.Schema.concurrent == nil || o.Done() {
		return Progress{}, &Error{Message: "internal error: a step needs a concurrent schema, and a statement that has yet to run"}
	}
	if err := db.vet(committed, o.current().tx); err != nil {
		return Progress{}, err
	}
	return db.progress(committed, o, around, o.current().tx.Statements[o.Next()])
}

// Seal checks what a commit does, which is the deferred foreign keys. The error is an *Error.
func (db *DB) Seal(committed *State, o *Open, around Around) (Progress, error) {
	if o == nil || db.Schema.concurrent == nil || !db.Schema.concurrent.defers {
		return Progress{Open: o}, nil
	}
	return db.progress(committed, o, around, nil)
}

func (db *DB) progress(committed *State, o *Open, around Around, st *Statement) (Progress, error) {
	remembers := db.branching && db.memo != nil
	var q stepQuestion
	if remembers {
		q = newStepQuestion(committed, o, around, st)
		if p, ok := db.steps[q]; ok {
			return p, nil
		}
	}
	var p Progress
	err := db.inState(committed, func() (err *Error) {
		p, err = db.newStep(committed, o, around, st).try()
		return err
	})
	if err != nil {
		return Progress{}, err
	}
	if remembers {
		db.memorizeStep(q, p)
	}
	return p, nil
}

func (db *DB) newStep(committed *State, o *Open, around Around, st *Statement) *step {
	s := &step{Around: around, db: db, committed: committed, open: o, st: st, locks: lockSet{}}
	s.own, s.unseen = o.changes(), historiesOf(around)
	if o.wait != nil {
		s.picks = slices.Clip(o.wait.picks)
		s.disturbed = len(s.picks) > 0
		for r, mode := range o.wait.locks {
			// Claims are made anew, since the statement may now write other values.
			if r.index == nil {
				s.locks[r] = mode
			}
		}
	}
	if st != nil {
		l := o.current()
		sofar := Result{Replies: l.replies}
		var args []byte
		for param := range st.sources {
			args = Append(args, sofar.Param(st, param, l.args))
		}
		s.args = Row(args)
	}
	return s
}

func (s *step) try() (Progress, *Error) {
	s.db.conn.budget.grant(FreeWork)
	work := s.statement
	if s.st == nil {
		work = s.seal
	}
	h := s.afterWait()
	if h == nil {
		h = work()
	}
	for h != nil && h.again {
		h = work()
	}
	if err := s.leave(); err != nil {
		return Progress{}, err
	}
	switch {
	case h == nil:
		return Progress{Open: s.advanced()}, nil
	case h.err != nil && s.st != nil:
		h.err.Offset = 0 // It may count in rewritten SQL.
		return Progress{}, h.err.at(s.st.Part, s.st.Offset)
	case h.wanted != nil:
		next := s.open.clone()
		next.wait = &wait{*h.wanted, s.locks, s.drawn, s.floor, s.picks, s.outdated(*h.wanted) != nil}
		return Progress{Open: next}, nil
	}
	return Progress{s.open, h.refusal, h.failure}, h.err
}

// afterWait fails a transaction under repeatable read if the one that it waited for has changed the row.
func (s *step) afterWait() *halt {
	if !s.open.Waits() {
		return nil
	}
	// A lock on a version that is newer than the snapshot tells nothing by being newer.
	if s.open.wait.newer {
		return nil
	}
	return s.outdated(s.open.wait.wanted)
}

func (s *step) advanced() *Open {
	next := s.open.clone()
	next.locks, next.drawn, next.wait = next.locks.with(s.locks), next.drawn.raised(s.drawn), nil
	if s.st != nil {
		l := next.current()
		l.replies = append(slices.Clip(l.replies), s.reply)
		l.exclusive = slices.Concat(l.exclusive, s.exclusive)
		l.drawn, l.session = l.drawn.raised(s.drawn), s.session
	}
	return next
}
