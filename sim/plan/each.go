package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// MaxComputedRows is the most rows of a `for_each` whose query takes more than the saga's inputs.
const MaxComputedRows = 20

// Each is the `for_each` of a step. Every row that it can give is a step of its own, and those that it does not give are passed over.
type Each struct {
	Query *SQL
	// Rows are those steps.
	Rows []*Action
	// count is the variable that holds how many rows the query gave, and cells has those of each row's columns.
	count int
	cells [][]int
}

// eaches has an entry for each of a saga's steps, which is nil without `for_each`.
func (c *compiler) eaches(s *Definition, model *scenarios.Saga) []*Each {
	eaches := make([]*Each, len(model.Steps))
	var computed []*Each
	room := scenarios.MaxSteps - len(model.Steps)
	for i := range model.Steps {
		q := c.eachQuery(&model.Steps[i])
		if q == nil {
			continue
		}
		rows, known := c.mostRows(s, model, q)
		eaches[i] = &Each{Query: q, count: c.private(q.What), cells: make([][]int, max(1, rows))}
		if !known {
			computed = append(computed, eaches[i])
		}
		if room -= max(0, rows-1); room < 0 {
			c.fail(q.Pos(), fmt.Sprintf("%s: with these %d rows, saga %s is past the limit of %d steps", q.What, rows, s.Name, scenarios.MaxSteps))
			return make([]*Each, len(model.Steps))
		}
	}
	for _, each := range computed {
		each.cells = make([][]int, min(1+room/len(computed), MaxComputedRows))
	}
	return eaches
}

func (c *compiler) eachQuery(step *scenarios.Step) *SQL {
	what := "step " + step.Name + ", for_each (which sees variables and no tables)"
	q := c.compile(what, c.pure, scenarios.SQL{}, step.ForEach, true)
	if q == nil {
		return nil
	}
	if len(q.Tx.Statements) > 1 {
		c.fail(q.Pos(), what+": this must be one query")
		return nil
	}
	q.What = "step " + step.Name + ", for_each"
	return q
}

// mostRows is the most that a query gives for any saga that the scenario starts, if the inputs alone decide that.
func (c *compiler) mostRows(s *Definition, model *scenarios.Saga, q *SQL) (most int, known bool) {
	if !s.InPlay {
		return 0, true
	}
	db, err := c.pure.Open()
	if err != nil {
		return 0, false
	}
	defer db.Close()
	db.Charge(&c.budget)
	db.Remember()
	if q.Clock() || q.Tx.Random() || slices.ContainsFunc(q.Tx.Params, func(name string) bool { return c.changes(s, model, name) }) {
		return 0, false
	}
	for _, start := range c.Scenario.Starts {
		if start.Saga != s.Name {
			continue
		}
		all, known := argumentsOf(q, start.Input)
		if !known {
			return 0, false
		}
		for _, values := range all {
			// SQL that fails is blamed if a run comes to it.
			if res, err := db.Run(db.Root(), q.Tx, store.Args{Values: values}); err == nil {
				most = max(most, len(res.Rows(0)))
			}
		}
	}
	return most, true
}

// changes says that a variable is no input, or that something may give it another value.
func (c *compiler) changes(s *Definition, model *scenarios.Saga, name string) bool {
	defines := func(step scenarios.Step) bool {
		return store.MayReturn(step.Do.Text, name) || store.MayReturn(step.ForEach.Text, name) || strings.EqualFold(step.Catch, name)
	}
	return store.IndexOfName(s.Inputs, name) < 0 || store.IndexOfName(s.SignalInputs(), name) >= 0 || slices.ContainsFunc(model.Steps, defines)
}

// argumentsOf lists those that a query can get from some inputs, unless they are too many.
func argumentsOf(q *SQL, inputs []scenarios.Input) (all []store.Row, known bool) {
	all = []store.Row{""}
	for _, name := range q.Tx.Params {
		in := inputs[slices.IndexFunc(inputs, func(in scenarios.Input) bool { return store.SameName(in.Name, name) })]
		values := in.Pick
		if !in.Drawn() {
			values = []scenarios.Value{in.Value}
		}
		if in.Ranged || len(all)*len(values) > scenarios.MaxCombinations {
			return nil, false
		}
		var longer []store.Row
		for _, row := range all {
			for _, v := range values {
				longer = append(longer, row+store.RowOf(Value(v)))
			}
		}
		all = longer
	}
	return all, true
}

