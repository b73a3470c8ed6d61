package store

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// queryMaker makes random queries over three tables with the columns k, j and n, and random changes to those.
type queryMaker struct {
	*rand.Rand
	// odd brings in NULLs, fractions, collations, and values that only an affinity makes equal.
	odd     bool
	aliases int
}

func newQueryMaker(seed uint64) *queryMaker {
	return &queryMaker{Rand: rand.New(rand.NewPCG(seed, 1)), odd: seed%2 == 0}
}

func (g *queryMaker) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *queryMaker) table() string { return g.one("a", "b", "c") }

func (g *queryMaker) schema() string {
	types := []string{"", "INTEGER"}
	if g.odd {
		types = append(types, "TEXT", "TEXT COLLATE NOCASE", "REAL")
	}
	// One query has one type for its keys, as SQLite's own answer depends on its plan where a UNION mixes them.
	key, other := g.one(types...), g.one(types...)
	return fmt.Sprintf("CREATE TABLE a (k %s, j %[1]s, n); CREATE TABLE b (k %[1]s NOT NULL PRIMARY KEY, j %[1]s, n INTEGER)%s; CREATE TABLE c (k %[3]s, j %[3]s, n REAL)",
		key, g.one("", " WITHOUT ROWID"), other)
}

func (g *queryMaker) value() string {
	if g.odd && g.IntN(3) == 0 {
		return g.one("NULL", "'1'", "2.0", "'x'", "'X'", "0.5", "''")
	}
	return g.one("1", "2", "3")
}

func (g *queryMaker) change() string {
	where := fmt.Sprintf(" WHERE %s = %s", g.one("k", "j", "n"), g.value())
	switch g.IntN(10) {
	case 0, 1:
		return "DELETE FROM " + g.table() + where
	case 2, 3:
		return fmt.Sprintf("UPDATE OR IGNORE %s SET %s = %s%s", g.table(), g.one("j", "n"), g.value(), where)
	case 4:
		return g.change() + "; UPDATE OR REPLACE " + g.table() + " SET k = " + g.one("1", "2", "3") + where
	}
	if table := g.table(); table != "b" {
		return fmt.Sprintf("INSERT INTO %s VALUES (%s, %s, %s)", table, g.value(), g.value(), g.value())
	}
	return fmt.Sprintf("REPLACE INTO b VALUES (%s, %s, %s)", g.one("1", "2", "3"), g.value(), g.value())
}

func (g *queryMaker) query() string {
	sql := g.compound(2, nil)
	if g.IntN(10) == 0 {
		return fmt.Sprintf("WITH a AS (%s) %s", strings.ReplaceAll(g.compound(0, nil), " a AS", " c AS"), sql)
	}
	return sql
}

// compound has the columns k, j and n. Outer are the aliases that it can see.
func (g *queryMaker) compound(depth int, outer []string) string {
	sql := g.selection(depth, outer)
	for g.IntN(5) == 0 {
		sql += g.one(" UNION ", " UNION ALL ", " UNION ALL ", " EXCEPT ", " INTERSECT ") + g.selection(depth, outer)
	}
	if g.IntN(12) == 0 {
		sql += " ORDER BY 1, 2, 3 LIMIT " + g.one("1", "2", "1 OFFSET 1")
	}
	return sql
}

func (g *queryMaker) column(aliases []string) string {
	name := g.one("k", "k", "k", "j", "j", "n")
	if g.IntN(25) == 0 {
		return name
	}
	return g.one(aliases...) + "." + name
}

func (g *queryMaker) aggregate(aliases []string) string {
	of := g.one(aliases...) + ".n"
	return g.one("count(*)", "count("+of+")", "sum("+of+")", "sum("+of+") / 2", "total("+of+" * 2)", "avg("+of+")", "max(0 + "+of+")",
		"count(DISTINCT "+of+")", "sum("+g.column(aliases)+" = '1')", "total("+of+" IS NULL)")
}

