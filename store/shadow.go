package store

import (
	"fmt"
	"slices"
	"strings"
)

func (t *Table) shadowName() string { return fmt.Sprint(ownPrefix, "seen_", t.Index) }

// shadow copies the tables that the statement reads and the changes are about to alter.
func (s *step) shadow(changes []Change) *Error {
	var tables, views []string
	for _, t := range s.st.stepping.mentions {
		if t.View {
			query := t.Schema.queries[t]
			views = append(views, withItem(t.Name, t.Columns, newDraft(query, nil).sql(span{0, len(query)})))
			continue
		}
		if !slices.ContainsFunc(changes, func(c Change) bool { return c.Table == t }) {
			continue
		}
		if err := s.save(); err != nil {
			return err
		}
		if err := s.db.conn.exec(t.fillShadow(), ""); err != nil {
			return err
		}
		tables = append(tables, t.readShadow(s.st.stepping.rowids))
	}
	if len(tables) > 0 {
		s.shadows = strings.Join(append(tables, views...), ", ")
	}
	return nil
}

func (t *Table) fillShadow() string {
	fields := t.fields("")
	fields = strings.TrimPrefix(fields, "NULL, ")
	return fmt.Sprintf("INSERT INTO temp.%s (%s) SELECT %[2]s FROM main.%s", quote(t.shadowName()), fields, quote(t.Name))
}

// readShadow has the rowid as a column, under those of its names that are asked for.
func (t *Table) readShadow(rowids []string) string {
	columns := slices.Clone(t.Columns)
	for _, name := range rowids {
		if t.column(name) < 0 {
			columns = append(columns, name)
		}
	}
	return withItem(t.Name, columns, fmt.Sprintf("SELECT %s FROM temp.%s", strings.Join(quoteAll(columns), ", "), quote(t.shadowName())))
}

func withItem(name string, columns []string, query string) string {
	return fmt.Sprintf("%s (%s) AS NOT MATERIALIZED (%s)", quote(name), strings.Join(quoteAll(columns), ", "), query)
}

// shadowed puts the shadows before SQL. A WITH hides a table from reads, and never from being the target of a write.
func (s *step) shadowed(sql string) string {
	if s.shadows == "" {
		return sql
	}
	switch ts := lex(sql); {
	case ts.spells(0, "WITH", "RECURSIVE"):
		return "WITH RECURSIVE " + s.shadows + ", " + sql[ts[1].end():]
	case ts.spells(0, "WITH"):
		return "WITH " + s.shadows + ", " + sql[ts[0].end():]
	}
	return "WITH " + s.shadows + " " + sql
}
