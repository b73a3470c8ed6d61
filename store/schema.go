package store

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// ownPrefix begins the names of the triggers and the function that see every change, and of the added indexes.
const ownPrefix = "sagasim_"

// Schema is one service's tables, and the rows that it begins with. Goroutines may share it.
type Schema struct {
	Name   string
	Tables []*Table
	// Linked says that there are foreign keys, so that a write to one table can depend on any other.
	Linked bool

	mu sync.Mutex
	// origin holds the first state. It compiles transactions, and is copied to run them.
	origin *conn
	// outline has the same names and no rows. It is origin itself without views, triggers and foreign keys.
	outline     *conn
	triggers    []*trigger
	foreignKeys []*foreignKey
	// queries has the query of each view, and defaults the default of each column.
	queries  map[*Table]tokens
	defaults map[*Table][]tokens
	// definitions has the tokens of everything that was created.
	definitions tokens
	// structure has those of the tables and the indexes alone.
	structure  tokens
	traits     traits
	statements int
	compiled   []*Tx
	// concurrent is nil unless the schema's transactions interleave.
	concurrent *concurrency

	hasTriggers, hasSequences bool
}

// Define runs scripts in a new database. The Part of an *Error is the script that failed.
func (b *Budget) Define(name string, seed uint64, scripts ...string) (*Schema, error) {
	c, err := openMemory()
	if err != nil {
		return nil, err
	}
	s := &Schema{Name: name, origin: c, outline: c, queries: map[*Table]tokens{}, defaults: map[*Table][]tokens{}}
	c.budget = b
	b.grant(FreeWork)
	c.setClock(0, seed)
	for i, sql := range scripts {
		if err := c.script(sql, schemaRights); err != nil {
			_ = s.describe() // Only for the names to suggest.
			s.Close()
			return nil, suggest(err, s).at(i, 0)
		}
	}
	if err = s.describe(); err == nil {
		err = s.watch(c)
	}
	if err == nil {
		err = s.checkFirstRows()
	}
	if err == nil {
		err = s.drawOutline()
	}
	if err == nil {
		err = s.weigh()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// weigh charges the budget for the first rows.
func (s *Schema) weigh() *Error {
	pages, err := s.ask("PRAGMA page_count")
	if err != nil {
		return err
	}
	s.origin.budget.stored += pages[0][0].Int() * pageSize
	return s.origin.budget.spent()
}

// Close frees the schema. Databases that were opened from it live on.
func (s *Schema) Close() {
	if s.outline != s.origin {
		s.outline.close()
	}
	s.origin.close()
}

// HasTriggers says that a statement may do more than its own text says.
func (s *Schema) HasTriggers() bool { return s.hasTriggers }

// Table finds a table or view by name, in any letter case.
func (s *Schema) Table(name string) *Table {
	if i := slices.IndexFunc(s.Tables, func(t *Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return s.Tables[i]
	}
	return nil
}

func (s *Schema) ask(sql string, args ...Value) ([][]Value, *Error) {
	return s.origin.query(sql, RowOf(args...), trusted, math.MaxInt)
}

func (s *Schema) describe() *Error {
	objects, err := s.ask("SELECT type, name, sql, tbl_name FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY rowid")
	if err != nil {
		return err
	}
	for _, object := range objects {
		kind, name, body := object[0].String(), object[1].String(), lex(object[2].String())
		s.definitions = append(s.definitions, body...)
		if kind == "table" || kind == "index" {
			s.structure = append(s.structure, body...)
		}
		switch {
		case name == "sqlite_sequence":
			s.hasSequences = true
		case kind == "trigger":
			s.hasTriggers, s.triggers = true, append(s.triggers, newTrigger(name, s.Table(object[3].String()), body))
		case kind != "index":
			t := &Table{Schema: s, Index: len(s.Tables), Name: name, View: kind == "view", Serial: -1, rowid: "NULL"}
			if err := s.describeTable(t, body); err != nil {
				err.Message = fmt.Sprintf("%s %s: %s", kind, name, err.Message)
				return err
			}
			s.Tables = append(s.Tables, t)
		}
	}
	s.Linked = s.definitions.has("REFERENCES")
	s.traits = traitsOf(s.definitions)
	for _, t := range s.Tables {
		if !s.Linked || t.View {
			continue
		}
		if err := s.describeForeignKeys(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *Schema) describeTable(t *Table, body tokens) *Error {
	columns, err := s.ask("SELECT name, type, pk, hidden, dflt_value FROM pragma_table_xinfo(?)", String(t.Name))
	if err != nil {
		return err
	}
	if len(columns) > MaxColumns {
		return &Error{Message: fmt.Sprintf("more than the limit of %d columns", MaxColumns)}
	}
	for i, column := range columns {
		name, declared := column[0].String(), column[1].String()
		t.Columns = append(t.Columns, name)
		t.types = append(t.types, copyType(declared, s.origin.collation(t.Name, name)))
		s.defaults[t] = append(s.defaults[t], lex(column[4].String()))
		if column[2].Int() > 0 {
			t.Key = append(t.Key, i)
			t.Entangled.Add(i)
		}
		if column[3].Int() > 0 {
			t.generated.Add(i)
			t.Entangled = AllColumns
		}
	}
	if t.View {
		s.queries[t] = body[body.outermost("AS")+1:]
		return nil
	}
	if body.outermost("WITHOUT") < 0 {
		free := slices.IndexFunc(rowidNames, func(name string) bool { return t.column(name) < 0 })
		if free < 0 {
			return &Error{Message: "columns take all of the names rowid, _rowid_ and oid; rename one"}
		}
		t.rowid = rowidNames[free]
		if len(t.Key) == 1 && strings.EqualFold(columns[t.Key[0]][1].String(), "INTEGER") {
			t.Serial = t.Key[0]
		}
	}
	t.remove, t.put = s.rawTx(t, t.delete(t.Name, false)), s.rawTx(t, t.delete(t.Name, false), t.insert(t.Name, t.generated))
	return s.describeIndexes(t)
}

// copyType makes a copy of a column compare as the column does.
func copyType(declared, collation string) string {
	sql := ""
	if declared != "" && !strings.EqualFold(declared, "ANY") {
		sql = quote(declared)
	}
	if collation != "" {
		sql += " COLLATE " + quote(collation)
	}
	return sql
}

func (s *Schema) describeIndexes(t *Table) *Error {
	parts, err := s.ask(`SELECT i.seqno, i.cid, l."unique", l.partial FROM pragma_index_list(?) l, pragma_index_info(l.name) i`, String(t.Name))
	if err != nil {
		return err
	}
	if t.Serial >= 0 {
		t.indexes = []string{quote(t.Columns[t.Serial])}
	}
	for _, part := range parts {
		column, unique, partial := int(part[1].Int()), part[2].Int() != 0, part[3].Int() != 0
		switch {
		case unique && (partial || column < 0):
			t.Entangled = AllColumns
		case unique:
			t.Entangled.Add(column)
		}
		if unique && part[0].Int() == 0 {
			t.uniques = append(t.uniques, Columns{})
		}
		if unique && column >= 0 {
			t.uniques[len(t.uniques)-1].Add(column)
		}
		name := "(1)" // An expression.
		if column >= 0 {
			name = quote(t.Columns[column])
		}
		if part[0].Int() == 0 {
			t.indexes = append(t.indexes, name)
		} else {
			t.indexes[len(t.indexes)-1] += ", " + name
		}
	}
	return nil
}

// watch makes a connection log every changed row.
func (s *Schema) watch(c *conn) *Error {
	var sql strings.Builder
	// REPLACE fires delete triggers only with this on, but it would make users' triggers call themselves.
	if !s.hasTriggers {
		sql.WriteString("PRAGMA recursive_triggers=ON;")
	}
	for _, t := range s.Tables {
		if t.View {
			continue
		}
		t.writeLogTriggers(&sql, "", "AFTER", t.Index)
	}
	return c.script(sql.String(), trusted)
}

// writeLogTriggers writes the triggers that log each write to a table under a number. Their names begin with a prefix.
func (t *Table) writeLogTriggers(sql *strings.Builder, prefix, when string, number int) {
	old := fmt.Sprint(len(t.Columns)+1, ", ", t.fields("old."))
	for _, trigger := range [...][2]string{{"INSERT", "0, " + t.fields("new.")}, {"UPDATE", old + ", " + t.fields("new.")}, {"DELETE", old}} {
		event, values := trigger[0], trigger[1]
		fmt.Fprintf(sql, "CREATE TEMP TRIGGER %s%s%s_%d %s %s ON main.%s BEGIN SELECT %schange(%d, %s); END;",
			ownPrefix, prefix, event, t.Index, when, event, quote(t.Name), ownPrefix, number, values)
	}
}

// suggest adds the names that exist to an error about one that does not.
func suggest(err *Error, schemas ...*Schema) *Error {
	_, table, noTable := strings.Cut(err.Message, "no such table: ")
	_, column, noColumn := strings.Cut(strings.Replace(err.Message, "has no column named", "no such column:", 1), "no such column: ")
	column, _, _ = strings.Cut(column, " - ")
	err.Unknown = strings.TrimPrefix(table, "main.") + strings.Trim(column[strings.LastIndex(column, ".")+1:], `"`)
	for _, s := range schemas {
		for _, t := range s.Tables {
			switch {
			case noColumn:
				err.Known = append(err.Known, t.Columns...)
			case noTable && len(schemas) > 1:
				err.Known = append(err.Known, t.String())
			case noTable:
				err.Known = append(err.Known, t.Name)
			}
		}
	}
	slices.Sort(err.Known)
	err.Known = slices.Compact(err.Known)
	return err
}
