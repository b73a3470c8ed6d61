package store

import (
	"slices"
	"strings"
)

// Values can be equal and yet differ: 1 and 1.0, or under a collation 'ann' and 'Ann'.
// Where SQL keeps one of several equal values, the order of the rows decides which.

func (s *Schema) collates() bool { return s.definitions.has("COLLATE") }

// breaksTies says that SQL over these tables may keep one of two equal numbers, of which only one is an integer.
func (ts tokens) breaksTies(tables []*Table) bool {
	for i := range ts {
		if kept := ts.keptOnce(i); len(kept) > 0 && (ts.derives() || !ts.typedColumns(kept, tables)) {
			return true
		}
	}
	return false
}

// keptOnce gives the expressions of whose equal values token i keeps only one.
func (ts tokens) keptOnce(i int) tokens {
	switch t := ts[i]; {
	case ts.isAggregate(i) && (t.is("min", "max") || !t.is("count") && ts.at(i+2).is("DISTINCT")):
		return ts.inside(i + 1)
	case !t.is("SELECT"):
		return nil
	}
	core, open := ts.core(i), ts.opening(i)
	var kept tokens
	if group := core.outermostOf("GROUP"); group >= 0 {
		kept = core.clause(group+1, "HAVING")
	}
	switch exists := ts.at(open - 1).is("EXISTS"); {
	case exists && !core.computesWith(kept):
		return nil
	case !exists && ts.merges(i):
		return slices.Concat(kept, core.clause(0, "FROM", "WHERE", "GROUP"))
	}
	return kept
}

// computesWith says that a core's HAVING may see one of the grouped columns, itself or through a result that has a name.
func (ts tokens) computesWith(grouped tokens) bool {
	from, having := ts.outermostOf("FROM"), ts.outermostOf("HAVING")
	for i := range ts.own {
		last := ts[i].depth == ts[0].depth && ts.at(i+1).is(",", "FROM")
		if name := ts[i].name(); name != "" && having >= 0 && (i > having || i < from && !last) && !ts.at(i+1).is(".") &&
			slices.ContainsFunc(grouped, func(t token) bool { return t.name() == name }) {
			return true
		}
	}
	return false
}

// clause is what follows token i, up to one of these words or the end of its SELECT.
func (ts tokens) clause(i int, ends ...string) tokens {
	core := ts.core(i)
	if end := core.outermostOf(append(ends, "ORDER")...); end >= 0 {
		return core[1:end]
	}
	return core[1:]
}

// merges says that the SELECT at i may lose rows that equal others.
func (ts tokens) merges(i int) bool {
	whole := ts
	if open := ts.opening(i); open >= 0 {
		whole = ts.inside(open)
	}
	merged := ts.at(i + 1).is("DISTINCT")
	for j, t := range whole {
		merged = merged || t.depth == ts[i].depth && t.is("UNION", "EXCEPT", "INTERSECT") && !whole.at(j+1).is("ALL")
	}
	return merged
}

// derives says that a name may stand for a column of a subquery or of a function, which has no type.
func (ts tokens) derives() bool {
	for i, t := range ts {
		if t.is("SELECT", "VALUES") && ts.at(i-1).is("(") && ts.at(i-2).is("FROM", "JOIN", ",", "(") || t.givesRows() {
			return true
		}
	}
	return false
}

// givesRows says that the token may name a function that stands for a table, as json_each does.
func (t token) givesRows() bool {
	return strings.HasSuffix(t.name(), "_each") || strings.HasSuffix(t.name(), "_tree")
}

// typedColumns says that a list has nothing but columns whose type stores equal numbers alike.
func (ts tokens) typedColumns(list tokens, tables []*Table) bool {
	for i, t := range list {
		if t.is("DISTINCT", ",", ".") || list.at(i+1).is(".") {
			continue
		}
		if !typed(t.name(), tables) || list.at(i+1).is("(") || ts.aliases(t.name()) {
			return false
		}
	}
	return true
}

func (ts tokens) aliases(name string) bool {
	for i, t := range ts {
		if t.name() == name && ts.at(i-1).is("AS") {
			return true
		}
	}
	return false
}

// typed says that some table has a column of this name, and that none takes its values as they come.
func typed(name string, tables []*Table) bool {
	has := func(t *Table) bool { return t.column(name) >= 0 }
	return name != "" && slices.ContainsFunc(tables, has) && !slices.ContainsFunc(tables, func(t *Table) bool {
		if !has(t) {
			return false
		}
		declared := strings.ToUpper(t.types[t.column(name)])
		return t.View || !strings.HasPrefix(declared, `"`) || strings.Contains(declared, "BLOB")
	})
}
