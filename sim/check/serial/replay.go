package serial

import (
	"cmp"
	"maps"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// replay is one running of the commits on trial, in some order. Each takes its variables from the answers of this replay.
type replay struct {
	*trial
	data  map[plan.NodeID]*store.State
	turns []*turn
	// refused are the commits that would not go through here, though they had to.
	refused []*Commit
	// stops are the others that would not, whose sagas abort anyway.
	stops []stop
	// answers has those of each saga, oldest first.
	answers map[int32][]*answer
}

// turn is a commit that has run again.
type turn struct {
	*Commit
	before *store.State
	args   store.Args
	result *store.Result
	// takes has, for each argument, the answer that gave it, or nil. Gives has one for each output.
	takes, gives []*answer
	// edited is worked out on demand.
	edited []edit
}

// answer is a variable that a turn has defined.
type answer struct {
	turn             *turn
	output, variable int
	// real is its value in the run, or empty if the run did not define it there.
	real, value store.Value
	// generated says that it is a number that SQLite gave to a row.
	generated bool
}

// play runs commits from the base. Held, if it is not nil, may put another value in the place of each answer.
func (t *trial) play(commits []*Commit, held func(*answer) store.Value) *replay {
	r := &replay{trial: t, data: maps.Clone(t.start), answers: map[int32][]*answer{}}
	for _, c := range commits {
		u := r.run(c)
		if u == nil {
			continue
		}
		for i, variable := range c.Work.SQL.Outputs() {
			a := &answer{turn: u, output: i, variable: variable, value: u.result.Output(i), generated: u.generates(i)}
			if c.Result != nil {
				a.real = c.Result.Output(i)
			}
			if held != nil {
				a.value = held(a)
			}
			u.gives, r.answers[c.Saga] = append(u.gives, a), append(r.answers[c.Saga], a)
		}
	}
	return r
}

// run gives a commit's turn, or nil if it has none here.
func (r *replay) run(c *Commit) *turn {
	if !r.due(c) {
		return nil
	}
	u, through := r.try(c, r.data[c.service()])
	// What it needs may have been a job's doing, and a job may run at any moment.
	if !through {
		if polled := r.afterJobs(c); polled != nil {
			u, through = r.try(c, polled)
		}
	}
	if !through {
		r.refuse(c)
		return nil
	}
	if u != nil {
		r.data[c.service()], r.turns = u.result.Next, append(r.turns, u)
	}
	return u
}

// try runs a commit on some data. One without SQL has no turn.
func (r *replay) try(c *Commit, before *store.State) (u *turn, through bool) {
	if wait := c.wait(); wait != nil {
		args, _ := r.inform(c, wait, r.bind(c, wait))
		if res := r.ask(c, before, wait.Tx, args); res == nil || res.Refused() {
			return nil, false
		}
	}
	if c.Work.SQL == nil {
		return nil, true
	}
	u = &turn{Commit: c, before: before, args: c.Args}
	if c.Skipped {
		u.args = r.bind(c, c.Work.SQL)
	}
	u.args, u.takes = r.inform(c, c.Work.SQL, u.args)
	u.result = r.ask(c, before, c.Work.SQL.Tx, u.args)
	return u, u.result != nil && !u.result.Refused()
}

// afterJobs is the data of a commit's service once each of its jobs has run, or nil if they change nothing.
func (r *replay) afterJobs(c *Commit) (after *store.State) {
	for _, job := range r.plan.Jobs {
		if q := job.Do.SQL; job.Node.ID == c.service() {
			res := r.ask(c, cmp.Or(after, r.data[c.service()]), q.Tx, q.Bind(nil, "", c.At, plan.NoDice))
			if res != nil && !res.Refused() && res.Altered {
				after = res.Next
			}
		}
	}
	return after
}

// due says whether a commit is to run: an undo if its do has, and a step if its `when` holds.
func (r *replay) due(c *Commit) bool {
	a := c.Work.Action
	if undone := c.Work.Compensates(); undone != nil {
		return !r.passedOver(c.Saga, undone)
	}
	switch {
	case slices.ContainsFunc(r.stops, c.cutBy):
		return false
	case c.Work.Phase == scenarios.Confirm:
		return !r.passedOver(c.Saga, a)
	case a.When == nil:
		return true
	}
	real := r.bind(c, a.When)
	args, _ := r.inform(c, a.When, real)
	if args == real {
		return !c.Skipped
	}
	return r.world.True(a.When, args)
}

// passedOver says that a do has run in the run, and not here.
func (r *replay) passedOver(saga int32, a *plan.Action) bool {
	really := slices.ContainsFunc(r.commits, func(c *Commit) bool { return c.Saga == saga && c.Work == a.Do && c.Result != nil })
	return really && !slices.ContainsFunc(r.turns, func(u *turn) bool { return u.Saga == saga && u.Work == a.Do })
}

// refuse takes a commit that does not go through. A saga that aborts anyway may do so sooner.
func (r *replay) refuse(c *Commit) {
	if r.saga(c.Saga).Outcome == scenarios.Aborted && c.Work.Compensates() == nil {
		r.stops = append(r.stops, r.stopAt(c.Saga, c.Work))
		return
	}
	r.refused = append(r.refused, c)
}

// bind makes the arguments of SQL that a commit has none for, from all that its saga had been told by then.
func (r *replay) bind(c *Commit, q *plan.SQL) store.Args {
	s := r.saga(c.Saga)
	vars := s.Input
	for _, earlier := range s.Commits {
		if earlier.Seq < c.Seq {
			vars = vars.Merge(earlier.Vars)
		}
	}
	return q.Bind(vars, s.ID, c.At, plan.NoDice)
}

// inform replaces each argument that came from an answer by what that answer is here.
func (r *replay) inform(c *Commit, q *plan.SQL, args store.Args) (store.Args, []*answer) {
	takes := make([]*answer, len(q.Params()))
	for i, variable := range q.Params() {
		for _, a := range slices.Backward(r.answers[c.Saga]) {
			if a.variable == variable && (a.real == "" || a.real == args.Values.At(i)) {
				takes[i], args.Values = a, args.Values.With(i, a.value)
				break
			}
		}
	}
	return args, takes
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

// turnOf finds a commit's turn, or nil.
func (r *replay) turnOf(c *Commit) *turn {
	if i := slices.IndexFunc(r.turns, func(u *turn) bool { return u.Commit == c }); i >= 0 {
		return r.turns[i]
	}
	return nil
}

// stateAt is the data as statement i of a turn met it.
func (r *replay) stateAt(u *turn, i int) *store.State {
	earlier := 0
	for _, reply := range u.result.Replies[:i] {
		earlier += len(reply.Changes)
	}
	if earlier == 0 {
		return u.before
	}
	return r.patch(u.Commit, u.result.Next, store.Reversed(u.result.Changes[earlier:]...)...)
}
