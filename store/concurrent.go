package store

import (
	"errors"
	"fmt"
	"strings"
)

// concurrency is what a schema whose transactions interleave knows of itself.
type concurrency struct {
	// tables has an entry for each table and view.
	tables []constraints
	// patch is the transaction that stores what an open one has written.
	patch *Tx
	// defers says that some foreign key is checked only at the commit.
	defers bool
}

// constraints is what ties the rows of a table to others.
type constraints struct {
	// uniques are in the order in which PostgreSQL checks them.
	uniques []*uniqueIndex
	// keys are the columns that a foreign key could refer to. To change one takes the strongest lock.
	keys Columns
	// parents are the table's own foreign keys, and children those that refer to it.
	parents, children []*foreignKey
	// triggered says of each Verb whether it sets off a trigger.
	triggered [Delete + 1]bool
	// yields says that its definition or a trigger has a way out of a duplicate key, such as OR IGNORE.
	yields bool
	rawSQL
}

func (t *Table) constraints() *constraints { return &t.Schema.concurrent.tables[t.Index] }

// DefineConcurrent is Define for a service whose transactions interleave. An INTEGER PRIMARY KEY then acts as a PostgreSQL sequence.
func (b *Budget) DefineConcurrent(name string, seed uint64, scripts ...string) (*Schema, error) {
	edited := make([]string, len(scripts))
	for i, sql := range scripts {
		edited[i] = withAutoincrement(sql)
	}
	s, err := b.Define(name, seed, edited...)
	if err != nil {
		var e *Error
		if errors.As(err, &e) && e.Part < len(scripts) {
			e.Offset = offsetWithoutAutoincrement(scripts[e.Part], e.Offset)
		}
		return nil, err
	}
	if err := s.describeConcurrency(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Schema) describeConcurrency() *Error {
	s.concurrent = &concurrency{tables: make([]constraints, len(s.Tables)), patch: &Tx{Writes: true, patches: true}}
	for _, k := range s.foreignKeys {
		child, parent := k.child.constraints(), k.parent.constraints()
		child.parents = append(child.parents, k)
		parent.children = append(parent.children, k)
		s.concurrent.defers = s.concurrent.defers || k.deferred
	}
	for _, t := range s.Tables {
		if t.View {
			continue
		}
		body, err := s.definitionOf("table", t.Name)
		if err != nil {
			return err
		}
		c := t.constraints()
		c.yields = body.has("CONFLICT")
		if err := s.describeUniques(t); err != nil {
			return err
		}
		c.rawSQL = t.rawSQL()
		if body.has("AUTOINCREMENT") {
			if _, err := s.ask(startCounter, String(t.Name)); err != nil {
				return err
			}
		}
	}
	for _, g := range s.triggers {
		for verb, event := range [...]string{Insert: "INSERT", Update: "UPDATE", Delete: "DELETE"} {
			if g.event.is(event) {
				g.table.constraints().triggered[verb] = true
			}
		}
		for _, ts := range g.statements {
			if t := s.target(ts); t != nil && ts.yields() {
				t.constraints().yields = true
			}
		}
	}
	return nil
}

func (s *Schema) definitionOf(kind, name string) (tokens, *Error) {
	rows, err := s.ask("SELECT sql FROM sqlite_schema WHERE type = ? AND name = ? AND sql IS NOT NULL", String(kind), String(name))
	if len(rows) == 0 {
		return nil, err
	}
	return lex(rows[0][0].String()), nil
}

// watchAttempts makes a connection log each row before it is written, under the complement of its table's index.
// So a write that fails or is ignored still tells which locks it needs. It also makes the tables that a step works with.
func (s *Schema) watchAttempts(c *conn) *Error {
	var sql strings.Builder
	fmt.Fprintf(&sql, "CREATE TEMP TABLE %scounted (n);", ownPrefix)
	for _, t := range s.Tables {
		if t.View {
			continue
		}
		t.writeLogTriggers(&sql, "before_", "BEFORE", ^t.Index)
		for _, name := range [...]string{t.shadowName(), t.scratchName()} {
			sql.WriteString(strings.Replace(t.createCopy(name), "TABLE", "TEMP TABLE", 1))
		}
		sql.WriteString(t.indexCopy(t.shadowName()))
	}
	return c.script(sql.String(), trusted)
}
