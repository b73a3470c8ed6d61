package store

import "slices"

// Keys is the numbers that SQLite gives to the new rows of a table, with the variables and the columns that may hold one.
// SQL is blind to them if it would do the same with other numbers: it only returns them, stores them, finds rows by them and matches them.
type Keys struct {
	Table     *Table
	Variables []string
	// Columns begins with the table's own.
	Columns []Column
}

// NewKeys takes a table with a Serial, and the variables that only ever hold the number of a new row of it.
func NewKeys(t *Table, variables []string) *Keys {
	return &Keys{t, variables, []Column{{t, t.Serial}}}
}

// Follow notes the columns in which a transaction stores one of the variables.
func (k *Keys) Follow(tx *Tx, s *Schema) {
	for _, st := range tx.Statements {
		for _, a := range s.assignments(lex(st.sql), s.triggers) {
			if column := (Column{a.table, a.column}); k.isVariable(a.value) && !slices.Contains(k.Columns, column) {
				k.Columns = append(k.Columns, column)
			}
		}
	}
}

func (k *Keys) isVariable(value tokens) bool {
	return len(value) == 1 && value[0].kind == parameter && IndexOfName(k.Variables, value[0].text[1:]) >= 0
}

// BlindSchemas says that no constraint looks at the columns, and that those which are given keys begin with none of their own.
func (k *Keys) BlindSchemas() bool {
	return !slices.ContainsFunc(k.Columns, Column.Mentioned) && !slices.ContainsFunc(k.Columns[1:], Column.preset)
}

// preset says that a column may have a value in the first rows, or is one that SQLite fills.
func (c Column) preset() bool {
	t, s := c.Table, c.Table.Schema
	s.mu.Lock()
	defer s.mu.Unlock()
	rows, err := s.ask("SELECT 1 FROM main." + quote(t.Name) + " WHERE " + quote(t.Columns[c.Index]) + " NOT NULL LIMIT 1")
	return err != nil || len(rows) > 0 || c.Index == t.Serial
}

// BlindTx says that a transaction of a schema is blind to the keys.
func (k *Keys) BlindTx(tx *Tx, s *Schema) bool {
	returned := make([]int, len(tx.Statements))
	for i, name := range tx.Outputs {
		if IndexOfName(k.Variables, name) >= 0 {
			returned[tx.outputs[i].statement]++
		}
	}
	for i, st := range tx.Statements {
		if !k.blindStatement(st, s, returned[i]) {
			return false
		}
	}
	readsStored := slices.ContainsFunc(k.Columns[1:], func(c Column) bool { return c.Table.Schema == s && tx.Reads(c) })
	return !tx.rowid && !readsStored
}

// blindStatement counts each use of a key, and then those of them that are harmless. Returned is how many of the variables it defines.
func (k *Keys) blindStatement(st *Statement, s *Schema, returned int) bool {
	ts := lex(st.sql)
	stores, onlyKeys := k.stores(ts, s)
	taken, lookups := 0, 0
	for i := range ts {
		if k.isVariable(ts[i:i+1]) && !ts.testsNull(i, i) {
			taken++
		}
	}
	if s == k.Table.Schema {
		if lookups = k.lookups(st, ts); !k.namesOnly(st, ts, lookups+returned) {
			return false
		}
	}
	return onlyKeys && taken == lookups+stores
}

// stores counts the variables that a statement puts in the columns, and says whether all else that it puts there is NULL.
func (k *Keys) stores(ts tokens, s *Schema) (count int, onlyKeys bool) {
	for _, a := range s.assignments(ts, s.triggers) {
		place := slices.Index(k.Columns, Column{a.table, a.column})
		switch {
		case place < 0, len(a.value) == 1 && a.value[0].is("NULL"):
		// Under an alias, the statement could go on to look at it.
		case place > 0 && k.isVariable(a.value) && ts.endsTerm(slices.Index(ts, a.value[0])):
			count++
		default:
			return count, false
		}
	}
	return count, true
}

// lookups counts the places at which a statement finds the table's row by one of the variables. That is all of them, or none.
func (k *Keys) lookups(st *Statement, ts tokens) int {
	byKey := func(p Pin) bool {
		return p.Column == k.Table.Serial && p.Param >= 0 && IndexOfName(k.Variables, st.Params[p.Param]) >= 0
	}
	if !slices.ContainsFunc(st.Access[k.Table.Index].Pins, byKey) {
		return 0
	}
	return len(ts.mentions(k.Table))
}

// namesOnly says that a statement reads the table's numbers at no more than so many places.
func (k *Keys) namesOnly(st *Statement, ts tokens, places int) bool {
	a, name := &st.Access[k.Table.Index], k.Columns[0].name()
	reads := a.Read.Or(a.Returned).Has(k.Table.Serial)
	for i, t := range ts {
		if reads && ts.takesWhole(i) || t.spelling() == "sqlite_sequence" {
			return false
		}
		if reads && t.spelling() == name {
			places--
		}
	}
	return places >= 0 && !ts.namesRowid() && !ts.takesField(name, "excluded")
}

// BlindQuery says that whether a query returns a row does not depend on the keys.
func (k *Keys) BlindQuery(q *Query) bool {
	ts := lex(q.sql)
	matched := func(i int) bool {
		if !ts.at(i - 1).is(".") {
			return ts.testsNull(i, i)
		}
		return ts.testsNull(i-2, i) || k.match(q, ts, i-2) || k.match(q, ts, i-6)
	}
	reads := slices.ContainsFunc(k.Columns, func(c Column) bool { return q.readsBut(c, matched) })
	return !reads && (!slices.Contains(q.Tables, k.Table) || !ts.namesRowid())
}

// match says that a condition of the form a.x = b.y begins at i, and that both are among the columns.
func (k *Keys) match(q *Query, ts tokens, i int) bool {
	isKey := func(last int) bool {
		tables := ts.tablesOf(last, q.Tables)
		return tables != nil && !slices.ContainsFunc(tables, func(t *Table) bool { return !slices.Contains(k.Columns, t.Column(ts[last].name())) })
	}
	return ts.beginsCondition(i) && ts.at(i+3).is("=", "==", "!=", "<>") && ts.endsTerm(i+6) && isKey(i+2) && isKey(i+6)
}

// testsNull says that the tokens from first to last are only asked whether they are NULL.
func (ts tokens) testsNull(first, last int) bool {
	end := last + 2
	if ts.at(end).is("NOT") {
		end++
	}
	return ts.beginsCondition(first) && ts.at(last+1).is("IS") && ts.at(end).is("NULL") && ts.endsTerm(end)
}

// beginsCondition says that no operator before token i can take it for an operand.
func (ts tokens) beginsCondition(i int) bool {
	return ts.at(i-1).is("WHERE", "ON", "AND", "OR", "(", "SELECT", "WHEN") && !ts.has("BETWEEN")
}

// endsTerm says that no operator or alias follows token i.
func (ts tokens) endsTerm(i int) bool {
	next := ts.at(i + 1)
	return i == len(ts)-1 || next.is(",", ")", ";", "AND", "OR", "FROM", "THEN", "RETURNING") || next.is(afterTable...) && !next.is("NOT")
}

// takesWhole says that token i may stand for all the columns of a table.
func (ts tokens) takesWhole(i int) bool {
	return ts.isStar(i) || ts.comparesWhole(i) || ts[i].is("*") && ts.at(i-1).is("RETURNING")
}