// private adds a variable that no SQL can name.
func (c *compiler) private(name string) int {
	c.Vars = append(c.Vars, privateMark+name)
	return len(c.Vars) - 1
}

// unroll makes a step the first of its rows, and has next add the others.
func (c *compiler) unroll(first *Action, each *Each, next func(before *Action) *Action) {
	when, wait, do, undo, confirm := first.When, first.Wait, first.Do.SQL, first.Undo.SQL, first.Confirm.SQL
	a := first
	for row := range each.cells {
		if row > 0 {
			a = next(a)
			a.Do.Key += uint64(row)
		}
		a.Each, a.Row, each.Rows = each, row, append(each.Rows, a)
		own := map[int]int{}
		var copies []copying
		for _, v := range each.Query.outputs {
			own[v] = c.private(c.Vars[v])
			each.cells[row], copies = append(each.cells[row], own[v]), append(copies, copying{own[v], v})
		}
		a.When, a.Wait, a.Do.SQL = when.taking(own), wait.taking(own), do.taking(own)
		a.Do.slots, a.Undo.slots, a.Confirm.slots = maps.Clone(own), own, own
		if do != nil {
			// The next row returns the same variables, and this one's undo needs its own.
			for _, v := range do.outputs {
				own[v] = c.private(c.Vars[v])
			}
			copies = slices.DeleteFunc(copies, func(cp copying) bool { return slices.Contains(do.outputs, cp.to) })
			for _, v := range do.outputs {
				copies = append(copies, copying{v, own[v]})
			}
			a.Do.SQL.copies = copies
		}
		a.Undo.SQL, a.Confirm.SQL = undo.taking(own), confirm.taking(own)
	}
}

// taking is the same SQL, with other variables in the place of some that it takes.
func (q *SQL) taking(own map[int]int) *SQL {
	if q == nil {
		return nil
	}
	twin := *q
	twin.slots = slices.Clone(q.params)
	for i, v := range q.params {
		if slot, ok := own[v]; ok {
			twin.slots[i] = slot
		}
	}
	return &twin
}

// Count is how many rows the query has given, if it has been asked.
func (e *Each) Count(v *Vars) (rows int, asked bool) {
	count := v.cells[e.count].value
	if count == "" {
		return 0, false
	}
	return int(count.Int()), true
}

// Spread adds the rows of the query to the variables. The error is scenarios.Mistakes.
func (e *Each) Spread(v *Vars, res *store.Result) (*Vars, error) {
	rows := res.Rows(0)
	if len(rows) > len(e.Rows) {
		cause := fmt.Sprintf("%s: these %d rows are past the limit of %d for a query that takes more than inputs", e.Query.What, len(rows), len(e.Rows))
		return v, scenarios.Mistakes{{Pos: e.Query.Pos(), Cause: cause}}
	}
	next := v.clone()
	next.set(e.count, store.Int(int64(len(rows))))
	for i, row := range rows {
		for output, slot := range e.cells[i] {
			_, column := e.Query.Tx.Source(output)
			next.set(slot, row.At(column))
		}
	}
	return next, nil
}

// Rows lists those of a step's `for_each`, or else the step alone.
func (a *Action) Rows() []*Action {
	if a.Each == nil {
		return []*Action{a}
	}
	return a.Each.Rows
}

// Unused has a bit for each further row of the step that its `for_each` has not given.
func (a *Action) Unused(v *Vars) (steps uint64) {
	if a.Each == nil {
		return 0
	}
	if count, asked := a.Each.Count(v); asked {
		for _, row := range a.Each.Rows[max(1, count):] {
			steps |= row.Bit()
		}
	}
	return steps
}
