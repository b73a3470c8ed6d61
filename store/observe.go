package store

import "slices"

// MaxObserved is the most rows that an Observation keeps of each kind.
const MaxObserved = 50

// Observation is what one statement does, for a person to read.
type Observation struct {
	// Args has a value for each of the statement's Params.
	Args Row
	Read []Selection
	// Returned has the first rows of its result, and Count says how many there are. A guard returns none.
	Returned []Row
	Count    int
	Changes  []Change
	// Refusal and Failure are as in Progress, and Wanted is the lock that it waits for.
	Refusal, Failure, Wanted string
}

// Observe runs a transaction in state s once more, and tells of each statement up to the first that is refused.
// It leaves nothing behind, and draws on no budget. The error is an *Error.
func (db *DB) Observe(s *State, tx *Tx, args Args) (seen []Observation, _ error) {
	err := db.aside(s, func() *Error {
		if err := db.savepoint(); err != nil {
			return err
		}
		var err *Error
		seen, err = db.observeStatements(tx, args)
		if failed := db.rollback(len(db.path)); failed != nil {
			return failed
		}
		return err
	})
	return seen, err
}

func (db *DB) observeStatements(tx *Tx, args Args) (seen []Observation, _ *Error) {
	db.conn.setClock(args.Now, args.Seed)
	if tx.rowid {
		db.conn.forgetRowid()
	}
	res := newResult(nil, tx)
	for i, st := range tx.Statements {
		var values []byte
		for param := range st.sources {
			values = Append(values, res.Param(st, param, args))
		}
		o := Observation{Args: Row(values), Read: db.selections(st, Row(values))}
		switch err := db.statement(st.keepingRows(), o.Args, &res.Replies[i]); {
		case err == nil:
			o.take(st, &res.Replies[i])
			seen = append(seen, o)
		case err.constraint:
			o.Refusal = err.Message
			return append(seen, o), nil
		default:
			return nil, err
		}
	}
	return seen, nil
}

// ObserveStep is Observe for the next statement of an open transaction.
func (db *DB) ObserveStep(committed *State, open *Open, around Around) (o Observation, _ error) {
	st := open.current().tx.Statements[open.Next()]
	err := db.aside(committed, func() *Error {
		view := db.newStep(committed, open, around, st)
		o.Args = view.args
		// After a wait under read committed, it sees some rows as they were and others as they are.
		if around.Repeatable || len(around.Unseen) == 0 {
			if err := view.showSnapshot(); err != nil {
				return err
			}
			db.conn.setClock(open.current().args.Now, 0)
			o.Read = db.selections(st, o.Args)
			if err := view.leave(); err != nil {
				return err
			}
		}
		run := db.newStep(committed, open, around, st.keepingRows())
		progress, err := run.try()
		o.Refusal, o.Failure, o.Wanted = progress.Refusal, progress.Failure, progress.Open.Wanted()
		switch {
		case o.Refusal != "" || o.Failure != "":
			o.Wanted = ""
		case o.Wanted == "":
			o.take(st, &run.reply)
		}
		return err
	})
	return o, err
}

// aside does work in state s on a budget of its own, so that it cannot stop the run.
func (db *DB) aside(s *State, work func() *Error) error {
	budget := db.conn.budget
	defer db.Charge(budget)
	db.Charge(&Budget{})
	if err := db.inState(s, work); err != nil {
		return err
	}
	return nil
}

func (st *Statement) keepingRows() *Statement {
	twin := *st
	twin.keepsRows = true
	return &twin
}

func (o *Observation) take(st *Statement, reply *Reply) {
	o.Changes = slices.Clone(reply.Changes)
	for rest := reply.rows; rest != ""; o.Count++ {
		var row Row
		if row, rest = rest.cut(len(st.Columns)); o.Count < MaxObserved {
			o.Returned = append(o.Returned, row)
		}
	}
}

// End is the offset just past the statement, in its Part.
func (st *Statement) End() int { return st.Offset + len(st.text) }
