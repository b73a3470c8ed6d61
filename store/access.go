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

// findOrigin makes a query of the rows that an INSERT is given. Its variables are the first of the statement's.
func (s *Schema) findOrigin(st *Statement, ts tokens) *Error {
	into := ts.outermost("INTO")
	from, end := -1, len(st.sql)
	for i := into; i < len(ts) && end == len(st.sql); i++ {
		switch t := ts[i]; {
		case t.depth != ts[into].depth:
		case from < 0 && t.is("WITH", "SELECT", "VALUES") && !ts[i-1].is("DEFAULT"):
			from = t.offset
		case t.is("RETURNING", ";"), t.is("ON") && ts.at(i+1).is("CONFLICT"):
			end = t.offset
		}
	}
	if from < 0 {
		return nil
	}
	sql := st.sql[:ts[ts.outermost("INSERT", "REPLACE")].offset] + "SELECT * FROM (" + st.sql[from:end] + "\n)"
	prepared, _, err := s.origin.prepare(sql, transactionRights, false)
	if err != nil {
		return err
	}
	defer prepared.close()
	st.origin = &Statement{sql: sql, id: s.statements, Params: prepared.parameters()}
	s.statements++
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

// insideColumnList says whether token i stands in the parentheses of INTO table (...).
func insideColumnList(ts tokens, i int) bool {
	open := i
	for open > 0 && ts[open].depth >= ts[i].depth {
		open--
	}
	return ts.at(open - 2).is("INTO")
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

// stamped finds the columns of t that are set to nothing but a fixed variable or the time.
func stamped(ts tokens, t *Table, fixed []string) Columns {
	var columns Columns
	for i := range ts {
		column := t.column(ts[i].name())
		if column < 0 || !ts.at(i-1).is("SET", ",") || !ts.at(i+1).is("=") {
			continue
		}
		value := ts.term(i + 2)
		if len(value) == 3 && value[0].is("excluded") {
			value = insertedValue(ts, t, t.column(value[2].name()))
		}
		if isStamp(value, fixed) {
			columns.Add(column)
		}
	}
	return columns
}

// term is the expression that begins at i, in a list of them.
func (ts tokens) term(i int) tokens {
	depth, end := ts.at(i).depth, i
	for t := ts.at(end); end < len(ts) && t.depth >= depth; t = ts.at(end) {
		if t.depth == depth && t.is(",", ";", "WHERE", "FROM", "RETURNING", "ON") {
			break
		}
		end++
	}
	return ts[min(i, len(ts)):min(end, len(ts))]
}

// insertedValue is the expression that INSERT ... VALUES gives a column.
func insertedValue(ts tokens, t *Table, column int) tokens {
	values, place := ts.outermost("VALUES"), column
	if list := columnList(ts); list != nil && column >= 0 {
		place = IndexOfName(list, t.Columns[column])
	}
	if values < 0 || place < 0 {
		return nil
	}
	i := values + 2
	for range place {
		i += len(ts.term(i)) + 1
	}
	return ts.term(i)
}

func isStamp(value tokens, fixed []string) bool {
	if len(value) == 1 && value[0].kind == parameter {
		return IndexOfName(fixed, value[0].text[1:]) >= 0
	}
	return traitsOf(value).clock && !slices.ContainsFunc(value, func(t token) bool { return t.kind == parameter })
}

// columnList is the columns that INSERT INTO table (...) names, or nil.
func columnList(ts tokens) []string {
	open := ts.outermost("INTO") + 2
	if ts.at(open).is("AS", ".") {
		open += 2
	}
	if !ts.at(open).is("(") {
		return nil
	}
	var names []string
	for _, t := range ts.inside(open) {
		if !t.is(",") {
			names = append(names, t.name())
		}
	}
	return names
}

func namesColumn(ts tokens, t *Table, column int) bool {
	if value := insertedValue(ts, t, column); len(value) == 1 && value[0].is("NULL") || ts.has("DEFAULT") {
		return false
	}
	if list := columnList(ts); list != nil {
		return IndexOfName(list, t.Columns[column]) >= 0
	}
	return !ts.at(ts.outermost("SELECT", "VALUES") + 1).is("NULL")
}

// insertInto is the first statement that inserts into t, from its INTO on. A trigger may have several statements.
func (ts tokens) insertInto(t *Table) tokens {
	for i := range ts {
		if ts[i].is("INTO") && ts.at(i+1).name() == strings.ToLower(t.Name) {
			if end := ts[i:].outermost(";"); end >= 0 {
				return ts[i : i+end]
			}
			return ts[i:]
		}
	}
	return ts
}

// copiesFrom says whether t is named after a FROM, as against read by a foreign key, a trigger or an upsert.
func copiesFrom(ts tokens, t *Table) bool {
	from := slices.IndexFunc(ts, func(t token) bool { return t.is("FROM") })
	for i := from + 1; from >= 0 && i < len(ts); i++ {
		if ts[i].name() == strings.ToLower(t.Name) && !ts[i-1].is("INTO") {
			return true
		}
	}
	return false
}

func (s *Schema) copiesFromView(ts tokens) bool {
	return slices.ContainsFunc(s.Tables, func(t *Table) bool { return t.View && copiesFrom(ts, t) })
}
