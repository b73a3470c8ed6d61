package store

import (
	"fmt"
	"slices"
	"strings"
)

// drawOutline makes the database that tells which columns SQL names. In the real one the authorizer also reports all that
// a view could give, all that a foreign key looks up, and new.column as if it were the stored value.
// So here each view is a table, foreign keys are off, and triggers have NULL for new.column.
func (s *Schema) drawOutline() *Error {
	if len(s.queries) == 0 && !s.hasTriggers && !s.Linked {
		return nil
	}
	objects, err := s.ask("SELECT sql FROM sqlite_schema WHERE type IN ('table', 'index') AND sql IS NOT NULL AND name <> 'sqlite_sequence' ORDER BY rowid")
	if err != nil {
		return err
	}
	script := []string{"PRAGMA foreign_keys=OFF"}
	for _, object := range objects {
		script = append(script, lex(object[0].String()).sql())
	}
	for _, t := range s.Tables {
		if t.View {
			script = append(script, fmt.Sprintf("CREATE TABLE %s (%s)", quote(t.Name), strings.Join(quoteAll(t.Columns), ", ")))
		}
	}
	for _, g := range s.triggers {
		script = append(script, g.outline().sql())
	}
	c, err := openMemory()
	if err != nil {
		return err
	}
	s.outline = c
	return c.script(strings.Join(script, ";"), trusted)
}

func (g *trigger) outline() tokens {
	var text tokens
	for i := 0; i < len(g.text); i++ {
		switch t := g.text[i]; {
		case t.is("INSTEAD") && g.text.at(i+1).is("OF"):
			text, i = append(text, sqlToken("BEFORE")), i+1
		case g.text.field(i, "new") != "":
			text, i = append(text, sqlToken("NULL")), i+2
		default:
			text = append(text, t)
		}
	}
	return text
}

// entry is one thing that the authorizer was asked to allow.
type entry struct {
	action string
	table  *Table
	// column is -1 for none, and for the rowid.
	column int
	// inside is the trigger, view or WITH that does it, or empty.
	inside string
}

// entries decodes the log of what a connection last compiled.
func (s *Schema) entries(c *conn) []entry {
	var log []entry
	for words := range slices.Chunk(c.log().clone().Values(), 4) {
		if t, inside := s.Table(words[1].String()), words[3].String(); t != nil && !strings.HasPrefix(inside, ownPrefix) {
			log = append(log, entry{words[0].String(), t, t.column(words[2].String()), inside})
		}
	}
	return log
}

// outlined compiles SQL in the outline, and gives its log and the names in its result.
func (s *Schema) outlined(sql string) (log []entry, columns []string, ok bool) {
	prepared, _, err := s.outline.prepare(sql, transactionRights, true)
	if err != nil {
		return nil, nil, false
	}
	defer prepared.close()
	return s.entries(s.outline), prepared.columns(), true
}

func quoteAll(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return quoted
}
