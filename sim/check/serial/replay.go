package serial

import (
	"cmp"
	"maps"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// replay is one running of a script. Each commit takes its variables from the answers of this replay, and each saga goes the way that those lead.
type replay struct {
	*trial
	script
	// taken counts the commits of the script that have had their verdicts.
	taken int
	data  map[plan.NodeID]*store.State
	turns []*turn
	// refused are the commits that would not go through here, though they had to.
	refused []*Commit
	// detours are the others that have gone otherwise than in the run, with the works that only run here.
	detours []detour
	// answers has those of each saga, oldest first.
	answers map[int32][]*answer
	// spreads has each `for_each` that has been asked with other variables than in the run.
	spreads []spread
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

// play runs a script from the base.
func (t *trial) play(s script) *replay {
	r := &replay{trial: t, script: s, data: maps.Clone(t.start), answers: map[int32][]*answer{}}
	for _, c := range s.commits {
		if r.due(c) {
			r.run(c)
		} else {
			r.take(c, unasked, nil)
		}
		r.catchUp(c)
	}
	return r
}

// run takes a work whose turn has come.
func (r *replay) run(c *Commit) {
	switch i := slices.IndexFunc(r.outdone, func(d detour) bool { return d.Commit == c }); {
	case !r.holds(c):
		r.take(c, skipped, nil)
	case i >= 0:
		r.take(c, r.outdone[i].verdict, nil)
	case r.granted(c) && !slices.Contains(r.retried, c):
		r.take(c, c.verdict(), nil)
	default:
		r.attempt(c)
	}
}

func (r *replay) attempt(c *Commit) {
	u, v := r.try(c, r.data[c.service()])
	// What it needs may have been a job's doing, and a job may run at any moment.
	if v != succeeded && c.verdict() != refused {
		if polled := r.afterJobs(c); polled != nil {
			u, v = r.try(c, polled)
		}
	}
	switch {
	case c.verdict() == refused && (v != succeeded || r.real):
		// If it goes through in the order of the run, it was refused for the sake of a saga that is not on trial.
		if v == succeeded {
			r.given = append(r.given, c)
		}
		r.take(c, refused, nil)
	case v == succeeded || r.mayFail(c, v):
		r.take(c, v, u)
	default:
		r.refused = append(r.refused, c)
		r.take(c, c.verdict(), nil)
	}
}

// mayFail says that a saga can do without a work: it aborts anyway, and may do so sooner, or it has a way to go on from a refusal.
func (r *replay) mayFail(c *Commit, v verdict) bool {
	if r.saga(c.Saga).Outcome == scenarios.Aborted {
		return c.Work.Compensates() == nil
	}
	return v == refused && !r.real && r.contention.GoesOn(c.Work)
}

// try runs a commit on some data. It has no turn unless it has SQL, and that succeeds.
func (r *replay) try(c *Commit, before *store.State) (*turn, verdict) {
	if v := r.await(c); v != succeeded {
		return nil, v
	}
	if wait := c.wait(); wait != nil {
		args, _ := r.inform(c, wait, r.bind(c, wait))
		if res := r.ask(c, before, wait.Tx, args); res == nil || res.Refused() {
			return nil, unasked
		}
	}
	if c.Work.SQL == nil {
		return nil, succeeded
	}
	u := &turn{Commit: c, before: before, args: c.Args}
	if c.Result == nil {
		u.args = r.bind(c, c.Work.SQL)
	}
	u.args, u.takes = r.inform(c, c.Work.SQL, u.args)
	switch u.result = r.ask(c, before, c.Work.SQL.Tx, u.args); {
	case u.result == nil:
		return nil, unasked
	case u.result.Refused():
		return nil, refused
	}
	return u, succeeded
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

// take notes how a commit has gone. The turn may be nil.
func (r *replay) take(c *Commit, v verdict, u *turn) {
	if !c.standsIn {
		r.taken++
	}
	if v != c.verdict() || c.standsIn {
		r.detours = append(r.detours, detour{c, v})
	}
	switch {
	case u != nil:
		r.data[c.service()], r.turns = u.result.Next, append(r.turns, u)
		r.noteOutputs(u)
	case v != c.verdict():
		r.withholdOutputs(c)
	}
	if v == skipped && !c.Skipped {
		r.withholdSignal(c)
	}
	r.noteCatch(c)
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
