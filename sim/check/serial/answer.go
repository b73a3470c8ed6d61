package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// answer is a variable as a replay has defined it.
type answer struct {
	by *Commit
	// turn is nil unless SQL has returned it, as that output.
	turn             *turn
	output, variable int
	// real is its value in the run, or empty if the run did not define it there.
	real, value store.Value
	// generated says that it is a number that SQLite gave to a row.
	generated bool
}

func (r *replay) define(c *Commit, a *answer) {
	a.by = c
	r.answers[c.Saga] = append(r.answers[c.Saga], a)
}

func (r *replay) noteOutputs(u *turn) {
	for i, variable := range u.Work.SQL.Outputs() {
		a := &answer{turn: u, output: i, variable: variable, real: u.output(i), value: u.result.Output(i), generated: u.generates(i)}
		if r.held != nil {
			a.value = r.held(a)
		}
		u.gives = append(u.gives, a)
		r.define(u.Commit, a)
	}
}

// withholdOutputs has the variables that a commit returned in the run stay as they were.
func (r *replay) withholdOutputs(c *Commit) {
	if c.Result == nil || c.Result.Refused() {
		return
	}
	for i, variable := range c.Work.SQL.Outputs() {
		r.withhold(c, variable, c.output(i))
	}
}

func (r *replay) withhold(c *Commit, variable int, real store.Value) {
	value := r.saga(c.Saga).Input.Value(variable)
	for _, a := range r.answers[c.Saga] {
		if a.variable == variable {
			value = a.value
		}
	}
	r.define(c, &answer{variable: variable, real: real, value: value})
}

// noteCatch defines the variable of a step's `catch`. Among the rows of a `for_each`, one refusal is enough.
func (r *replay) noteCatch(c *Commit) {
	step := c.Work.Action
	if step.Catch == "" || c.Work != step.Do || !r.strays(c.Saga) {
		return
	}
	f := r.flow(c.Saga)
	caught := slices.ContainsFunc(step.Rows(), func(row *plan.Action) bool { return f.first[row.Do.Index] == refused })
	r.define(c, &answer{variable: store.IndexOfName(r.plan.Vars, step.Catch), value: store.Bool(caught)})
}

// bind makes the arguments of SQL that a commit has none for, from all that its saga had been told by then.
func (r *replay) bind(c *Commit, q *plan.SQL) store.Args {
	s := r.saga(c.Saga)
	vars := s.Input
	for _, o := range s.Commits {
		// Its own variables have what a signal or a `catch` has brought, but also what it has returned.
		if o.Seq < c.Seq || o == c && (c.verdict() != succeeded || c.Work.SQL == nil || !c.Work.SQL.Informs(q)) {
			vars = vars.Merge(o.Vars)
		}
	}
	return q.Bind(r.signalled(c, vars), s.ID, c.At, plan.NoDice)
}

// inform replaces each argument that came from an answer by what that answer is here.
func (r *replay) inform(c *Commit, q *plan.SQL, args store.Args) (store.Args, []*answer) {
	takes := make([]*answer, len(q.Params()))
	for i, variable := range q.Params() {
		if takes[i] = r.source(c, variable, args.Values.At(i)); takes[i] != nil {
			args.Values = args.Values.With(i, takes[i].value)
		}
	}
	return args, takes
}

// source finds the answer from which a commit has a value, or nil. That is the latest, unless an earlier one is meant for it.
func (r *replay) source(c *Commit, variable int, real store.Value) (latest *answer) {
	for _, a := range slices.Backward(r.answers[c.Saga]) {
		switch {
		case a.variable != variable || a.real != "" && a.real != real:
		case a.meantFor(c):
			return a
		case latest == nil:
			latest = a
		}
	}
	return latest
}

// meantFor says that an answer has come with a handler's event, or is from the step that a commit undoes or confirms.
func (a *answer) meantFor(c *Commit) bool {
	if c.Work.Action.Handler == nil {
		return c.Work.Phase == scenarios.Do || a.by.Work.Action == c.Work.Action
	}
	return !c.standsIn && a.by.verdict() == succeeded && a.by.Vars.Agrees(c.Vars, a.variable)
}

// generates says that an output is the number that SQLite gave to a row which the turn inserted.
func (u *turn) generates(output int) bool {
	tx, value := u.Work.SQL.Tx, u.result.Output(output)
	statement, _ := tx.Source(output)
	st := tx.Statements[statement]
	return slices.ContainsFunc(u.result.Changes, func(c store.Change) bool {
		named := c.Table.Serial >= 0 && st.Access[c.Table.Index].Returned.Has(c.Table.Serial) && st.Verb == store.Insert
		return c.Old == "" && (named || tx.AsksRowid()) && c.New.At(0) == value
	})
}
