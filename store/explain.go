package store

import (
	"math"
	"slices"
	"strings"
)

// queryPlan is how SQLite would run a statement, with its triggers, views and foreign keys.
type queryPlan struct {
	// steps are the lines of EXPLAIN QUERY PLAN.
	steps []string
	// loops counts those of the program. A look-up by IN reads like one by =, and shows only as one more loop.
	loops int
}

// openPlanner opens a database with the schema of c and no rows. Without statistics, SQLite plans alike in both.
func (c *conn) openPlanner() (*conn, *Error) {
	objects, err := c.query(`SELECT sql FROM (SELECT * FROM sqlite_schema UNION ALL SELECT * FROM sqlite_temp_schema)
		WHERE sql IS NOT NULL AND name <> 'sqlite_sequence' AND NOT (`+isAddedIndex+`)`, "", trusted, math.MaxInt)
	if err != nil {
		return nil, err
	}
	planner, err := openMemory()
	if err != nil {
		return nil, err
	}
	planner.explainTriggers()
	for _, object := range objects {
		if err := planner.script(object[0].String(), trusted); err != nil {
			planner.close()
			return nil, err
		}
	}
	return planner, nil
}

// explain gives the empty plan for SQL that does not compile.
func (c *conn) explain(sql string) (plan queryPlan) {
	const opcode = 1
	plan.steps = c.steps(sql)
	for _, op := range c.listing("EXPLAIN "+sql, opcode) {
		if op == "Next" || op == "Prev" {
			plan.loops++
		}
	}
	return plan
}

func (c *conn) steps(sql string) (steps []string) {
	const detail = 3
	for _, step := range c.listing("EXPLAIN QUERY PLAN "+sql, detail) {
		// Whether an index covers the query does not change the order of its rows.
		steps = append(steps, strings.Replace(step, " USING COVERING INDEX ", " USING INDEX ", 1))
	}
	return steps
}

// listing is one column of an EXPLAIN. That is compiled anew each time, as it does not notice a change of schema.
func (c *conn) listing(sql string, column int) (texts []string) {
	s, _, err := c.prepare(sql, trusted, false)
	if err != nil {
		return nil
	}
	defer s.close()
	if c.run(s, "", trusted) != nil {
		return nil
	}
	for _, row := range c.decodeRows(s, math.MaxInt) {
		texts = append(texts, row[column].String())
	}
	return texts
}

// scans counts the steps that pass over a whole table, if only to index it.
func (p queryPlan) scans() (n int) {
	for _, step := range p.steps {
		if strings.HasPrefix(step, "SCAN ") || strings.Contains(step, " USING AUTOMATIC ") || isBareSearch(step) {
			n++
		}
	}
	return n
}

// isBareSearch says that a step scans for a min() or a max().
func isBareSearch(step string) bool {
	return strings.HasPrefix(step, "SEARCH ") && !strings.Contains(step, " USING ")
}

// uses counts the steps that go through an index.
func (p queryPlan) uses(x index) (n int) {
	for _, step := range p.steps {
		if strings.Contains(step, " USING INDEX "+x.name+" (") {
			n++
		}
	}
	return n
}

// keepsOrder says that the plan meets the same rows in the same order as one without the indexes:
// it differs only where it looks one value up in place of a scan.
func (p queryPlan) keepsOrder(plain queryPlan, indexes []index) bool {
	return p.loops == plain.loops && slices.EqualFunc(p.steps, plain.steps, func(step, was string) bool {
		return step == was || slices.ContainsFunc(indexes, func(x index) bool { return x.replaces(step, was) })
	})
}

// replaces says that a step looks one value up in the index, where it was a scan in the order that the index keeps.
func (x index) replaces(step, was string) bool {
	walk := ""
	if x.within != "" {
		walk = " USING INDEX " + x.within
	}
	search := strings.Replace(step, " USING INDEX "+x.name+" ("+x.column+"=?)", walk, 1)
	return search == was || strings.Replace(search, "SEARCH ", "SCAN ", 1) == was
}