func (g *queryMaker) from(depth int, outer []string) (sql string, own []string) {
	for len(own) == 0 || len(own) < 3 && g.IntN(4) == 0 {
		g.aliases++
		alias, source := fmt.Sprint("t", g.aliases), g.table()
		if depth > 0 && g.IntN(4) == 0 {
			source = "(" + g.compound(depth-1, outer) + ")"
		}
		source += " AS " + alias
		if len(own) > 0 {
			on := " ON " + g.column([]string{alias}) + g.one(" = ", " = ", " = ", " < ") + g.column(own) + g.one("", "", " AND "+g.column(own)+" > 1")
			source = g.one(" JOIN ", " LEFT JOIN ", ", ") + source + g.one(on, on, on, " USING (k)", " USING (j, k)", "")
		}
		sql, own = sql+source, append(own, alias)
	}
	return " FROM " + sql, own
}

func (g *queryMaker) selection(depth int, outer []string) string {
	from, own := g.from(depth, outer)
	all := append(own[:len(own):len(own)], outer...)
	body := from + g.where(depth, own, outer)
	k, j := g.column(own), g.column(own)
	switch g.IntN(10) {
	case 0, 1:
		having := g.aggregate(own) + g.one(" > ", " = ") + g.one("1", "2", "3")
		return fmt.Sprintf("SELECT %s AS k, %s AS j, %s AS n%s GROUP BY %s HAVING %s", k, g.aggregate(own), g.aggregate(own), body, g.one(k, "1", k+", "+j), having)
	case 2:
		return fmt.Sprintf("SELECT 1 AS k, 2 AS j, %s AS n%s HAVING %s > 2", g.aggregate(own), body, g.aggregate(own))
	case 3:
		if len(own) == 1 {
			return "SELECT *" + body
		}
	case 4:
		return fmt.Sprintf("SELECT %s k, %s j, count(*) OVER (%s) n%s", k, j, g.one("", "PARTITION BY "+j), body)
	}
	return fmt.Sprintf("SELECT %s%s AS k, %s j, %s AS n%s", g.one("", "", "", "DISTINCT "), k, j, g.one(g.column(all), g.column(all)+" + 1"), body)
}

func (g *queryMaker) where(depth int, own, outer []string) string {
	var terms []string
	if outer != nil && g.IntN(6) > 0 {
		terms = append(terms, g.column(own)+" = "+g.column(outer))
	}
	for range g.IntN(3) {
		terms = append(terms, g.condition(depth, append(own[:len(own):len(own)], outer...)))
	}
	if terms == nil {
		return ""
	}
	g.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
	return " WHERE " + strings.Join(terms, g.one(" AND ", " AND ", " AND ", " AND ", " AND NOT ", " OR "))
}

func (g *queryMaker) condition(depth int, aliases []string) string {
	a, b := g.column(aliases), g.column(aliases)
	if depth == 0 || g.IntN(3) == 0 {
		return g.one(a+" = "+b, "("+a+" = "+b+")", a+" != "+b, a+" > 1", a+" = 2", a+" IS NULL", a+" IS NOT NULL", a+" IS "+b, "1 BETWEEN 0 AND "+a+" = "+b)
	}
	from, own := g.from(depth-1, aliases)
	switch g.IntN(4) {
	case 0:
		return g.one("", "NOT ") + "EXISTS (" + g.compound(depth-1, aliases) + ")"
	case 1:
		in := a + g.one(" IN ", " NOT IN ", " NOT IN ") + "(SELECT " + g.column(own) + from + g.where(depth-1, own, nil) + ")"
		return g.one(in, in, in, "("+in+") IS NULL", "1 + "+in, a+" IS NOT NULL AND "+in, "2 IS NOT "+in)
	}
	return fmt.Sprintf("(SELECT %s%s%s) %s %s", g.aggregate(own), from, g.where(depth-1, own, aliases), g.one("=", ">", "!="), g.one(a, "1", "2"))
}
