package serial

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Commutation knows which works of one saga can take each other's place in a service, even on the same rows.
type Commutation struct {
	uses map[*plan.Work][]use
	// ordered says whether it matters in which order a table's rows are stored.
	ordered func(*store.Table) bool
}

// use is a scope, with what its writes can set off.
type use struct {
	*scope
	// keyed says that it can bear on a key of its table, and constrained that it sets a column which the schema may tie to another.
	keyed, constrained bool
}

// NewCommutation makes one that analyses each work when it is first asked about it. It serves one goroutine.
func NewCommutation(ordered func(*store.Table) bool) *Commutation {
	return &Commutation{map[*plan.Work][]use{}, ordered}
}

// Commute says that the SQL of two works answers the same, and leaves the same, whichever comes first.
func (c *Commutation) Commute(a, b *plan.Work) bool {
	return !slices.ContainsFunc(c.usesOf(a), func(mine use) bool {
		return slices.ContainsFunc(c.usesOf(b), func(theirs use) bool {
			return mine.table == theirs.table && !c.bothAppend(mine, theirs) && (c.disturbs(mine, theirs) || c.disturbs(theirs, mine))
		})
	})
}

// Touches says that a work may write a table that another has written.
func (c *Commutation) Touches(w, written *plan.Work) bool {
	return slices.ContainsFunc(c.usesOf(w), func(mine use) bool {
		return mine.Writes() && slices.ContainsFunc(c.usesOf(written), func(theirs use) bool { return theirs.Writes() && mine.table == theirs.table })
	})
}

// usesOf has SQLite's looks for a parent or a child too, as those of one saga do meet.
func (c *Commutation) usesOf(w *plan.Work) []use {
	uses, known := c.uses[w]
	if known {
		return uses
	}
	for _, s := range scopesOf(w) {
		u := use{scope: s, keyed: s.changesKeys() || s.table.Serial >= 0 && s.Set.Has(s.table.Serial)}
		u.constrained = s.Set.And(s.table.Constrained()).Any()
		uses = append(uses, u)
	}
	c.uses[w] = uses
	return uses
}

// bothAppend says that two uses only add rows to a table in which nothing can clash, or tell their order.
func (c *Commutation) bothAppend(a, b use) bool {
	t := a.table
	return !a.Scans && !b.Scans && !t.Entangled.Any() && t.Serial < 0 && !c.ordered(t) && !a.statement.NamesRowid() && !b.statement.NamesRowid()
}

// disturbs says that what one use writes can show to another of the same table.
func (c *Commutation) disturbs(writer, other use) bool {
	switch {
	case writer.keyed, writer.Writes() && c.ordered(writer.table), writer.constrained && other.constrained:
		return true
	}
	return writer.Set.And(other.Depends.Or(other.Adds)).Any()
}
