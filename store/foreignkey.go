package store

import (
	"fmt"
	"slices"
	"strings"
)

const brokenForeignKey = "FOREIGN KEY constraint failed"

// foreignKey ties the columns from of a child to the columns to of its parent.
type foreignKey struct {
	child, parent *Table
	from, to      []int
	collations    []string
	// onUpdate and onDelete are SQLite's words, such as NO ACTION.
	onUpdate, onDelete string
	deferred           bool
	// findParent and findChild are SQL that takes the key.
	findParent, findChild string
}

// Link is a foreign key, as the analyses of a model's SQL see it.
type Link struct {
	// From are the columns of the child, and To those of the parent.
	From, To []Column
	// Acts says that a change to a parent does more to its children than be refused.
	Acts bool
}

// Links lists the schema's foreign keys.
func (s *Schema) Links() (links []Link) {
	for _, k := range s.foreignKeys {
		link := Link{Acts: k.onUpdate != noAction || k.onDelete != noAction}
		for i := range k.from {
			link.From, link.To = append(link.From, Column{k.child, k.from[i]}), append(link.To, Column{k.parent, k.to[i]})
		}
		links = append(links, link)
	}
	return links
}

// describeForeignKeys takes a table, once all the others are known too.
func (s *Schema) describeForeignKeys(t *Table) *Error {
	body, err := s.definitionOf("table", t.Name)
	if err != nil {
		return err
	}
	// SQLite numbers them from the last.
	parts, err := s.ask(`SELECT seq, "table", "from", "to", on_update, on_delete FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq`, String(t.Name))
	if err != nil {
		return err
	}
	deferred := body.deferredReferences()
	var keys []*foreignKey
	for _, part := range parts {
		if part[0].Int() == 0 {
			k := &foreignKey{child: t, parent: s.Table(part[1].String()), onUpdate: part[4].String(), onDelete: part[5].String()}
			k.deferred = deferred[len(keys)]
			keys = append(keys, k)
		}
		k := keys[len(keys)-1]
		k.from = append(k.from, t.column(part[2].String()))
		if k.parent != nil && part[3].Kind() != Null {
			k.to = append(k.to, k.parent.column(part[3].String()))
		}
	}
	for _, k := range keys {
		if err := s.addForeignKey(k); err != nil {
			return err
		}
	}
	return nil
}

// deferredReferences says of each REFERENCES in a table's definition whether it is checked at the commit.
func (ts tokens) deferredReferences() (deferred []bool) {
	for i, t := range ts {
		switch {
		case t.is("REFERENCES"):
			deferred = append(deferred, false)
		case len(deferred) > 0 && ts.spells(i, "DEFERRABLE", "INITIALLY", "DEFERRED") && !ts[i-1].is("NOT"):
			deferred[len(deferred)-1] = true
		}
	}
	return deferred
}

// addForeignKey leaves out a key that fits no parent, since SQLite compiles no statement that would check it.
func (s *Schema) addForeignKey(k *foreignKey) *Error {
	if k.parent == nil || k.parent.View {
		return nil
	}
	if k.to == nil {
		primary, err := s.ask("SELECT cid FROM pragma_table_xinfo(?) WHERE pk > 0 ORDER BY pk", String(k.parent.Name))
		if err != nil {
			return err
		}
		for _, column := range primary {
			k.to = append(k.to, int(column[0].Int()))
		}
	}
	if len(k.to) != len(k.from) || slices.Contains(k.to, -1) {
		return nil
	}
	for _, column := range k.to {
		k.collations = append(k.collations, s.origin.collation(k.parent.Name, k.parent.Columns[column]))
	}
	k.findParent, k.findChild = k.finder(k.parent, k.to), k.finder(k.child, k.from)
	s.foreignKeys = append(s.foreignKeys, k)
	return nil
}

func (k *foreignKey) finder(t *Table, columns []int) string {
	matches := make([]string, len(columns))
	for i, column := range columns {
		matches[i] = fmt.Sprintf("%s COLLATE %s = ?%d", quote(t.Columns[column]), quote(k.collations[i]), i+1)
	}
	return fmt.Sprintf("%s WHERE %s LIMIT 1", t.selectAll(), strings.Join(matches, " AND "))
}

// heldBy is the key that a parent's row has, and wantedBy the one that a child's row refers to. Either may be empty.
func (k *foreignKey) heldBy(parent Row) Row { return canonicalKey(cellsOf(parent, k.to), k.collations) }
func (k *foreignKey) wantedBy(child Row) Row {
	return canonicalKey(cellsOf(child, k.from), k.collations)
}

// action is what becomes of the children when a change takes their parent's key away.
func (k *foreignKey) action(c Change) string {
	if c.New == "" {
		return k.onDelete
	}
	return k.onUpdate
}
