package store

import "maps"

// trial is one run of a statement.
type trial struct {
	attempts []attempt
	refusal  string
}

// statement runs the statement, and then takes the locks that it would have taken on its way.
func (s *step) statement() *halt {
	if h := s.pickAll(); h != nil {
		return h
	}
	sql, matched, err := s.restate()
	if err != nil {
		return halted(err)
	}
	t, err := s.perform(sql, matched.list, nil)
	if err != nil {
		return halted(err)
	}
	if newer, ok := s.canKeepIDs(t); ok {
		if err := s.showAfresh(newer); err != nil {
			return halted(err)
		}
		if t, err = s.perform(sql, matched.list, s.open.wait.floor); err != nil {
			return halted(err)
		}
	}
	// OR FAIL leaves some rows written and OR ROLLBACK takes the view with it, but keys have yet to be looked up.
	if t.refusal != "" && s.st.Verb != Select {
		if err := s.showAfresh(nil); err != nil {
			return halted(err)
		}
	}
	return s.lockWrites(t, matched)
}

// restate shows the statement its rows, and gives the SQL to run in its place, if any.
func (s *step) restate() (sql string, matched matches, err *Error) {
	p := s.st.stepping
	// Locked rows and constraints are all that can show a statement more than its snapshot.
	stale := !s.Repeatable && len(s.Unseen) > 0 && (s.st.Verb != Select || s.disturbed)
	if stale && p.matches != "" && s.unseen.touch(p.target) {
		if matched, err = s.match(); err != nil {
			return "", matched, err
		}
		return p.matched, matched, s.showLatest()
	}
	if stale || len(s.hidden) > 0 {
		err = s.showLatest()
	} else {
		err = s.showSnapshot()
	}
	if s.shadows != "" || len(p.selects) > 0 && (s.latest || s.disturbed || p.unsteady) {
		sql = p.picked
	}
	return sql, matched, err
}

// perform runs the statement, or SQL in its place. It draws ids past all that are taken, or else from those that it has reserved.
func (s *step) perform(sql string, spare Value, reserved counters) (t trial, err *Error) {
	var prepared stmt
	args := s.args
	if sql == "" {
		prepared, err = s.db.prepare(s.st)
	} else {
		prepared, args, err = s.rewritten(sql, s.picks, spare)
	}
	if err == nil && s.st.Verb != Select {
		err = s.save()
	}
	if err != nil {
		return t, err
	}
	var taken, floor counters
	if s.inserts() {
		taken = s.takenRowids()
		wanted := counters{}
		maps.Copy(wanted, s.counters.raised(s.open.drawn).raised(taken))
		maps.Copy(wanted, reserved)
		if floor, err = s.db.setCounters(wanted); err != nil {
			return t, err
		}
	}
	t.attempts, err = s.run(prepared, args)
	if err != nil && !err.constraint {
		return t, err
	}
	if err != nil {
		t.refusal = err.Message
		markFailed(t.attempts)
	}
	s.renumber(t.attempts, taken)
	return t, s.noteDrawn(t, floor)
}

func (s *step) run(prepared stmt, args Row) ([]attempt, *Error) {
	c := s.db.conn
	s.reply = Reply{}
	if err := s.resume(); err != nil {
		return nil, err
	}
	before, err := s.db.lookAhead(s.st, s.args, &s.reply)
	if err != nil {
		return nil, err
	}
	err = c.run(prepared, args, transactionRights)
	attempts := s.db.Schema.decodeAttempts(c.log().clone())
	if err != nil {
		return attempts, err
	}
	s.suspend()
	err = s.db.answer(s.st, s.args, before, &s.reply)
	if s.st.blind {
		attempts = append(attempts, unwatchedDeletes(attempts, s.reply.Changes)...)
	}
	return attempts, err
}

// countRows makes changes() give its argument.
const countRows = "WITH RECURSIVE c (n) AS (SELECT 1 WHERE ?1 > 0 UNION ALL SELECT n + 1 FROM c WHERE n < ?1) " +
	"INSERT INTO temp." + ownPrefix + "counted SELECT n FROM c"

// resume sets the connection as the transaction's last statement left it.
func (s *step) resume() *Error {
	l := s.open.current()
	if s.st.stepping.asksChanges {
		if err := s.save(); err != nil {
			return err
		}
		if err := s.db.conn.exec(countRows, Row(Int(l.session.changed))); err != nil {
			return err
		}
	}
	s.db.conn.setClock(l.args.Now, l.session.dice)
	if l.tx.rowid {
		s.db.conn.setRowid(l.session.lastRowid)
	}
	return nil
}

// suspend notes what the next statement may ask of this one.
func (s *step) suspend() {
	l := s.open.current()
	s.session = s.db.conn.session()
	if !l.tx.rowid {
		s.session.lastRowid = 0
	}
	if s.st.Verb == Select {
		s.session.changed = l.session.changed
	}
}

func (s *step) renumber(attempts []attempt, taken counters) {
	if s.moved = newRenumbering(attempts, taken); s.moved == nil {
		return
	}
	follow := s.moved.follower()
	for i := range attempts {
		follow(&attempts[i].Change)
	}
	follow = s.moved.follower()
	for i := range s.reply.Changes {
		follow(&s.reply.Changes[i])
	}
	last := tableRow{s.st.stepping.target, Row(Int(s.session.lastRowid))}
	if rowid, ok := s.moved[last]; ok && s.st.Verb == Insert {
		s.session.lastRowid = rowid.Int()
	}
}
