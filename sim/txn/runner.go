package txn

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/store"
)

// runner runs a saga's SQL in any state, and commits nothing.
type runner struct {
	// Budget is what all of a run's SQL draws on.
	Budget store.Budget

	plan     *plan.Plan
	kernel   *kernel.Kernel
	registry *saga.Registry
	dbs      []*store.DB
	// pure has no tables, for `when`. It is opened on demand.
	pure *store.DB
	// log is nil unless somebody inspects the run.
	log *Log
}

// Bind makes the arguments of some SQL of a saga's work, as it would run now.
func (r *runner) Bind(s *plan.Saga, work *plan.Work, q *plan.SQL, vars *plan.Vars) store.Args {
	dice := func() uint64 {
		if work.Action.Job != nil {
			return r.plan.Roll(work.Key, uint64(r.kernel.Now()))
		}
		return r.plan.Roll(s.Key(), work.Key, uint64(r.registry.Requests(s.Index, work)))
	}
	return q.Bind(vars, s.ID, r.kernel.SQLTime(), dice)
}

// Holds works out a step's `when`.
func (r *runner) Holds(s *plan.Saga, step *plan.Action, vars *plan.Vars) bool {
	db := r.Pure()
	return db != nil && !r.executeFor(s, step, db, db.Root(), step.When, r.Bind(s, step.Do, step.When, vars)).Refused()
}

// Due says whether a step is to run: it has its row, and its `when` holds. It adds the rows of its `for_each` to the variables.
func (r *runner) Due(s *plan.Saga, step *plan.Action, vars *plan.Vars) (*plan.Vars, bool) {
	if each := step.Each; each != nil {
		vars = r.Spread(s, each, vars)
		if count, _ := each.Count(vars); step.Row >= count {
			return vars, false
		}
	}
	return vars, step.When == nil || r.Holds(s, step, vars)
}

// Spread adds the rows of a `for_each` to variables that do not have them yet.
func (r *runner) Spread(s *plan.Saga, each *plan.Each, vars *plan.Vars) *plan.Vars {
	if _, asked := each.Count(vars); asked || r.Pure() == nil {
		return vars
	}
	res := r.executeFor(s, each.Rows[0], r.pure, r.pure.Root(), each.Query, r.Bind(s, each.Rows[0].Do, each.Query, vars))
	if res.Refused() {
		return vars
	}
	spread, err := each.Spread(vars, res)
	if err != nil {
		r.kernel.Fail(err)
	}
	return spread
}

// True works out a condition that reads no table.
func (r *runner) True(condition *plan.SQL, args store.Args) bool {
	db := r.Pure()
	return db != nil && !r.execute(db, db.Root(), condition, args).Refused()
}

// Rows works out a query that reads no table.
func (r *runner) Rows(query *plan.SQL, args store.Args) []store.Row {
	db := r.Pure()
	if db == nil {
		return nil
	}
	// It has not run with these variables, so a failure is no mistake.
	res, err := db.Run(db.Root(), query.Tx, args)
	if err != nil || res.Refused() {
		return nil
	}
	return res.Rows(0)
}

// Pure is the database without tables. It is nil if it cannot be opened, which stops the run.
func (r *runner) Pure() *store.DB {
	if r.pure == nil {
		db, err := r.plan.Pure().Open()
		if err != nil {
			r.kernel.Fail(err)
			return nil
		}
		db.Charge(&r.Budget)
		db.Remember()
		r.pure = db
	}
	return r.pure
}

// execute runs SQL in a state. A failure that is no refusal is a mistake in the model, and stops the run.
func (r *runner) execute(db *store.DB, data *store.State, q *plan.SQL, args store.Args) *store.Result {
	res, err := db.Run(data, q.Tx, args)
	if err != nil {
		r.kernel.Fail(scenarios.Mistakes{q.Blame(err)})
		return &store.Result{Next: data, Refusal: err.Error()}
	}
	return res
}

// executeFor is execute where a saga's action is being tried, and not only weighed against others.
func (r *runner) executeFor(s *plan.Saga, a *plan.Action, db *store.DB, data *store.State, q *plan.SQL, args store.Args) *store.Result {
	if r.log != nil {
		r.log.noteRun(s, a, q, db, data, args)
	}
	return r.execute(db, data, q, args)
}

// waits says whether a work's `wait` is not yet true.
func (r *runner) waits(s *plan.Saga, work *plan.Work, data *store.State, vars *plan.Vars) bool {
	a := work.Action
	if a.Wait == nil || work.Phase != scenarios.Do {
		return false
	}
	return r.executeFor(s, a, r.dbs[a.Node.ID], data, a.Wait, r.Bind(s, work, a.Wait, vars)).Refused()
}

// run tries a work's SQL in a state of its service.
func (r *runner) run(s *plan.Saga, work *plan.Work, data *store.State, vars *plan.Vars) (t Txn) {
	t.Saga, t.Work, t.DB, t.Before, t.Vars = s, work, r.dbs[work.Action.Node.ID], data, vars
	if work.SQL != nil {
		t.Args = r.Bind(s, work, work.SQL, vars)
		t.Result = r.executeFor(s, work.Action, t.DB, data, work.SQL, t.Args)
		t.Vars = vars.With(work.SQL, t.Result)
	}
	return t
}

// replay runs parts in turn, and gives the state that they leave. A part without SQL has no result.
func (r *runner) replay(db *store.DB, data *store.State, parts []part) (*store.State, []*store.Result) {
	results := make([]*store.Result, len(parts))
	for i, p := range parts {
		if p.work.SQL != nil {
			results[i] = r.execute(db, data, p.work.SQL, p.args)
			data = results[i].Next
		}
	}
	return data, results
}
