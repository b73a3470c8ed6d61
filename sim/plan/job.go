package plan

import (
	"iter"
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// sagaColumn names the saga that a job's row publishes its events for.
const sagaColumn = "saga"

func (c *compiler) jobs() {
	def := &Definition{Index: len(c.Definitions), InPlay: true}
	for i := range c.Scenario.Model.Jobs {
		c.Jobs = append(c.Jobs, c.job(def, &c.Scenario.Model.Jobs[i]))
	}
}

func (c *compiler) job(def *Definition, job *scenarios.Job) *Action {
	a := c.action(def, job.Name, job.Service)
	a.Job, a.Do.MustSucceed = job, true
	known := len(c.mistakes)
	a.Do.SQL = c.compile("job "+job.Name, a.Node.Schema, scenarios.SQL{}, job.Do, len(job.Emit) > 0)
	switch q := a.Do.SQL; {
	case q == nil && len(c.mistakes) == known && a.Node.Schema != nil:
		c.fail(job.Do.Pos, "job "+job.Name+" has no SQL to run")
	case q == nil:
	case len(job.Emit) > 0 && !slices.ContainsFunc(q.Tx.Statements, namesSaga):
		c.fail(q.Pos(), q.What+": to `emit`, it must return rows with a column `saga`, as in SELECT id AS saga or RETURNING id AS saga")
	default:
		c.checkJobParams(q)
	}
	return a
}

func namesSaga(st *store.Statement) bool { return store.IndexOfName(st.Columns, sagaColumn) >= 0 }

func (c *compiler) checkJobParams(q *SQL) {
	for i, name := range q.Tx.Params {
		if q.params[i] != nowVar {
			part, offset := q.Tx.Locate(name)
			c.fail(within(q.texts[part], offset), q.What+": a job belongs to no saga, so it has no :"+name+"; it has :now, and what its earlier statements return")
		}
	}
}

// JobSaga stands for the saga that jobs do not have.
func (p *Plan) JobSaga() *Saga {
	return &Saga{Index: -1, Definition: p.Jobs[0].Definition, Input: &Vars{cells: make([]cell, len(p.Vars))}}
}

// Emitted yields the rows of a job that name a saga: each one's id, and a way to add its columns to that saga's variables.
func (q *SQL) Emitted(res *store.Result) iter.Seq2[store.Value, func(*Vars) *Vars] {
	return func(yield func(store.Value, func(*Vars) *Vars) bool) {
		for i, st := range q.Tx.Statements {
			column := store.IndexOfName(st.Columns, sagaColumn)
			if column < 0 {
				continue
			}
			for _, row := range res.Rows(i) {
				if !yield(row.At(column), func(v *Vars) *Vars { return v.withRow(q, st, row) }) {
					return
				}
			}
		}
	}
}

func (v *Vars) withRow(q *SQL, st *store.Statement, row store.Row) *Vars {
	next := v.clone()
	for column, name := range st.Columns {
		if output := store.IndexOfName(q.Tx.Outputs, name); output >= 0 {
			next.set(q.outputs[output], row.At(column))
		}
	}
	return next
}
