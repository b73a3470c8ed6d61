package store

import "slices"

// Run tries a transaction in state s. Nothing is committed: the caller goes on from Result.Next, or does not.
// The error is an *Error.
func (db *DB) Run(s *State, tx *Tx, args Args) (*Result, error) {
	res := db.recall(s, tx, args)
	if res != nil {
		return res, nil
	}
	if err := db.vet(s, tx); err != nil {
		return nil, err
	}
	err := db.inState(s, func() (err *Error) {
		res, err = db.execute(s, tx, args)
		return err
	})
	if err != nil {
		return nil, err
	}
	db.memorize(s, args, res)
	return res, nil
}

// execute runs a transaction on the connection, which holds s.
func (db *DB) execute(s *State, tx *Tx, args Args) (*Result, *Error) {
	if tx.Writes {
		if err := db.savepoint(); err != nil {
			return nil, err
		}
	}
	res := newResult(s, tx)
	err := db.statements(tx, args, res)
	if err == nil && tx.Writes {
		err = db.advance(s, args, res)
	}
	if err == nil {
		return res, nil
	}
	if tx.Writes {
		if err := db.rollback(len(db.path)); err != nil {
			return nil, err
		}
	}
	if err.constraint {
		return &Result{Next: s, tx: tx, Refusal: err.Message}, nil
	}
	return nil, err
}

func (db *DB) statements(tx *Tx, args Args, res *Result) *Error {
	if tx.patches {
		return db.store(args.Values, res)
	}
	if tx.raw && (db.Schema.hasTriggers || db.Schema.Linked) {
		db.conn.enforce(false)
		defer db.conn.enforce(true)
	}
	db.conn.budget.grant(FreeWork)
	db.conn.setClock(args.Now, args.Seed)
	if tx.rowid {
		db.conn.forgetRowid()
	}
	changed := 0
	for i, st := range tx.Statements {
		db.scratch = db.scratch[:0]
		for param := range st.sources {
			db.scratch = Append(db.scratch, res.Param(st, param, args))
		}
		reply := &res.Replies[i]
		reply.Changes = res.Changes[len(res.Changes):]
		if err := db.statement(st, borrow(db.scratch), reply); err != nil {
			return err.at(st.Part, st.Offset)
		}
		if changed += len(db.conn.log()); changed > MaxOutput {
			return pastLimit("this transaction changes more than the limit of %d MB", MaxOutput>>20).at(st.Part, st.Offset)
		}
		if len(res.Changes) == 0 {
			res.Changes = reply.Changes
		} else {
			res.Changes = append(res.Changes, reply.Changes...)
		}
		reply.Changes = slices.Clip(reply.Changes)
	}
	res.Changes = slices.Clip(res.Changes)
	if db.Schema.Linked && tx.Writes && db.conn.brokenKeys() {
		return &Error{Message: "FOREIGN KEY constraint failed", constraint: true}
	}
	return nil
}

func (db *DB) statement(st *Statement, args Row, reply *Reply) *Error {
	prepared, err := db.prepare(st)
	if err != nil {
		return err
	}
	before, err := db.lookAhead(st, args, reply)
	if err != nil {
		return err
	}
	if err := db.conn.run(prepared, args, transactionRights); err != nil {
		return err
	}
	return db.answer(st, args, before, reply)
}

func (db *DB) prepare(st *Statement) (_ stmt, err *Error) {
	if st.id >= len(db.prepared) {
		db.prepared = append(db.prepared, make([]stmt, st.id+1-len(db.prepared))...)
	}
	if db.prepared[st.id].blank() {
		db.prepared[st.id], _, err = db.conn.prepare(st.sql, transactionRights, false)
	}
	return db.prepared[st.id], err
}

// lookAhead notes what can only be told before a statement runs: the rows that it is given, and those that it may replace unseen.
func (db *DB) lookAhead(st *Statement, args Row, reply *Reply) (before [][]Row, err *Error) {
	if st.origin != nil {
		var copied Reply
		taken, _ := args.cut(len(st.origin.Params))
		if err := db.statement(st.origin, taken, &copied); err != nil {
			return nil, err
		}
		reply.copied = copied.All
	}
	if st.blind {
		return db.written(st)
	}
	return nil, nil
}

