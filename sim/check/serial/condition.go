package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// spread is the rows that a replay gets from a saga's `for_each`.
type spread struct {
	saga int32
	each *plan.Each
	rows []store.Row
}

// holds says that a step is not passed over: it has its row, and its `when` is true.
func (r *replay) holds(c *Commit) bool {
	step, anew := c.Work.Action, c.standsIn
	// Such a `when` is only asked once the signal has come.
	missed := c.Rejected && step.Await != nil && !step.WhenFirst
	if c.Work != step.Do || !step.Conditional() || missed {
		return true
	}
	if r.rolledBack(c) {
		return false
	}
	if s := r.spreadOf(c); s != nil {
		if step.Row >= len(s.rows) {
			return false
		}
		r.noteRow(c, s.rows[step.Row])
		anew = true
	}
	if step.When == nil {
		return anew || !c.Skipped
	}
	real := r.bind(c, step.When)
	args, _ := r.inform(c, step.When, real)
	if args == real && !anew {
		return !c.Skipped
	}
	return r.world.True(step.When, args)
}

// rolledBack says that a step would leave nothing if it ran, as its saga aborts before any commits.
func (r *replay) rolledBack(c *Commit) bool {
	return c.Skipped && r.plan.Atomic() && !c.Work.Action.Node.External && r.saga(c.Saga).Outcome != scenarios.Completed
}

// spreadOf asks a step's `for_each` at its first row. It gives nil if the rows are those of the run.
func (r *replay) spreadOf(c *Commit) *spread {
	step := c.Work.Action
	if step.Each == nil {
		return nil
	}
	if step.Row == 0 {
		real := r.bind(c, step.Each.Query)
		if args, _ := r.inform(c, step.Each.Query, real); args != real {
			r.spreads = append(r.spreads, spread{c.Saga, step.Each, r.world.Rows(step.Each.Query, args)})
		}
	}
	return r.knownSpread(c)
}

func (r *replay) knownSpread(c *Commit) *spread {
	if i := slices.IndexFunc(r.spreads, func(s spread) bool { return s.saga == c.Saga && s.each == c.Work.Action.Each }); i >= 0 {
		return &r.spreads[i]
	}
	return nil
}

func (r *replay) noteRow(c *Commit, row store.Row) {
	query := c.Work.Action.Each.Query
	for output, variable := range query.Outputs() {
		_, column := query.Tx.Source(output)
		r.define(c, &answer{variable: variable, value: row.At(column)})
	}
}

// furtherRows lists those of a `for_each` that only this replay has, if a commit is of the last that the run had.
func (r *replay) furtherRows(c *Commit) []*plan.Action {
	step, s := c.Work.Action, r.knownSpread(c)
	if s == nil || c.Work != step.Do {
		return nil
	}
	rows := step.Each.Rows[:min(len(s.rows), len(step.Each.Rows))]
	if count, _ := step.Each.Count(c.Vars); count == 0 && c.Rejected || step.Row+1 < count || step.Row >= len(rows) {
		return nil
	}
	return rows[step.Row+1:]
}
