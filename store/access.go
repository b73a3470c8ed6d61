package store

import (
	"slices"
	"strings"
)

// Access is what a statement, with the triggers and views that it sets off, may do to one table.
type Access struct {
	// Reads holds even where Read is empty, as for count(*).
	Reads, Inserts, Deletes bool
	// Read leaves out what is only returned, and Returned has it.
	Read, Returned Columns
	// Set is the columns that an update assigns, and Stamped those of them that only get a fixed variable or the time.
	Set, Stamped Columns

	// numbered says that SQLite, not the SQL, numbers the rows that it inserts.
	numbered bool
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
	access := make([]Access, len(s.Tables))
	text := ts
	var seen []string
	log := slices.Collect(slices.Chunk(s.origin.log().clone().Values(), 4))
	for _, entry := range log {
		action, t, inside := entry[0].String(), s.Table(entry[1].String()), strings.ToLower(entry[3].String())
		body, through := s.bodies[inside], s.Table(inside)
		if body == nil {
			body = ts
		}
		if t != nil && t.View {
			inside = strings.ToLower(t.Name)
		}
		if !slices.Contains(seen, inside) {
			seen, text = append(seen, inside), slices.Concat(text, s.bodies[inside])
		}
		if t == nil || t.View || strings.HasPrefix(inside, ownPrefix) {
			continue
		}
		a, column := &access[t.Index], t.column(entry[2].String())
		switch action {
		case "read":
			a.Reads = true
			if column >= 0 && !onlyNew(body, t.Columns[column]) && !s.unasked(through, t.Columns[column], log) {
				a.Read.Add(column)
			}
		case "update":
			if column >= 0 {
				a.Set.Add(column)
				if stamped(body, t, fixed).Has(column) {
					a.Stamped.Add(column)
				}
			}
			a.Deletes = a.Deletes || replaces || column < 0
		case "insert":
			a.Inserts, a.Deletes = true, a.Deletes || replaces
			a.numbered = a.numbered || t.serial >= 0 && !namesColumn(body.insertInto(t), t, t.serial)
		case "delete":
			a.Deletes = true
		}
	}
	s.addJoins(access, text)
	return access
}

// onlyNew says that a trigger looks at what a column becomes, and never at what it was.
func onlyNew(body tokens, column string) bool {
	if body.outermost("TRIGGER") < 0 {
		return false
	}
	for i := max(0, body.outermost("ON")); i < len(body); i++ {
		fresh := body.at(i-1).is(".") && body.at(i-2).is("new")
		assigned := body.at(i-1).is("SET", ",") && body.at(i+1).is("=")
		listed := body.at(i-1).is("(", ",") && body.at(i+1).is(",", ")") && insideColumnList(body, i)
		if body[i].is("*") && !body.at(i-1).is("(") || body[i].name() == strings.ToLower(column) && !fresh && !assigned && !listed {
			return false
		}
	}
	return true
}

// unasked says that a view only passes a column on under its own name, and that nothing takes it from the view.
func (s *Schema) unasked(view *Table, column string, log [][]Value) bool {
	if view == nil || !view.View || view.column(column) < 0 {
		return false
	}
	body := s.bodies[strings.ToLower(view.Name)]
	if !body.at(3).is("AS") || body.has("DISTINCT", "GROUP", "ORDER", "UNION", "INTERSECT", "EXCEPT") {
		return false
	}
	from := body.outermost("FROM")
	for i, t := range body {
		bare := i < from && t.depth == 0 && body.at(i+1).is(",", "FROM") &&
			(body.at(i-1).is("SELECT", ",") || body.at(i-1).is(".") && body.at(i-3).is("SELECT", ","))
		if t.name() == strings.ToLower(column) && !bare {
			return false
		}
	}
	return !slices.ContainsFunc(log, func(entry []Value) bool {
		return s.Table(entry[1].String()) == view && strings.EqualFold(entry[2].String(), column)
	})
}

// addJoins adds the columns of USING and NATURAL joins, which the authorizer leaves out.
func (s *Schema) addJoins(access []Access, ts tokens) {
	if !ts.has("USING", "NATURAL") {
		return
	}
	var named []*Table
	var joined []string
	for i, t := range ts {
		if table := s.Table(t.name()); table != nil && !slices.Contains(named, table) {
			named = append(named, table)
		}
		if t.is("USING") && ts.at(i+1).is("(") {
			for _, column := range ts.inside(i + 1) {
				joined = append(joined, column.name())
			}
		}
	}
	natural := ts.has("NATURAL")
	for _, t := range named {
		for i, column := range t.Columns {
			shared := natural && slices.ContainsFunc(named, func(o *Table) bool { return o != t && o.column(column) >= 0 })
			if !t.View && (shared || IndexOfName(joined, column) >= 0) {
				access[t.Index].Reads = true
				access[t.Index].Read.Add(i)
			}
		}
	}
}