// answer fills in the reply of the statement that has just run.
func (db *DB) answer(st *Statement, args Row, before [][]Row, reply *Reply) *Error {
	c := db.conn
	if st.Guard && !c.truth() {
		return &Error{Message: FalseGuard, constraint: true}
	}
	// A guard's answer is its verdict, whatever value gave it.
	if rows := c.rows(); rows != "" && !st.Guard {
		reply.First, reply.All = c.firstRow().clone(), HashOf(rows)
		if st.keepsRows {
			reply.rows = rows.clone()
		}
	}
	if st.Verb == Select {
		reply.Args = args.clone()
		return nil
	}
	reply.Changes = db.Schema.appendChanges(reply.Changes[:0], c.log().clone())
	if err := checkChanges(reply.Changes); err != nil {
		return err
	}
	reply.Matched = c.matched() || len(reply.Changes) > 0
	if st.blind {
		return db.addReplaced(st, before, reply)
	}
	return nil
}

// appendChanges decodes a log.
func (s *Schema) appendChanges(changes []Change, log Row) []Change {
	for log != "" {
		var table, old, fresh Value
		table, log = log.Next()
		old, log = log.Next()
		fresh, log = log.Next()
		if table.Int() < 0 {
			continue // Only an attempt.
		}
		t, was, is := s.Tables[table.Int()], Row(old[headLen:]), Row(fresh[headLen:])
		// A row with a new key is another row.
		if was != "" && is != "" && !t.sameKey(was, is) {
			changes, was = append(changes, Change{t, was, ""}), ""
		}
		changes = append(changes, Change{t, was, is})
	}
	return changes
}

// written is the rows of each table that a statement may delete from.
func (db *DB) written(st *Statement) ([][]Row, *Error) {
	tables := make([][]Row, len(st.Access))
	for i := range st.Access {
		if st.Access[i].Deletes {
			var err *Error
			if tables[i], err = db.rows(db.Schema.Tables[i]); err != nil {
				return nil, err
			}
		}
	}
	return tables, nil
}

// addReplaced finds the rows that are gone although no trigger saw them go.
func (db *DB) addReplaced(st *Statement, before [][]Row, reply *Reply) *Error {
	after, err := db.written(st)
	if err != nil {
		return err
	}
	var gone []Change
	for i, rows := range before {
		t, balance := db.Schema.Tables[i], map[Row]int{}
		for _, c := range reply.Changes {
			if c.Table == t && st.Access[i].Deletes {
				balance[c.Old]--
				rows = append(rows, c.New)
			}
		}
		for _, row := range after[i] {
			balance[row]--
		}
		for _, row := range rows {
			if balance[row]++; balance[row] > 0 && row != "" {
				gone = append(gone, Change{t, row, ""})
			}
		}
	}
	reply.Changes = append(gone, reply.Changes...)
	return nil
}

// advance names the state that a transaction has left behind.
func (db *DB) advance(s *State, args Args, res *Result) *Error {
	next := res.room
	if next == nil {
		next = new(State)
	}
	next.Hash, next.sequences, next.parent, next.depth = s.Hash, s.sequences, s, s.depth+1
	next.tx, next.args, next.changes = res.tx, args, res.Changes
	var values Hash
	for _, c := range res.Changes {
		if c.Old != "" {
			h := c.Table.content(c.Old, false)
			values, next.Hash = values.Minus(h), next.Hash.Minus(placed(h, c.Old))
		}
		if c.New != "" {
			h := c.Table.content(c.New, false)
			values, next.Hash = values.Plus(h), next.Hash.Plus(placed(h, c.New))
		}
	}
	// Rows that were all updated in place may have traded their values.
	altered := values != Hash{} || next.Hash != s.Hash && !slices.ContainsFunc(res.Changes, func(c Change) bool { return !c.Updates() })
	if db.Schema.hasSequences {
		var err *Error
		if next.sequences, err = db.sequences(); err != nil {
			return err
		}
		next.Hash = next.Hash.Minus(s.sequences).Plus(next.sequences)
	}
	if next.Hash != s.Hash {
		res.Next, res.Altered = next, altered
		db.path, db.spare = append(db.path, next), false
	}
	return nil
}

// placed adds the rowid to a row's hash, since SQL can see the order of rows.
func placed(content Hash, row Row) Hash {
	if rowid, _ := row.Next(); rowid.Kind() == Integer {
		return content.Mix(uint64(rowid.Int())).Mix(0)
	}
	return content.Mix(0)
}
