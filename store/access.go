package store

import "slices"

// Access is what a statement, with the triggers and views that it sets off, may do to one table.
type Access struct {
	// Reads holds even where Read is empty, as for count(*).
	Reads, Inserts, Deletes bool
	// Read leaves out what SQLite looks up of its own accord. It also leaves out what is only returned, and Returned has that.
	Read, Returned Columns
	// Set is the columns that an update assigns, and Stamped those that get nothing but a fixed variable or the time.
	Set, Stamped Columns
	// Numbered says that SQLite, not the SQL, numbers the rows that it inserts.
	Numbered bool
	Scope
}

// Writes says whether the table can change.
func (a *Access) Writes() bool { return a.Inserts || a.Deletes || a.Set.Any() }

// analyse fills in what a statement does, from the authorizer's log of its compilation and from its text.
func (s *Schema) analyse(tx *Tx, st *Statement, fixed []string) *Error {
	ts := lex(st.sql)
	for i, t := range ts {
		// Otherwise it would tell of whatever the connection happened to run last.
		if t.is("changes") && ts.at(i+1).is("(") && ts.at(i+2).is(")") && !tx.Writes {
			return &Error{Message: "changes() means nothing before the transaction's first write", Offset: t.offset}
		}
	}
	verb := ts.at(ts.outermost("SELECT", "VALUES", "INSERT", "REPLACE", "UPDATE", "DELETE"))
	switch {
	case verb.is("INSERT", "REPLACE"):
		st.Verb = Insert
	case verb.is("UPDATE"):
		st.Verb = Update
	case verb.is("DELETE"):
		st.Verb = Delete
	}
	if err := s.checkKey(ts); err != nil {
		return err
	}
	st.Access = s.readAccess(ts, tx.replaces, fixed)
	if i := ts.outermost("RETURNING"); i >= 0 {
		prepared, _, err := s.origin.prepare(st.sql[:ts[i].offset], transactionRights, true)
		if err != nil {
			return err
		}
		prepared.close()
		for t, bare := range s.readAccess(ts[:i], tx.replaces, fixed) {
			st.Access[t].Returned, st.Access[t].Read = st.Access[t].Read, bare.Read
		}
	}
	for i := range st.Access {
		a, t := &st.Access[i], s.Tables[i]
		st.FromTable = st.FromTable || a.Reads && (st.Verb != Insert || copiesFrom(ts, t) || s.copiesFromView(ts))
		if a.Reads || a.Writes() {
			a.Scope = s.scopeOf(st, ts, t, a)
		}
	}
	st.blind = s.hasTriggers && tx.replaces && st.Verb != Select
	st.id = s.statements
	s.statements++
	tx.Writes = tx.Writes || st.Verb != Select
	if st.Verb == Select {
		st.Alone = s.alone(len(st.Params), *st)
		st.Alone.traits = tx.traits
	}
	if st.Verb == Insert && st.FromTable && (s.hasTriggers || ts.has("CONFLICT")) {
		return s.findOrigin(st, ts)
	}
	return nil
}

// readAccess digests the authorizer's log.
func (s *Schema) readAccess(ts tokens, replaces bool, fixed []string) []Access {
	access, log := make([]Access, len(s.Tables)), s.entries(s.origin)
	triggers := s.triggersIn(log)
	for _, e := range log {
		a, t := &access[e.table.Index], e.table
		switch {
		case t.View:
		case e.action == "read":
			a.Reads = true
		case e.action == "update":
			if e.column >= 0 {
				a.Set.Add(e.column)
			}
			a.Deletes = a.Deletes || replaces || e.column < 0
		case e.action == "insert":
			body := ts
			if i := slices.IndexFunc(triggers, func(g *trigger) bool { return g.name == e.inside }); i >= 0 {
				body = triggers[i].text
			}
			a.Inserts, a.Deletes = true, a.Deletes || replaces
			a.Numbered = a.Numbered || t.Serial >= 0 && !namesColumn(body.insertInto(t), t, t.Serial)
		case e.action == "delete":
			a.Deletes = true
		}
	}
	all := s.assignments(ts, triggers)
	for _, a := range all {
		plain := func(o assignment) bool { return o.table == a.table && o.column == a.column && !stamps(o, all, fixed) }
		if !slices.ContainsFunc(all, plain) {
			access[a.table.Index].Stamped.Add(a.column)
		}
	}
	for i, read := range s.reads(ts, log, triggers, all).columns {
		if !s.Tables[i].View {
			access[i].Read, access[i].Reads = read, access[i].Reads || read.Any()
		}
	}
	return access
}
