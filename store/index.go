package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// index is one that this package adds, so that SQL which looks rows up by a column need not scan for them.
type index struct {
	name, table, column string
	// within is the index whose order it keeps among the rows of one value, or empty for the table's own order.
	within string
	// keys is what it sorts by, as SQL.
	keys string
	// variety is how many different values a sample of the column has.
	variety int64
}

const (
	// isAddedIndex picks those indexes from sqlite_schema.
	isAddedIndex = "type = 'index' AND substr(name, 1, length('" + ownPrefix + "')) = '" + ownPrefix + "'"
	// A table with fewer rows than fewestIndexed is as quickly scanned. sampledRows is how many tell a column's variety.
	fewestIndexed, sampledRows = 64, 2000
)

// create makes a partial index, since SQLite then uses it only to compare the column, and never to sort or to scan.
func (x index) create() string {
	return fmt.Sprintf("CREATE INDEX %s ON %s (%s) WHERE %s IS NOT NULL;", x.name, quote(x.table), x.keys, quote(x.column))
}

// workload is a statement for which indexes are chosen.
type workload struct {
	sql string
	// anyOrder says that it may meet its rows in another order.
	anyOrder bool
	// dice says that it calls random(), perhaps for each row that it passes over, so that its plan must stay.
	dice bool
	// plain is its plan without added indexes, and best that with those chosen so far.
	plain, best queryPlan
}

// chooseIndexes finds indexes that spare the statements some scans, and change nothing else about any of them. The most selective go first.
func (c *conn) chooseIndexes(loads []workload) (chosen []index, err *Error) {
	candidates, err := c.candidateIndexes()
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	planner, err := c.openPlanner()
	if err != nil {
		return nil, err
	}
	defer planner.close()
	for i := range loads {
		plan := planner.explain(loads[i].sql)
		loads[i].plain, loads[i].best = plan, plan
	}
	for _, x := range candidates {
		tried := append(slices.Clone(chosen), x)
		if err := planner.setIndexes(tried); err != nil {
			return nil, err
		}
		if planner.improves(loads, tried) {
			chosen = tried
		}
	}
	return chosen, nil
}

// improves says that the last of the indexes helps some statement and harms none. If so, it notes their new plans.
func (c *conn) improves(loads []workload, indexes []index) bool {
	helped := func(load workload) bool {
		return load.best.scans() > 0 && c.explain(load.sql).scans() < load.best.scans()
	}
	if !slices.ContainsFunc(loads, helped) {
		return false
	}
	plans := make([]queryPlan, len(loads))
	for i, load := range loads {
		if plans[i] = c.explain(load.sql); !load.accepts(plans[i], indexes) {
			return false
		}
	}
	for i := range loads {
		loads[i].best = plans[i]
	}
	return true
}

// accepts says that a plan gives the statement's result, and is no worse than its best so far.
func (w workload) accepts(plan queryPlan, indexes []index) bool {
	displaced := func(x index) bool { return plan.uses(x) < w.best.uses(x) }
	switch {
	case slices.ContainsFunc(indexes, displaced), plan.scans() > w.best.scans():
		return false
	case w.dice:
		return slices.Equal(plan.steps, w.plain.steps)
	}
	return w.anyOrder || plan.keepsOrder(w.plain, indexes)
}

// candidateIndexes has each column of the large tables, in each order in which a scan may meet the rows.
func (c *conn) candidateIndexes() (candidates []index, err *Error) {
	columns, err := c.query(`
		SELECT t.name, c.name, '', '' FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' AND t.name <> 'sqlite_sequence'
		UNION ALL
		SELECT tbl_name, c.name, i.name, (
			SELECT group_concat(format(', "%w" COLLATE "%w" %s', k.name, k.coll, iif(k."desc", 'DESC', 'ASC')), '' ORDER BY k.seqno)
			FROM pragma_index_xinfo(i.name) k WHERE k."key")
		FROM (SELECT * FROM sqlite_schema WHERE type = 'index' AND NOT (`+isAddedIndex+`)) i, pragma_index_info(i.name) c
		WHERE c.seqno > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name) WHERE name IS NULL)`, "", trusted, math.MaxInt)
	if err != nil {
		return nil, err
	}
	for _, row := range columns {
		x := index{table: row[0].String(), column: row[1].String(), within: row[2].String()}
		x.keys = quote(x.column) + row[3].String()
		x.name = fmt.Sprintf("%s%x", ownPrefix, HashOf(x.create()).A)
		sample := fmt.Sprintf("SELECT count(*), count(DISTINCT v) FROM (SELECT %s AS v FROM %s LIMIT %d)", quote(x.column), quote(x.table), sampledRows)
		counts, err := c.query(sample, "", trusted, 1)
		if err != nil {
			return nil, err
		}
		if x.variety = counts[0][1].Int(); counts[0][0].Int() >= fewestIndexed {
			candidates = append(candidates, x)
		}
	}
	slices.SortStableFunc(candidates, func(a, b index) int { return cmp.Compare(b.variety, a.variety) })
	return candidates, nil
}

func sameIndexes(a, b []index) bool {
	return slices.EqualFunc(a, b, func(x, y index) bool { return x.name == y.name })
}

// setIndexes replaces the added indexes.
func (c *conn) setIndexes(indexes []index) *Error {
	old, err := c.query("SELECT name FROM sqlite_schema WHERE "+isAddedIndex, "", trusted, math.MaxInt)
	if err != nil {
		return err
	}
	var sql strings.Builder
	for _, name := range old {
		fmt.Fprintf(&sql, "DROP INDEX %s;", name[0])
	}
	// Of two that look equally good, SQLite takes the later.
	for _, x := range slices.Backward(indexes) {
		sql.WriteString(x.create())
	}
	return c.script(sql.String(), trusted)
}
